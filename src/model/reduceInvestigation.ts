import { carriedTo, stateAtFailure } from './blocking.js';
import { carryInto, withCarriesMovedOn, withCarry, withUnseenCarry } from './carries.js';
import { isClosed, withClosure, withoutFixed } from './closure.js';
import { withDeath } from './death.js';
import type { KernelEvent } from './events.js';
import { ranIn, withExecution, withProcess } from './history.js';
import { withFailure } from './incident.js';
import {
  liveIncident,
  needsRestart,
  unfinishedReplay,
  type BlockingState,
  type Incident,
  type Investigation,
  type Replay
} from './investigation.js';
import { withLayout } from './layout.js';
import { withLog } from './loggedFailure.js';
import { withAdopted, withRecovery } from './recovery.js';
import { withSnapshot } from './snapshot.js';
import { stepsOf } from './tried.js';
import type { Ending } from './verdict.js';

export const MAX_ATTEMPTS = 10;
const NO_OUTCOME = { done: 0, verdict: null, after: null, error: null, forward: null, log: null };

function withIncident(state: Investigation, change: Partial<Incident>): Investigation {
  return { ...state, incident: { ...state.incident!, ...change } };
}

function withLastAttempt(state: Investigation, replay: Replay | null): Investigation {
  return { ...state, attempts: state.attempts.with(-1, { ...state.attempts.at(-1)!, replay }) };
}

/** Changes the latest replay. */
function withReplay(state: Investigation, change: Partial<Replay>): Investigation {
  const index = state.attempts.findLastIndex(({ replay }) => replay);
  const attempt = state.attempts[index]!;
  const replay = { ...attempt.replay!, ...change };
  return { ...state, attempts: state.attempts.with(index, { ...attempt, replay }) };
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
    return judged.incident?.death
      ? withIncident(judged, { blocking: carriedTo(judged.incident, judged, blocking) })
      : judged;
  }
  // A cell may have failed as it did the first time. That is not the failure being looked for,
  // so the earlier incident comes back, unless that would hide a broken kernel.
  const attempt = judged.attempts.findLast(({ replay }) => replay)!;
  const live = liveIncident(judged);
  return live &&
    !needsRestart(judged) &&
    stepsOf(judged, attempt).some(({ id }) => id === live.execution.id)
    ? { ...judged, incident: attempt.before }
    : judged;
}

export function reduceInvestigation(state: Investigation, event: KernelEvent): Investigation {
  switch (event.type) {
    case 'execution-changed':
      return event.execution.outcome === 'ok'
        ? withoutFixed(withExecution(state, event.execution))
        : withExecution(state, event.execution);
    case 'end-missed':
      return { ...state, missed: true };
    case 'history-counted':
      return event.more ? { ...state, missed: true } : state;
    case 'history-recovered': {
      const failures = event.recovery.failures.filter(failure => !isClosed(state, failure));
      return withoutFixed(withRecovery(state, { ...event.recovery, failures }));
    }
    case 'incident-ended':
      return withClosure(state, event.incident, event.how, event.outputs);
    case 'notebook-stored':
      return withLayout(state, event.session, event.cells);
    case 'process-changed':
      return withCarriesMovedOn(withProcess(state, event.process));
    case 'saving-began':
      // A new save takes the place of a file that was never loaded.
      return {
        ...state,
        carries: [...(state.carries ?? []).filter(({ outcome }) => outcome), event.carry]
      };
    case 'carry-ended': {
      const { id, outcome } = event;
      const nothingMade = outcome === 'missing' && { past: [], whole: true };
      return withCarry(state, id, outcome && { outcome, ...nothingMade });
    }
    case 'failure-seen':
      return isClosed(state, event.failure) ? state : withFailure(state, event.failure);
    case 'environment-read': {
      const told = event.environment?.restored ? withUnseenCarry(state) : state;
      return liveIncident(state)?.blocking === 'unknown'
        ? withIncident(told, {
            blocking: stateAtFailure(state.incident!, event.blocking, event.environment)
          })
        : told;
    }
    case 'snapshot-taken':
      return withSnapshot(state, event.executionId, event.snapshot);
    case 'search-ended':
      return event.search && event.incident === state.incident?.id
        ? withIncident(state, { search: event.search })
        : state;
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
      const begun = withLastAttempt(state, { ...NO_OUTCOME, ...event.replay, start });
      // A plan in another order makes the variables anew.
      const link = event.steps ? { steps: event.steps } : { past: [], whole: true };
      return withCarry(begun, carryInto(state, state.process)?.id, link);
    }
    case 'replay-refused':
      return withLastAttempt(state, null);
    case 'replay-recalled':
      return state.replayElsewhere ? { ...state, replayElsewhere: false } : state;
    case 'replay-adopted':
      return withAdopted(state, event.origin);
    case 'cell-began':
      return withReplay(state, { done: event.index });
    case 'stop-requested':
      return unfinishedReplay(state) ? withReplay(state, { stopAsked: true }) : state;
    case 'steps-counted':
      return withReplay(state, { done: Math.max(0, event.begun - 1) });
    case 'replay-judged':
      return withVerdict(state, event.ending, event.blocking);
    default:
      return state;
  }
}
