import { Past } from './past.js';

/** A restore brings the other kinds back. */
const NOT_RESTORED = [/^tracked-run$/, /^(?:login|other)$/];

/** The short names of the set-up that a restore does not repeat, tracked runs first. */
export function setUpCalls(sources: readonly string[]): string[] {
  const cells = sources.map(source => ({ source, finished: true, repeatable: true }));
  const all = new Past(cells, { variables: [], bytes: 0 }).units.flatMap(({ setUp }) => setUp);
  const found = NOT_RESTORED.flatMap(kinds => all.filter(({ kind }) => kinds.test(kind)));
  return [...new Set(found.map(({ name }) => name))];
}
