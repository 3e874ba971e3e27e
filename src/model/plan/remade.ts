// What a replay does to the values that were kept.
import type { VariablesSurvey } from '../../protocol/carry.js';
import type { Execution } from '../investigation.js';
import { statementsOf } from '../statements.js';
import type { PlannedCell } from './plan.js';

export function boundIn(source: string): string[] {
  return statementsOf(source).flatMap(({ binds, deferred }) => (deferred ? [] : binds));
}

/**
 * The names that the user has set since the failure. The replay needs their older values, and
 * then gives the newer ones back. The failing cell's own stay, since they show the fault.
 */
export function setSince(lineage: readonly Execution[], failing: number): string[] {
  const own = boundIn(lineage[failing]?.source ?? '');
  const later = lineage.slice(failing + 1).filter(({ outcome }) => outcome === 'ok');
  return [...new Set(later.flatMap(({ source }) => boundIn(source)))].filter(
    name => !own.includes(name)
  );
}

/** The kept values that these steps make again, and leave in their place. */
export function remadeBy(
  cells: readonly PlannedCell[],
  { variables }: VariablesSurvey,
  givenBack: readonly string[]
): string[] {
  const remade = new Set<string>();
  for (const { source, code = source, rebinds = [], part } of cells) {
    // Set-up gives the same values again.
    boundIn(part === 'set-up' ? '' : code).forEach(name => remade.add(name));
    rebinds.forEach(name => remade.delete(name));
  }
  return variables
    .filter(
      ({ name, kind, savable }) =>
        savable && remade.has(name) && !['imported', 'defined'].includes(kind)
    )
    .toSorted((a, b) => Number(a.kind === 'constant') - Number(b.kind === 'constant'))
    .map(({ name }) => name)
    .filter(name => !givenBack.includes(name));
}
