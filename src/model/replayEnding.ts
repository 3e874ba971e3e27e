import { ranIn } from './history.js';
import { incidentOf } from './incident.js';
import type { Execution, Incident, Investigation } from './investigation.js';
import { forwardPlace, ordinaryError } from './replayPlaces.js';
import { compare, sameError, type Ending } from './verdict.js';

/** What one cell of a replay has done so far. */
export interface ReplayedCell {
  /** Null if the kernel never started it. */
  execution: Execution | null;
  traceback: string;
  stderr: string;
  /** The error that it had the first time, which does not end the replay. */
  earlierError: string | null;
  isLast: boolean;
}

/** How a replay of the incident `before` ends at this cell, or null if the cell went as expected. */
export function endingAt(
  investigation: Investigation,
  before: Incident,
  { execution, traceback, stderr, earlierError, isLast }: ReplayedCell
): Ending | null {
  if (!execution) {
    return { verdict: 'stopped' };
  }
  const incident = incidentOf(investigation, execution);
  const broken = incident?.findings[0].sticky;
  if (execution.outcome === 'interrupted' || execution.outcome === 'running') {
    // The cell may have broken CUDA before it was stopped, and the user must still hear of that.
    return { verdict: 'stopped', after: broken ? incident.id : null };
  }
  const ran = ranIn(investigation, execution.process);
  const expected = execution.outcome === 'ok' || sameError(earlierError, execution.error);
  if (incident && (isLast || !expected || broken)) {
    return {
      verdict: compare(before, incident),
      after: incident.id,
      forward: forwardPlace(stderr, ran)
    };
  }
  return expected
    ? null
    : { verdict: 'different', error: ordinaryError(execution, traceback, ran) };
}
