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

/**
 * The kept values that have no part in the failure, such as an earlier cell's best weights. They
 * are given back as files are. One that shares an object with the rest must stay with it.
 */
export function uninvolved(
  sources: readonly string[],
  failing: string,
  { variables }: VariablesSurvey
): string[] {
  const inFunctions = sources.flatMap(statementsOf).filter(({ deferred }) => deferred);
  const involved = new Set([
    ...[...statementsOf(failing), ...inFunctions].flatMap(({ reads, binds }) => [
      ...reads,
      ...binds
    ]),
    ...variables.filter(({ savable }) => !savable).map(({ name }) => name)
  ]);
  const data = variables.filter(({ kind }) => kind !== 'imported' && kind !== 'defined');
  for (let size = -1; size !== involved.size;) {
    size = involved.size;
    for (const { name, holds } of data) {
      if ([name, ...holds].some(each => involved.has(each))) {
        [name, ...holds].forEach(each => involved.add(each));
      }
    }
  }
  return data.map(({ name }) => name).filter(name => !involved.has(name));
}
