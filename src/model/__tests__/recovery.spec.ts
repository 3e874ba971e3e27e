import { describe, expect, it } from 'vitest';
import { layoutOf } from '../layout.js';
import { recoveryOf, type PastRun } from '../pastRuns.js';
import { readBrief } from '../replayBrief.js';
import { endedInUnsureStep } from '../pastReplays.js';
import { ASSERT, ASSERTION, Story } from './story.js';

const MEMORY = 'CUDA out of memory. Tried to allocate 2.00 GiB';

const notebook = (...sources: string[]) =>
  sources.map((source, index) => ({ session: 'session', cellId: `cell-${index}`, source }));

/** "code ! message" is a cell that raised. */
function recovered(story: Story, ran: string[], cells = notebook(...ran.map(codeOf))): Story {
  const runs = ran.map((entry, index): PastRun => {
    const [source, evalue] = [codeOf(entry), entry.split(' ! ')[1]];
    const traceback = [
      `Cell In[${index + 1}], line 1\n----> 1 ${source}`,
      `RuntimeError: ${evalue}`
    ];
    const outputs = evalue
      ? [{ output_type: 'error', ename: 'RuntimeError', evalue, traceback }]
      : [];
    return { count: index + 1, source, outputs, startedAt: 0 };
  });
  const recovery = recoveryOf(story.state, story.state.process!, runs, cells);
  return story.send({ type: 'history-recovered', recovery });
}

function codeOf(entry: string): string {
  return entry.split(' ! ')[0]!;
}

describe('what was missed is noticed', () => {
  it('from a count that skips', () => {
    expect(new Story().run('a', { outcome: 'running' }).state.missed).toBe(false);
    expect(new Story().run('c', { outcome: 'running', count: 3 }).state.missed).toBe(true);
  });

  it('and is in doubt again after a time with no connection', () => {
    const story = new Story().run('a', { outcome: 'running' });
    expect(story.kernel.status.counted).toBe(true);
    expect(story.send({ type: 'reconnected' }).kernel.status.counted).toBe(false);
  });
});

