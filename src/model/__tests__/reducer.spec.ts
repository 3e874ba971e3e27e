import { describe, expect, it } from 'vitest';
import { composed } from '../../diagnosis/composed.js';
import type { GuardResult, Snapshot } from '../../protocol/snapshot.js';
import type { KernelEvent } from '../events.js';
import { guardPhrases, guardResultOf } from '../guardText.js';
import { isArmed } from '../inForce.js';
import { MAX_ATTEMPTS } from '../reduceInvestigation.js';
import { opensIncident, reduce } from '../reducer.js';
import { ASSERT, Story } from './story.js';

const MEMORY = 'CUDA out of memory';
const SNAPSHOT: Snapshot = { errors: [], frames: [], torchVersion: null, libraries: null };
const failed = (raises = ASSERT) => new Story().run('step()', { raises });
const refuse: KernelEvent = { type: 'attempt-ended', problem: ['No.'], refused: 'sanitizer' };

function replaying(story: Story): Story {
  const { incident: before } = story;
  return story
    .restart()
    .send(
      { type: 'attempt-began', restarts: true, replays: true },
      { type: 'modes-entered', modes: ['blocking'], before },
      { type: 'replay-began', replay: { total: 2, edited: false } }
    );
}

it('an event that changes nothing gives the same state, so nothing is drawn again', () => {
  const { kernel, incident } = failed();
  const idle: KernelEvent[] = [
    { type: 'probe-ended', probe: 'assign', problem: null },
    { type: 'execution-changed', execution: { ...incident.execution, count: null } },
    { type: 'snapshot-taken', executionId: 'another', snapshot: SNAPSHOT },
    { type: 'stop-requested' }
  ];
  idle.forEach(event => expect(reduce(kernel, event), event.type).toBe(kernel));
});

it('leaves the earlier state as it was', () => {
  const story = replaying(failed()).reads({});
  const [earlier, copy] = [story.kernel, structuredClone(story.kernel)];
  story.run('step()', { raises: ASSERT }).send(refuse, { type: 'freeing-began' }).restart();
  expect(earlier).toEqual(copy);
});

it('a new process has nothing in force until it is asked', () => {
  const story = failed().reads({ armed: ['guards'] }, 'at-launch');
  story.send({ type: 'probe-ended', probe: 'snapshot', problem: ['Why'] });
  expect([isArmed(story.kernel, 'guards'), story.incident.blocking]).toEqual([true, 'on']);
  expect(story.restart().kernel.status).toMatchObject({ blocking: 'not-asked', environment: null });
  expect(story.kernel.status.failedProbes).toEqual({});
});

it('a later process’s answer says nothing about an earlier failure', () => {
  expect(failed().restart().reads({}, 'at-launch').incident.blocking).toBe('unknown');
});

it('a probe’s failure is kept until that probe succeeds', () => {
  const ended = (probe: 'log' | 'assign', problem: [string] | null) =>
    ({ type: 'probe-ended', probe, problem }) as const;
  const story = new Story().send(ended('log', ['A']), ended('assign', ['B']), ended('log', null));
  expect(story.kernel.status.failedProbes).toEqual({ assign: ['B'] });
});

it('a snapshot that comes after an echo is not the incident’s', () => {
  const taken = (story: Story) =>
    story.send({ type: 'snapshot-taken', executionId: story.incident.id, snapshot: SNAPSHOT })
      .incident.snapshot;
  expect(taken(failed())).toBe(SNAPSHOT);
  expect(taken(failed().run('other()', { raises: ASSERT }))).toBeNull();
});

it('a guard’s data reads as its message does', () => {
  const message =
    'In cross_entropy, `target[1, 0]` (your `labels`) is 4, but the model has 4 classes (0 to 3). Bad values: 2 of 3. Count labels from 0.';
  const guard: GuardResult = {
    ...{ cause: 'class-label', operation: 'cross_entropy', argument: 'target', variable: 'labels' },
    ...{ position: [1, 0], value: '4', bad: 2, total: 3, fix: 'Count labels from 0.' },
    limit: 'the model has 4 classes (0 to 3)'
  };
  const story = failed(`CUDA Triage guard (class-label): ${message}`);
  expect([story.incident.findings[0].explanation, guardResultOf(story.incident)]).toEqual([
    message,
    null
  ]);
  const snapshot = { ...SNAPSHOT, errors: [{ summary: '', stack: [], omitted: 0, guard }] };
  story.send({ type: 'snapshot-taken', executionId: story.incident.id, snapshot });
  expect(composed(guardPhrases(guardResultOf(story.incident)!)).explanation).toBe(message);
});

describe('a refusal', () => {
  it('ends when that mode starts', () => {
    const story = failed().send(refuse, {
      type: 'modes-entered',
      modes: ['blocking'],
      before: null
    });
    expect(story.kernel.status.refused).toEqual(['sanitizer']);
    story.send({ type: 'modes-entered', modes: ['blocking', 'sanitizer'], before: null });
    expect(story.kernel.status.refused).toEqual([]);
  });

  it('ends with a new incident, but not with one that a replay brings', () => {
    const again = (story: Story) => story.run('step()', { raises: ASSERT }).kernel.status.refused;
    expect(again(replaying(failed().send(refuse)))).toEqual(['sanitizer']);
    expect(again(failed().send(refuse).restart())).toEqual([]);
  });
});

describe('the end of a replay', () => {
  const stopped: KernelEvent = {
    type: 'replay-judged',
    blocking: 'on',
    ending: { verdict: 'stopped' }
  };

  it('brings the incident back after a cell that failed as it had before, with no new alert', () => {
    const story = failed();
    const { incident } = story;
    const { kernel } = replaying(story).run('load()', { raises: MEMORY });
    expect(story.send(stopped).incident).toBe(incident);
    expect(opensIncident(kernel, story.kernel, stopped)).toBe(false);
  });

  it('never hides a broken kernel', () => {
    const story = replaying(failed()).run('load()', { raises: ASSERT }).send(stopped);
    expect(story.incident.execution.source).toBe('load()');
  });
});

it('attempts are bounded', () => {
  const story = failed();
  Array.from({ length: MAX_ATTEMPTS + 2 }, () => replaying(story));
  expect(story.state.attempts).toHaveLength(MAX_ATTEMPTS);
});

it('freeing twice adds up, and running a cell clears the figure and the problem', () => {
  const free = (allocated: number): KernelEvent[] => [
    { type: 'freeing-began' },
    { type: 'memory-freed', freed: { allocated, reserved: 2 * allocated } }
  ];
  const story = failed(MEMORY).send(...free(5), ...free(0), {
    type: 'action-ended',
    problem: ['No.']
  });
  expect(story.kernel.status).toMatchObject({
    freed: { allocated: 5, reserved: 10 },
    freeing: false,
    problem: ['No.']
  });
  expect(story.run('x', { outcome: 'running' }).kernel.status).toMatchObject({
    freed: null,
    problem: null
  });
});
