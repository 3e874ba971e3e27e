import { statementsOf } from '../statements.js';

/** The short names of the set-up that a restore does not repeat, tracked runs first. */
export function setUpCalls(sources: readonly string[]): string[] {
  const callees = sources.flatMap(statementsOf).flatMap(({ calls }) => calls.map(c => c.callee));
  return [...new Set(callees.filter(callee => /\.(?:init|install|set_default_\w+)$/.test(callee)))];
}
