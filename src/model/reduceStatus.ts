import type { Freed } from '../protocol/gpuMemory.js';
import type { KernelEvent } from './events.js';
import type { Progress, Status } from './state.js';

function withProgress(status: Status, change: Partial<Progress>): Status {
  return status.progress ? { ...status, progress: { ...status.progress, ...change } } : status;
}

/** A second click finds nothing left to free, and must not replace the first figure with zero. */
function totalFreed(earlier: Status['freed'], now: Freed | null): Status['freed'] {
  return now && earlier && earlier !== 'uncounted'
    ? { allocated: earlier.allocated + now.allocated, reserved: earlier.reserved + now.reserved }
    : (now ?? 'uncounted');
}

function unanswered({ arming }: Status): Status['arming'] {
  return arming === 'answered' ? null : arming;
}

export function reduceStatus(status: Status, event: KernelEvent): Status {
  switch (event.type) {
    case 'execution-changed': {
      // Once the user runs a cell, the outcome of their last action is old news.
      const movedOn = event.execution.outcome === 'running' && !status.progress;
      const problem = movedOn ? null : status.problem;
      // A cell's count shows whether any came before it unseen.
      const counted =
        status.counted || (event.execution.count !== null && event.execution.outcome === 'running');
      return status.freed || problem !== status.problem || counted !== status.counted
        ? { ...status, freed: null, problem, counted }
        : status;
    }
    case 'reconnected':
      return status.counted ? { ...status, counted: false } : status;
    case 'history-counted':
    case 'history-recovered':
      return { ...status, counted: true };
    case 'process-changed':
      return {
        ...status,
        blocking: 'not-asked',
        environment: null,
        arming: unanswered(status),
        counted: false,
        freed: null,
        check: null,
        rebuiltFiles: null,
        failedProbes: {}
      };
    case 'launch-read':
    case 'launch-requested':
      return { ...status, launch: event.launch };
    case 'environment-read':
      return {
        ...status,
        blocking: event.blocking,
        environment: event.environment ?? status.environment,
        arming: event.environment ? unanswered(status) : status.arming
      };
    case 'guards-chosen':
      return event.lasting === Boolean(status.guardsLast)
        ? status
        : { ...status, guardsLast: event.lasting };
    case 'arming-began':
      return { ...status, arming: 'asked' };
    case 'arming-ended':
      return { ...status, arming: event.armed ? 'answered' : null };
    case 'probe-ended': {
      const { [event.probe]: earlier, ...others } = status.failedProbes;
      const failedProbes = event.problem ? { ...others, [event.probe]: event.problem } : others;
      return earlier || event.problem ? { ...status, failedProbes } : status;
    }
    case 'attempt-began': {
      const { restarts, replays } = event;
      const progress: Progress = {
        restarts,
        replays,
        phase: 'prepare',
        stopping: false,
        cell: null
      };
      return { ...status, progress, problem: null };
    }
    case 'phase-began':
      return withProgress(status, { phase: event.phase, carrying: null });
    case 'carry-advanced':
      return withProgress(status, { carrying: event.carrying });
    case 'rebuild-ended':
      return { ...status, rebuiltFiles: event.files };
    case 'modes-entered':
      return { ...status, refused: status.refused.filter(name => !event.modes.includes(name)) };
    case 'cell-began':
    case 'rebuild-advanced':
      return withProgress(status, { cell: event.cell });
    case 'stop-requested':
      return withProgress(status, { stopping: true });
    case 'attempt-ended': {
      const refused = event.refused ? [...status.refused, event.refused] : status.refused;
      return { ...status, progress: null, problem: event.problem, refused };
    }
    case 'search-advanced':
      return {
        ...status,
        searching: event.searching,
        problem: status.searching ? status.problem : null
      };
    case 'search-ended':
      return {
        ...status,
        searching: null,
        check: event.check,
        problem: event.problem ?? status.problem
      };
    case 'freeing-began':
      return { ...status, freeing: true, problem: null };
    case 'memory-freed':
      return { ...status, freeing: false, freed: totalFreed(status.freed, event.freed) };
    case 'action-ended':
      return { ...status, freeing: false, problem: event.problem };
    default:
      return status;
  }
}
