import { expect, it } from 'vitest';
import { outputKeys } from '../closure.js';
import type { Verdict } from '../investigation.js';
import { ASSERT, ASSERTION, Story } from './story.js';

const MEMORY = 'CUDA out of memory. Tried to allocate 2.00 GiB';

const dismissed = (story: Story) =>
  story.send({ type: 'incident-ended', how: 'dismissed', incident: story.incident, outputs: [] });

function replayedClean(verdict: Verdict): Story {
  const story = new Story().run('load()').run('step()', { raises: ASSERT });
  const { incident: before } = story;
  return story
    .restart()
    .send(
      { type: 'modes-entered', modes: ['guards'], before },
      { type: 'replay-began', replay: { total: 2, edited: false, id: 'replay' } }
    )
    .run('load()')
    .run('step()')
    .send({ type: 'replay-judged', blocking: 'on', ending: { verdict, done: 2 } });
}

it('a fixed failure ends, and a restart does not bring it back', () => {
  const story = new Story().run('step()', { raises: MEMORY }).run('step(8)', { cellId: 'step()' });
  expect(story.state).toMatchObject({ incident: null, closure: { how: 'fixed' } });
  expect(story.restart().state.incident).toBeNull();
});

it('a clean run in a kernel that is still broken is no fix', () => {
  const story = new Story().run('step()', { raises: ASSERT }).run('step()');
  expect(story.state.incident).not.toBeNull();
  expect(story.restart().run('step()').state.incident).toBeNull();
});

it('code that no cell holds is fixed when the same code runs well', () => {
  const story = new Story().run('step()', { raises: MEMORY, cellId: null });
  expect(story.run('free()', { cellId: null }).state.incident).not.toBeNull();
  expect(story.run('step()', { cellId: null }).state.incident).toBeNull();
});

it('after "Not reproduced", only a clean run with changed code is a fix', () => {
  const story = replayedClean('not-reproduced');
  expect(story.run('step()').state.incident).not.toBeNull();
  expect(story.run('load(all)', { cellId: 'load()' }).state.closure).toMatchObject({
    how: 'fixed',
    replay: 'replay'
  });
});

it('a recurrence is a new incident', () => {
  const story = new Story().run('step()', { raises: MEMORY });
  const { id } = story.incident;
  expect(story.run('step()').run('step()', { raises: MEMORY }).incident.id).not.toBe(id);
});

it('a dismissed failure stays gone while its cell prints on, until that cell raises', () => {
  const story = new Story().run('train()', { prints: ASSERTION, outcome: 'running' });
  const { execution, findings: found } = story.incident;
  dismissed(story).send({ type: 'failure-seen', failure: { execution, found, traceback: '' } });
  expect(story.state.incident).toBeNull();
  const failed = { ...execution, error: `RuntimeError: ${ASSERT}` };
  story.send({ type: 'failure-seen', failure: { execution: failed, found, traceback: '' } });
  expect(story.state.incident).not.toBeNull();
});

it('another cell’s output with the same count is not taken for a dismissed one', () => {
  const keys = (cellId: string, source: string) => outputKeys({ cellId, source, count: 1 });
  expect(keys('new', 'fit(a)').filter(key => keys('old', 'fit(a)').includes(key))).toHaveLength(1);
  expect(keys('new', 'fit(b)').filter(key => keys('old', 'fit(a)').includes(key))).toEqual([]);
});

it('a failure in one of several equal cells does not end when one of them runs well', () => {
  const after = (hasTwins: boolean) =>
    new Story()
      .run('fit()', {
        raises: 'CUDA out of memory. Tried to allocate 2.00 GiB',
        cellId: null,
        hasTwins
      })
      .run('fit()').state.closure?.how;
  expect([after(false), after(true)]).toEqual(['fixed', undefined]);
});

it('dismissing remembers that the kernel is broken, and which outputs show it', () => {
  const story = new Story().run('a()', { raises: ASSERT }).run('b()', { raises: ASSERT });
  expect(dismissed(story).state.closure).toMatchObject({
    broken: true,
    outputs: expect.arrayContaining(['a():1', 'b():2'])
  });
});
