import { expect, it } from 'vitest';
import { ASSERT, Story } from '../../model/__tests__/story.js';
import { currentLine, lineText } from '../../model/currentLine.js';
import { MAX_EXECUTIONS, MAX_SOURCE_CHARACTERS } from '../../model/history.js';
import { NOTHING_YET } from '../../model/investigation.js';
import { NOT_ASKED } from '../../model/state.js';
import { MAX_COPIED_CHARACTERS } from '../../model/storedForm.js';
import { compare } from '../../model/verdict.js';
import { attemptsOn } from '../../model/tried.js';
import { proposedSteps } from '../../steps/catalogue.js';
import { findLine } from '../../steps/replays.js';
import { InvestigationStore } from '../store.js';
import storedV1 from './stored-v1.json' with { type: 'json' };

function storeWith(text: string, room = Infinity) {
  const items = new Map([['jupyterlab-cuda-triage:kernel', text]]);
  const setItem = (key: string, value: string) => {
    if (value.length > room) {
      throw new RangeError('quota');
    }
    items.set(key, value);
  };
  return new InvestigationStore({ getItem: key => items.get(key) ?? null, setItem } as Storage);
}

// The file is what a browser stored. It is never edited: a new format gets a file of its own.
it('opens version 1 whole', () => {
  const state = storeWith(JSON.stringify(storedV1)).load('kernel');
  expect(state).toMatchObject(storedV1);
  expect(attemptsOn(state, state.incident!)[0]!.replay!.log!.tail).toBe('last words');
  expect(proposedSteps({ investigation: state, status: NOT_ASKED }, state.incident!)[0]).toBe(
    findLine
  );
});

it.each(['{', 'null', '[]', '{"version": 1, "history": 3}'])('starts afresh from %s', text => {
  expect(storeWith(text).load('kernel')).toEqual(NOTHING_YET);
});

it('keeps the incident when the history does not fit', () => {
  const state = storeWith(JSON.stringify(storedV1)).load('kernel');
  const store = storeWith('', JSON.stringify(state).length - 1);
  store.save('kernel', state);
  expect(store.load('kernel')).toEqual({ ...state, history: [] });
});

it('bounds the history by count and by size', () => {
  const story = new Story();
  for (let n = 0; n <= MAX_EXECUTIONS; n++) {
    story.run(`x = ${n}`);
  }
  expect([story.state.history.length, story.state.history[0]!.source]).toEqual([1000, 'x = 1']);
  expect(story.run('#'.repeat(MAX_SOURCE_CHARACTERS)).state.history).toHaveLength(1);
});

/** What a store gives back, and how many characters of source that holds. */
function stored(story: Story) {
  const store = storeWith('');
  store.save('kernel', story.state);
  const loaded = store.load('kernel');
  let source = 0;
  JSON.stringify(loaded, (key, value) => ((source += key === 'source' ? value.length : 0), value));
  return { loaded, source };
}

const cellOf = (size: number) => `loss.item()\n${'x'.repeat(size)}`;

it('a failing cell of 2 MB is stored as its line, which is still found', () => {
  const cell = cellOf(2_000_000);
  const story = new Story().run(cell, { raises: ASSERT, cellId: 'huge' });
  const { loaded } = stored(story);
  expect(story.state.history).toHaveLength(1);
  expect(JSON.stringify(loaded).length).toBeLessThan(10_000);
  expect(lineText(loaded.incident!.place)).toBe('loss.item()');
  expect(currentLine(loaded.incident!.place, `\n\n${cell}`)).toBe(3);
});

it.each([400, 5000, 40_000, 400_000])(
  'echoes and attempts of %i characters stay within the bound',
  size => {
    const story = new Story();
    const failing = () => story.run(cellOf(size), { raises: ASSERT, cellId: 'cell' });
    for (let attempt = 0; attempt < 12; attempt++) {
      Array.from({ length: 12 }, failing);
      const { incident: before } = story;
      story.restart().send(
        { type: 'modes-entered', modes: ['blocking'], before },
        { type: 'replay-began', replay: { total: 1, edited: false } },
        {
          type: 'replay-judged',
          blocking: 'on',
          ending: { verdict: 'different', error: { message: '', place: before.place } }
        }
      );
    }
    const { loaded, source } = stored(story);
    const inHistory = loaded.history.reduce((sum, run) => sum + run.source.length, 0);
    expect(inHistory).toBeLessThanOrEqual(MAX_SOURCE_CHARACTERS);
    expect(source - inHistory).toBeLessThanOrEqual(MAX_COPIED_CHARACTERS);
    expect(new Set(loaded.history.map(run => run.source))).toEqual(new Set([cellOf(size)]));
  }
);

it('an ordinary incident is stored whole', () => {
  const story = new Story().run(cellOf(20_000), { raises: ASSERT, cellId: 'cell' });
  expect(stored(story).loaded).toEqual(story.state);
});

it.each([
  [3, 3, 'same-line'],
  [3, 1, 'moved'],
  [null, null, 'same-cell']
])('a shortened place at line %s, against line %s, is still judged as %s', (then, now, verdict) => {
  const cell = `loss.item()\n#\n${cellOf(200_000)}`;
  const at = (line: number | null) => {
    const { incident, state } = new Story().run(cell, { raises: ASSERT, cellId: 'cell' });
    return { ...state, incident: { ...incident, place: { ...incident.place, line } } };
  };
  const { incident } = stored({ state: at(then) } as Story).loaded;
  expect(incident!.place.source.length).toBeLessThan(100);
  expect(compare(incident!, at(now).incident)).toBe(verdict);
  expect(currentLine(incident!.place, cell)).toBe(then);
});

it('a new tab gets a replay that is under way, and afterwards only what has ended', () => {
  const items = new Map<string, string>();
  const shared = {
    getItem: key => items.get(key) ?? null,
    removeItem: key => void items.delete(key),
    setItem: (key, text) => void items.set(key, text)
  } as Storage;
  const inNewTab = ({ state }: Story) => {
    new InvestigationStore(null, shared).save('kernel', state);
    return new InvestigationStore(null, shared).load('kernel');
  };
  const story = new Story().run('secret()', { raises: ASSERT, cellId: 'cell' });
  expect([inNewTab(story), items.size]).toEqual([NOTHING_YET, 0]);
  const { incident } = story;
  story.send(
    { type: 'modes-entered', modes: ['guards'], before: incident },
    { type: 'replay-began', replay: { total: 1, id: 'replay' } }
  );
  expect(inNewTab(story)).toEqual(story.state);
  story.send(
    { type: 'replay-judged', blocking: 'on', ending: { verdict: 'stopped' } },
    { type: 'incident-ended', how: 'dismissed', incident, outputs: [] }
  );
  expect(inNewTab(story).closure).toMatchObject({ how: 'dismissed', replay: 'replay' });
  expect([...items.values()].join()).not.toContain('secret');
});
