import { stateOf } from './blocking.js';
import { withDeath } from './death.js';
import type { KernelEvent } from './events.js';
import { ranIn, withExecution, withProcess } from './history.js';
import { withFailure } from './incident.js';
import {
  liveIncident,
  needsRestart,
  type BlockingState,
  type Incident,
  type Investigation,
  type Replay
} from './investigation.js';
import { withLog } from './loggedFailure.js';
import { withSnapshot } from './snapshot.js';
import type { Ending } from './verdict.js';

export const MAX_ATTEMPTS = 10;
const NO_OUTCOME = { done: 0, verdict: null, after: null, error: null, forward: null, log: null };

function withIncident(state: Investigation, change: Partial<Incident>): Investigation {
  return { ...state, incident: { ...state.incident!, ...change } };
}

/** Changes the replay of the latest attempt. */
function withReplay(state: Investigation, change: Partial<Replay>): Investigation {
  const last = state.attempts.at(-1)!;
  const replay = { ...last.replay!, ...change };
  return { ...state, attempts: state.attempts.with(-1, { ...last, replay }) };
}

function withAttempt(
  state: Investigation,
  modes: string[],
  before: Incident | null
): Investigation {
  const attempt = { modes, process: state.process!, before, replay: null, ended: [] };
  return {
    ...state,
    // An error that was only saved in the notebook is adopted, since a replay will clear it there.
    incident: state.incident ?? before,
    attempts: [...state.attempts, attempt].slice(-MAX_ATTEMPTS)
  };
}

function withVerdict(state: Investigation, ending: Ending, blocking: BlockingState): Investigation {
  const judged = withReplay(state, ending);
  if (ending.after) {
    // A process that has died cannot be asked about blocking mode any more.
    return judged.incident?.death ? withIncident(judged, { blocking }) : judged;
  }
  // A cell may have failed as it did the first time. That is not the failure being looked for,
  // so the earlier incident comes back, unless that would hide a broken kernel.
  return liveIncident(judged) && !needsRestart(judged)
    ? { ...judged, incident: judged.attempts.at(-1)!.before }
    : judged;
}

export function reduceInvestigation(state: Investigation, event: KernelEvent): Investigation {
  switch (event.type) {
    case 'execution-changed':
      return withExecution(state, event.execution);
    case 'process-changed':
      return withProcess(state, event.process);
    case 'failure-seen':
      return withFailure(state, event.failure);
    case 'environment-read':
      return liveIncident(state)?.blocking === 'unknown'
        ? withIncident(state, { blocking: stateOf(event.blocking) })
        : state;
    case 'snapshot-taken':
      return withSnapshot(state, event.executionId, event.snapshot);
    case 'death-examined':
      return withDeath(state, event.execution, event.exit, event.gpuInvolved);
    case 'log-read':
      return withReplay(withLog(state, event.execution, event.reading), {
        log: event.reading.summary
      });
    case 'launch-requested':
      return { ...state, fallback: event.fallback };
    case 'modes-entered':
      return withAttempt(state, event.modes, event.before);
    case 'replay-began': {
      const start = ranIn(state, state.process).length;
      return withReplay(state, { ...NO_OUTCOME, total: event.total, edited: event.edited, start });
    }
    case 'cell-began':
      return withReplay(state, { done: event.index });
    case 'replay-judged':
      return withVerdict(state, event.ending, event.blocking);
    default:
      return state;
  }
}