describe('recovery', () => {
  it('gives the failure, its line, its echo and the history', () => {
    const story = new Story().send({ type: 'history-counted', more: true });
    recovered(story, ['load()', `train() ! ${ASSERT}`, `save() ! ${ASSERT}`]);
    expect(story.incident).toMatchObject({ place: { cellId: 'cell-1', line: 1 }, echoCount: 1 });
    expect(story.state.history.map(({ outcome }) => outcome)).toEqual(['ok', 'failed', 'failed']);
    expect(story.state.missed).toBe(false);
  });

  it('keeps what this tab saw, and ends the cell that it left running', () => {
    const story = new Story().run('load()').run('train()', { outcome: 'running', duration: null });
    recovered(story, ['load()', `train() ! ${ASSERT}`]);
    expect(story.state.history).toMatchObject([
      { id: 'run-0', duration: 1000 },
      { id: 'run-1', cellId: 'train()', outcome: 'failed' }
    ]);
  });

  it('an error that was seen since turns out to be an echo', () => {
    const story = new Story().run('look()', { raises: ASSERT, count: 2 });
    recovered(story, [`train() ! ${ASSERT}`, `look() ! ${ASSERT}`]);
    expect(story.incident).toMatchObject({ execution: { source: 'train()' }, echoCount: 1 });
  });

  it('a failure in a cell that began before the page opened gets its cell, and keeps its evidence', () => {
    const story = new Story().run('', {
      prints: ASSERTION,
      raises: ASSERT,
      count: null,
      cellId: null
    });
    recovered(story, ['load()', `train() ! ${ASSERT}`]);
    expect(story.incident).toMatchObject({ place: { cellId: 'cell-1' }, echoCount: 0 });
    expect(story.incident.findings[0].cause).toBe('class-label');
  });

  it('of two cells with the same source, the one that Run All reached is meant', () => {
    const story = recovered(new Story(), ['train()', 'unfreeze()', `train() ! ${ASSERT}`]);
    expect(story.incident.place.cellId).toBe('cell-2');
    expect(story.state.history.map(run => run.hasTwins)).toEqual([true, undefined, true]);
  });

  it('a step that the kernel sent to itself gets its cell from the replay’s record', () => {
    const story = new Story().run('train()', { raises: ASSERT, session: null, cellId: null });
    const cells = notebook('train()', 'train()');
    const traceback = ['Cell In[1], line 1\n----> 1 train()', `RuntimeError: ${ASSERT}`];
    const outputs = [{ output_type: 'error', ename: 'RuntimeError', evalue: ASSERT, traceback }];
    const known = { ...cells[1]!, duration: 1, outcome: 'failed' as const };
    const runs = [{ count: 1, source: 'train()', outputs, startedAt: 0, known }];
    story.send({
      type: 'history-recovered',
      recovery: recoveryOf(story.state, 'process-0', runs, cells)
    });
    expect(story.incident).toMatchObject({ place: { cellId: 'cell-1', line: 1 }, echoCount: 0 });
  });

  it('a replay that ends in a cell whose first outcome is lost may have met an old error', () => {
    const endsIn = (source: string) => {
      const story = new Story()
        .run('tpyo()', { unsure: true })
        .run('load()')
        .run('train()', { raises: ASSERT });
      const { incident: before } = story;
      story
        .restart()
        .send(
          { type: 'modes-entered', modes: ['guards'], before },
          { type: 'replay-began', replay: { total: 3 } }
        )
        .run(source, { raises: 'no such name' });
      return endedInUnsureStep(story.state, story.state.attempts[0]!);
    };
    expect(['tpyo()', 'load()', 'train()'].map(endsIn)).toEqual([true, false, false]);
  });

  it.each([
    ['ran well afterwards', [`train() ! ${MEMORY}`, 'train()'], notebook('train()')],
    ['was edited and run again', [`train(64) ! ${MEMORY}`, 'train(8)'], notebook('train(8)')]
  ])('a failure whose cell %s is not brought back', (_, ran, cells) => {
    expect(recovered(new Story(), ran, cells).state.incident).toBeNull();
  });

  it('a run whose outcome the kernel has lost is no fix', () => {
    const story = new Story().run('train()', { raises: MEMORY, cellId: 'cell-0' });
    const runs = [{ count: 2, source: 'train()', outputs: [], startedAt: 0, unsure: true }];
    const recovery = recoveryOf(story.state, 'process-0', runs, notebook('train()'));
    expect(story.send({ type: 'history-recovered', recovery }).state.incident).not.toBeNull();
  });

  it('an old replay that is taken over leaves today’s failure in place', () => {
    const old = new Story().run('train()', { raises: ASSERT });
    const { incident: before } = old;
    old
      .restart()
      .send(
        { type: 'modes-entered', modes: ['guards'], before },
        { type: 'replay-began', replay: { total: 1, id: 'old' } }
      );
    const today = new Story()
      .send({ type: 'process-changed', process: 'today' })
      .run('load()', { raises: MEMORY, id: 'today' });
    today.send({ type: 'replay-adopted', origin: old.state });
    const outputs = [
      { output_type: 'error', ename: 'RuntimeError', evalue: ASSERT, traceback: [] }
    ];
    const runs = [{ count: 1, source: 'train()', outputs, startedAt: 0 }];
    today.send(
      {
        type: 'history-recovered',
        recovery: recoveryOf(today.state, old.state.process!, runs, [])
      },
      { type: 'replay-judged', blocking: 'on', ending: { verdict: 'stopped' } }
    );
    expect(today.incident.id).toBe('today');
  });

  it('a failure that was dismissed in another tab is not brought back', () => {
    const first = new Story().run('train()', { raises: ASSERT });
    first.send({ type: 'incident-ended', how: 'dismissed', incident: first.incident, outputs: [] });
    const second = new Story();
    second.kernel = {
      ...second.kernel,
      investigation: { ...second.state, closure: first.state.closure }
    };
    expect(recovered(second, [`train() ! ${ASSERT}`]).state.incident).toBeNull();
    expect(
      recovered(second, [`train() ! ${ASSERT}`, `eval() ! ${ASSERT}`]).incident
    ).not.toBeNull();
  });
});

describe('a replay’s note', () => {
  const note = (version: number) =>
    JSON.stringify({
      version,
      cells: [{ session: 'before the restart', cellId: 'cell-0' }]
    });

  it('is about the notebook’s present session', () => {
    expect(readBrief(note(1), notebook('train()'))!.cells[0]!.session).toBe('session');
  });

  it('is about the notebook’s present cells, where their ids have changed', () => {
    const open = notebook('train()', 'train()');
    const former = open.map(cell => ({ ...cell, session: 'old', cellId: `old-${cell.cellId}` }));
    const brief = { version: 1, cells: [former[1]], layouts: [layoutOf('old', former)] };
    expect(readBrief(JSON.stringify(brief), open)!.cells).toEqual([open[1]]);
  });

  it('is not read in an unknown format', () => {
    expect(readBrief(note(2), [])).toBeNull();
  });
});
