// Answers in the form that the kernel gives them.
import type { Coverage, Culprit, Search } from '../../protocol/cause.js';
import type { SnapshotExplanation } from '../../protocol/snapshot.js';
import type { Story } from './story.js';

export const CULPRIT: Culprit = {
  headline: 'Row 31,337 of `train_ds` has 200 in column 2',
  detail: '`model.embs[2]` has 200 rows (0 to 199).',
  fix: { text: 'Give the table one more row.', code: 'nn.Embedding(201, 8)' },
  confirmed: true,
  ...{ kind: 'id', variable: 'train_ds', column: '2', value: '200', layer: 'model.embs[2]' },
  ...{ rows: [31_337], count: 1, total: 50_000, counted: true },
  histogram: [
    { low: 0, high: 99, count: 25_000, bad: false },
    { low: 100, high: 199, count: 24_999, bad: false },
    { low: 200, high: 200, count: 1, bad: true }
  ]
};

export const COVERAGE: Coverage = {
  ...{ variable: 'train_ds', rows: 50_000, total: 50_000 },
  ...{ against: ['model.embs[2]', 'criterion'], raised: null }
};

export const CLEAN: Search = { state: 'done', culprits: [], checked: [COVERAGE], gaps: [] };
export const FOUND: Search = { ...CLEAN, culprits: [CULPRIT] };
export const HALF_WAY: Search = {
  ...CLEAN,
  state: 'running',
  checked: [{ ...COVERAGE, rows: 25_000 }]
};

export const EXPLANATION: SnapshotExplanation = {
  headline: '`model.mask` is on the CPU',
  detail: 'It is a plain attribute, which `.to()` does not move.',
  fix: { text: 'Make it a buffer.', code: 'self.register_buffer("mask", torch.ones(3))' },
  ...{ confirmed: true, kind: 'plain-attribute', madeAt: null }
};

export function searched(story: Story, search: Search): Story {
  const incident = story.incident.id;
  return story.send({ type: 'search-ended', incident, search, check: null, problem: null });
}

export function explained(story: Story, explanation: SnapshotExplanation): Story {
  return story.send({
    type: 'snapshot-taken',
    executionId: story.incident.execution.id,
    snapshot: { errors: [], frames: [], torchVersion: null, libraries: null, explanation }
  });
}
