import type { VariablesSurvey } from '../../protocol/carry.js';
import { statementsOf } from '../statements.js';
import type { Needs, PastCell } from './types.js';

/** The cells that have to run for `failing` to see the data that it saw, given what is kept. */
export function replayNeeds(
  cells: readonly PastCell[],
  failing: number,
  survey: VariablesSurvey
): Needs {
  const saved = new Set(survey.variables.filter(each => each.savable).map(each => each.name));
  const read = cells.map(({ source }) => statementsOf(source));
  const [wanted, kept] = [new Set<string>(), new Set<string>()];
  const needed: Needs['cells'] = [];
  for (let index = failing; index >= 0; index--) {
    const writes = read[index]!.flatMap(({ binds, mayMutate }) => [...binds, ...mayMutate]);
    if (index === failing || (cells[index]!.repeatable && writes.some(name => wanted.has(name)))) {
      needed.unshift({ index, rebinds: [] });
      const later = new Set(read.slice(index).flatMap(cell => cell.flatMap(each => each.binds)));
      for (const name of read[index]!.flatMap(({ reads }) => reads)) {
        (saved.has(name) && !later.has(name) ? kept : wanted).add(name);
      }
    }
  }
  return { cells: needed, kept: [...kept] };
}
