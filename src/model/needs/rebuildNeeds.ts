import type { VariablesSurvey } from '../../protocol/carry.js';
import { statementsOf } from '../statements.js';
import type { Needs, PastCell } from './types.js';

/** The cells that make the `lost` names again, untrained. `makes` is the names that they do make. */
export function rebuildNeeds(
  cells: readonly PastCell[],
  lost: readonly string[],
  survey: VariablesSurvey
): Needs & { makes: string[] } {
  const binder = (name: string) =>
    cells.findLastIndex(({ source }) => statementsOf(source).some(s => s.binds.includes(name)));
  const makes = lost.filter(name => cells[binder(name)]?.finished);
  const indices = [...new Set(makes.map(binder))].sort((a, b) => a - b);
  const kept = survey.variables.map(({ name }) => name);
  return { cells: indices.map(index => ({ index, rebinds: [] })), kept, makes };
}
