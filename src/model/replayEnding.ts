import type { StepOutcome } from '../protocol/replay.js';
import { brokeKernel } from './brokeKernel.js';
import { codeIn } from './carries.js';
import { isRunOf } from './history.js';
import { incidentOf } from './incident.js';
import type { Execution, Incident, Investigation } from './investigation.js';
import { caughtError, forwardPlace, ordinaryError } from './replayPlaces.js';
import { reachOf } from './scriptRun.js';
import { caughtAccess } from './toolRuns.js';
import { compare, hasLine, sameError, type Ending } from './verdict.js';

/** What one cell of a replay has done so far. */
export interface ReplayedCell {
  /** Null if the kernel never started it. */
  execution: Execution | null;
  traceback: string;
  stderr: string;
  /** The error that it had the first time, which does not end the replay. */
  earlierError: string | null;
  isLast: boolean;
  /** What the kernel says of it, where it can. */
  outcome?: StepOutcome;
}

/** How a replay of the incident `before` ends at this cell, or null if the cell went as expected. */
export function endingAt(
  investigation: Investigation,
  before: Incident,
  { execution, traceback, stderr, earlierError, isLast, outcome }: ReplayedCell
): Ending | null {
  if (!execution) {
    return { verdict: 'stopped' };
  }
  const incident = incidentOf(investigation, execution);
  const broken = incident !== null && brokeKernel(incident);
  if (
    [execution.outcome, outcome?.outcome].includes('interrupted') ||
    execution.outcome === 'running'
  ) {
    // The cell may have broken CUDA before it was stopped, and the user must still hear of that.
    return { verdict: 'stopped', after: broken ? incident.id : null };
  }
  if (execution.outcome === 'died' && !incident) {
    // The cell has ended its process on purpose.
    return { verdict: 'stopped' };
  }
  const ran = codeIn(investigation, execution.process);
  const expected =
    outcome && execution.outcome !== 'died'
      ? outcome.asBefore
      : execution.outcome === 'ok' || sameError(earlierError, execution.error);
  const attempt = investigation.attempts.findLast(({ replay }) => replay);
  const onCpu = attempt?.modes.includes('cpu');
  const verdict = incident && compare(before, incident, caughtAccess(attempt));
  // With the GPUs hidden, a new complaint about CUDA is the CPU run's own doing.
  const ownDoing = onCpu && verdict === 'different' && !broken && !incident?.death;
  // An error that the history already had is never the answer.
  if (incident && !ownDoing && ((isLast && !earlierError) || !expected || broken)) {
    return {
      verdict,
      after: incident.id,
      lineless: !hasLine(incident),
      forward: forwardPlace(stderr, ran, incident.snapshot?.errors)
    };
  }
  if (expected) {
    return null;
  }
  const error = ordinaryError(execution, traceback, ran, outcome?.errors)!;
  // An error is the user's only on the kernel's word.
  const own = onCpu && outcome?.cpuRunsOwn !== null && (outcome?.cpuRunsOwn ?? 'possibly');
  return own
    ? { verdict: 'different', obstacle: { message: error.message, own } }
    : { verdict: 'different', error };
}

/** A bad value that was caught outranks a clean end, and any other error that follows it. */
function withCaught(ending: Ending, investigation: Investigation, latest: ReplayedCell): Ending {
  const { execution, outcome } = latest;
  if (!execution || !outcome?.caught) {
    return ending;
  }
  const error = caughtError(outcome.caught, execution, codeIn(investigation, execution.process));
  return { verdict: 'different', error, caught: true };
}

function endingOfCells(
  investigation: Investigation,
  before: Incident,
  latest: ReplayedCell | null,
  stopped: boolean
): Ending {
  const ending = latest && endingAt(investigation, before, latest);
  if (ending?.obstacle) {
    return withCaught(ending, investigation, latest!);
  }
  if (ending || !latest?.isLast || stopped) {
    // A loop can catch the interrupt and end early, so a stopped run proves nothing.
    return ending ?? { verdict: 'stopped' };
  }
  const execution = latest.execution!;
  const isFailingCell =
    isRunOf(execution, before.execution) || execution.source === before.execution.source;
  return isFailingCell && execution.outcome === 'ok'
    ? withCaught({ verdict: 'not-reproduced' }, investigation, latest)
    : { verdict: 'stopped', cutBy: 'skip' };
}

/** How a replay ended whose last cell to start was `latest`. `stopped` is whether the user asked. */
export function endingOf(
  investigation: Investigation,
  before: Incident,
  latest: ReplayedCell | null,
  stopped: boolean
): Ending {
  const ending = endingOfCells(investigation, before, latest, stopped);
  const children = latest?.outcome?.children;
  if (!children || ending.verdict === 'stopped') {
    return ending;
  }
  const { exit } = children;
  const reach = reachOf(children, ending.after ? investigation.incident : null);
  // A cell succeeds however its `!` ends, and a script that failed early has shown nothing.
  const verdict = exit && ending.verdict === 'not-reproduced' ? 'different' : ending.verdict;
  return { ...ending, verdict, script: { reach, exit } };
}
