// The phases that run the cells again, and say what came of it.
import { abortable } from '../../kernel/abortable.js';
import { stateOf } from '../../model/blocking.js';
import { leadUp, wasEdited } from '../../model/history.js';
import { endingAt, type ReplayedCell } from '../../model/replayEnding.js';
import type { Ending } from '../../model/verdict.js';
import { examineDeath, probeLog } from '../probes.js';
import { snapshotTaken } from '../snapshots.js';
import type { AttemptContext, Phase } from './phase.js';
import { runCell } from './runCell.js';

const keepsLog = ({ request }: AttemptContext) => request.modes.some(({ tools }) => tools);

async function goesOnAfter(
  context: AttemptContext,
  seen: ReplayedCell,
  signal: AbortSignal
): Promise<boolean> {
  const { kernel, before } = context;
  const wentAsExpected = () => !endingAt(kernel.investigation, before!, seen);
  await abortable(signal, () => kernel.settled());
  // With a log, a fault that no cell has noticed yet shows only there.
  if (wentAsExpected() && keepsLog(context)) {
    await probeLog(kernel, seen.execution!, signal);
  }
  return wentAsExpected();
}

/** Runs one cell at a time, until one goes otherwise than expected. Stop interrupts the kernel. */
export const replay: Phase = {
  name: 'replay',
  isNeeded: ({ request }) => Boolean(request.cells),
  async run(context, signal) {
    const { kernel, before, stop, left, processEnded } = context;
    const cells = context.request.cells!;
    const halt = AbortSignal.any([stop, signal]);
    // Closing a notebook leaves its kernel running, as it always does.
    const interrupt = () => kernel.isDisposed || kernel.link.interrupt();
    const edited = wasEdited(cells, leadUp(kernel.investigation, before!));
    context.replay = { blocking: stateOf(kernel.status.blocking), latest: null };
    kernel.dispatch({ type: 'replay-began', total: cells.length, edited });
    halt.addEventListener('abort', interrupt);
    try {
      for (const [index, cell] of cells.entries()) {
        if (halt.aborted || left.aborted || processEnded.aborted) {
          break;
        }
        const { source, duration, error: earlierError } = cell;
        const isLast = index === cells.length - 1;
        const seen = { execution: null, traceback: '', stderr: '', earlierError, isLast };
        context.replay.latest = seen;
        kernel.dispatch({
          type: 'cell-began',
          index,
          cell: { source, duration, startedAt: Date.now() }
        });
        await runCell(context, cell, seen, signal);
        if (isLast || !(await goesOnAfter(context, seen, signal))) {
          break;
        }
      }
    } finally {
      halt.removeEventListener('abort', interrupt);
    }
  }
};

function endingOf({ kernel, before, request, replay, stop }: AttemptContext): Ending {
  const { latest } = replay!;
  const ending = latest && endingAt(kernel.investigation, before!, latest);
  if (ending || !latest?.isLast) {
    return ending ?? { verdict: 'stopped' };
  }
  // A loop can catch the interrupt and end early, so a stopped run proves nothing.
  return { verdict: stop.aborted ? 'stopped' : 'not-reproduced', done: request.cells!.length };
}

/** Gathers what the server knows of the last cell. There is a verdict even if it does not answer. */
export const judge: Phase = {
  name: 'judge',
  always: true,
  isNeeded: ({ replay, kernel }) => Boolean(replay) && !kernel.isDisposed,
  async run(context, signal) {
    const { kernel } = context;
    const { blocking, latest } = context.replay!;
    try {
      await abortable(signal, () => kernel.settled());
      await abortable(signal, () => snapshotTaken(kernel));
      if (latest?.execution?.outcome === 'died') {
        await examineDeath(kernel, latest.execution, signal);
      }
      if (latest?.execution && keepsLog(context)) {
        await probeLog(kernel, latest.execution, signal);
      }
    } finally {
      kernel.dispatch({ type: 'replay-judged', ending: endingOf(context), blocking });
    }
  }
};
