import type { Statement } from '../source/types.js';
import type { Execution } from './investigation.js';
import { statementsOf } from './statements.js';

export interface RunStatement {
  /** The cell that holds its text. */
  execution: Execution;
  statement: Statement;
  /** False for the body of a function that is only being defined. */
  runs: boolean;
}

/** The statements of a history. A function's body comes once more, where it is first called. */
export function* inRunOrder(executions: readonly Execution[]): Generator<RunStatement> {
  const uncalled = new Map<string, RunStatement[]>();

  function* withCalled(step: RunStatement): Generator<RunStatement> {
    for (const { callee, deferred } of step.statement.calls) {
      const body = (step.statement.deferred || !deferred) && uncalled.get(callee);
      if (body) {
        uncalled.delete(callee);
        for (const inner of body) {
          yield* withCalled(inner);
        }
      }
    }
    yield step;
  }

  for (const execution of executions) {
    for (const statement of statementsOf(execution.source)) {
      const { deferred, definition, defines } = statement;
      const step = { execution, statement, runs: true };
      if (deferred) {
        uncalled.get(definition?.name ?? '')?.push(step);
        yield { ...step, runs: false };
      } else {
        yield* withCalled(step);
        if (defines && definition?.kind === 'function') {
          uncalled.set(defines.name, []);
        }
      }
    }
  }
}

/** A cell that was recovered from the kernel has no duration, and may have failed unnoticed. */
export function wasSeenToEnd({ outcome, duration }: Execution): boolean {
  return outcome === 'ok' && duration !== null;
}
