// What the kernel answers, or the browser has stored, is shown only if it has the protocol's shape.
import type { Explanation, Search } from '../../protocol/cause.js';
import type { SnapshotExplanation } from '../../protocol/snapshot.js';

type Test = (value: unknown) => boolean;

const text: Test = value => typeof value === 'string';
const flag: Test = value => typeof value === 'boolean';
const number: Test = Number.isFinite;

function orNull(test: Test): Test {
  return value => value === null || test(value);
}

function listOf(test: Test): Test {
  return value => Array.isArray(value) && value.every(test);
}

function having(fields: Record<string, Test>): Test {
  return value =>
    typeof value === 'object' &&
    value !== null &&
    Object.entries(fields).every(([key, test]) => test((value as Record<string, unknown>)[key]));
}

const EXPLANATION: Record<keyof Explanation, Test> = {
  headline: text,
  detail: text,
  fix: having({ text, code: orNull(text) }),
  confirmed: flag
};

const culprit = having({
  ...EXPLANATION,
  kind: text,
  variable: orNull(text),
  column: orNull(text),
  value: orNull(text),
  rows: listOf(number),
  count: number,
  total: number,
  counted: flag,
  layer: orNull(text),
  histogram: listOf(having({ low: number, high: number, count: number, bad: flag }))
});

const coverage = having({
  variable: text,
  rows: number,
  total: number,
  against: listOf(text),
  raised: orNull(having({ count: number, rows: listOf(number), error: text }))
});

const frame = having({
  file: text,
  count: orNull(number),
  line: orNull(number),
  function: text,
  source: text
});

export function isSearch(value: unknown): value is Search {
  return having({
    state: state => state === 'running' || state === 'done' || state === 'stopped',
    culprits: listOf(culprit),
    checked: listOf(coverage),
    gaps: listOf(text)
  })(value);
}

export function isSnapshotExplanation(value: unknown): value is SnapshotExplanation {
  return having({ ...EXPLANATION, madeAt: orNull(frame) })(value);
}
