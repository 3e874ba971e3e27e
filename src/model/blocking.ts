import { BLOCKING, type EnvironmentReading } from '../protocol/environment.js';
import { ranIn } from './history.js';
import {
  liveIncident,
  type BlockingState,
  type Incident,
  type Investigation
} from './investigation.js';

const STATES = {
  'not-set': 'off',
  overridden: 'off',
  cleared: 'off',
  'at-launch': 'on',
  assigned: 'on',
  'set-in-time': 'on',
  'assigned-late': 'too-late',
  'set-late': 'too-late',
  'assigned-after-import': 'unknown',
  'set-after-import': 'unknown',
  'set-at-unknown-time': 'unknown',
  'cleared-at-unknown-time': 'unknown',
  'cleared-after-start': 'unknown',
  changed: 'unknown',
  'not-asked': 'unknown',
  'no-answer': 'unknown',
  'not-python': 'unknown'
} satisfies Record<string, BlockingState>;

/** PyTorch adds this to an error unless the variable is 1. Its absence proves nothing. */
const ASYNCHRONOUS_HINT = 'might be asynchronously reported';
/** The variable's name, unless it is read or set to 1. The headline cannot wait for the parser. */
const MAY_TURN_OFF =
  /(?<!get(?:env)?\(["'])CUDA_LAUNCH_BLOCKING(?!["'\] ]*[=,: ] *(["']?)1\1 *(?:$|[),}]))/m;

export type BlockingReason = keyof typeof STATES;

export function stateOf(reason: BlockingReason): BlockingState {
  return STATES[reason];
}

/** The process was given blocking mode, and code in it has taken the variable back. */
export function wasCleared(reason: BlockingReason): boolean {
  return reason.startsWith('cleared');
}

/** Whether a restart with the variable would change anything. What undid it once will do so again. */
export function restartWouldBlock(reason: BlockingReason): boolean {
  return stateOf(reason) !== 'on' && reason !== 'overridden' && !wasCleared(reason);
}

/** What a reading of the kernel says about the moment of a failure in that same process. */
export function stateAtFailure(
  { execution: { count, source }, findings: [{ raised }] }: Incident,
  reason: BlockingReason,
  reading: EnvironmentReading | null
): BlockingState {
  const cellsSince = (reading?.cellsRun ?? NaN) - (count ?? NaN);
  // Until CUDA is seen to have started, only the present value is known, which may be newer.
  const maySetSince =
    reason === 'set-in-time' &&
    !reading?.cudaStarted &&
    (cellsSince !== 0 || !raised || source.includes(BLOCKING));
  return cellsSince < 0 || maySetSince ? 'unknown' : stateOf(reason);
}

/** What is left of a state that was read before a failure, when there is no reading after it. */
export function carriedTo(
  { execution, traceback }: Incident,
  investigation: Investigation,
  earlier: BlockingState
): BlockingState {
  const holds =
    earlier !== 'on' ||
    (!traceback.includes(ASYNCHRONOUS_HINT) &&
      !ranIn(investigation, execution.process).some(({ source }) => MAY_TURN_OFF.test(source)));
  return holds ? earlier : 'unknown';
}

/**
 * Whether blocking mode was on when the incident happened. The kernel is asked after each failure.
 * Until it answers, a launch in blocking mode counts, if nothing since speaks against it.
 */
export function blockingAt(
  incident: Incident,
  investigation: Investigation,
  latest: BlockingReason
): BlockingState {
  const pending = incident.blocking === 'unknown' && incident === liveIncident(investigation);
  return pending && latest === 'at-launch'
    ? carriedTo(incident, investigation, 'on')
    : incident.blocking;
}
