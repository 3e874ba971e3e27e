import { expect, it } from 'vitest';
import type { Cell } from '../investigation.js';
import { withPresentIds } from '../layout.js';
import { ASSERT, Story } from './story.js';

const notebook = (prefix: string, sources: string[], session = 'session') =>
  sources.map((source, index) => ({ session, cellId: `${prefix}-${index}`, source }));

const stored = (cells: Cell[]) => ({ type: 'notebook-stored' as const, session: 'session', cells });

/** The id of the blamed cell, which ran as "fit()", after `saved` has been opened as `opened`. */
function blamed(index: number, saved: string[], opened = notebook('new', saved)) {
  const { state } = new Story()
    .send(stored(notebook('old', ['first save'])))
    .run('fit()', { cellId: `old-${index}`, raises: ASSERT })
    .send(stored(notebook('old', saved)));
  const { incident, history } = withPresentIds(state, opened);
  expect(incident!.place).toMatchObject({ cellId: history[0]!.cellId, source: 'fit()' });
  return incident!.place.cellId;
}

it.each([
  ['has a twin above it', 2, ['fit()', 'a', 'fit()']],
  ['was edited, and has a twin', 0, ['fit(8)', 'a', 'fit()']],
  ['was edited, with a new cell below', 1, ['a', 'fit(8)', 'print(y)']]
])('a cell that %s is found by its place in the saved notebook', (_, index, saved) => {
  expect(blamed(index, saved)).toBe(`new-${index}`);
});

it('in a file that was changed elsewhere, a cell is found only if it and its twins are all there', () => {
  const opened = (...sources: string[]) => notebook('new', sources);
  expect(blamed(1, ['a', 'fit()'], opened('b', 'a', 'fit()'))).toBe('new-2');
  expect(blamed(1, ['fit()', 'fit()'], opened('fit()', 'b', 'fit()'))).toBe('new-2');
  expect(blamed(1, ['a', 'fit()'], opened('fit()', 'a', 'fit()'))).toBe('old-1');
  expect(blamed(1, ['fit()', 'fit()'], opened('fit()'))).toBe('old-1');
  expect(blamed(1, ['a', 'fit()'], opened('a', 'b'))).toBe('old-1');
});

it('an id that still holds is kept, and another notebook is not looked at', () => {
  expect(blamed(1, ['a', 'fit()'], notebook('old', ['fit()', 'a']))).toBe('old-1');
  expect(blamed(0, ['fit()'], notebook('new', ['fit()'], 'other'))).toBe('old-0');
});
