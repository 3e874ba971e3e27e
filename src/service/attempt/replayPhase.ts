// Sends the cells of a replay, for as long as this tab is there to watch them.
import { abortable } from '../../kernel/abortable.js';
import { ConnectionLost, ProcessEnded } from '../../kernel/problems.js';
import { endingAt, type ReplayedCell } from '../../model/replayEnding.js';
import { probeLog } from './probeLog.js';
import type { AttemptContext, Phase } from './phase.js';
import { runCell } from './runCell.js';

async function wentAsExpected(context: AttemptContext, signal: AbortSignal): Promise<boolean> {
  const { kernel, before } = context;
  const { latest, brief } = context.replay!;
  const goesOn = () => !endingAt(kernel.investigation, before!, latest!);
  // With a log, a fault that no cell has noticed yet shows only there.
  if (goesOn() && brief!.keepsLog) {
    await probeLog(kernel, latest!.execution!, signal);
  }
  return goesOn();
}

/** Whether the kernel leaves this step to this tab. It also says how the one before went. */
async function claim(
  context: AttemptContext,
  index: number,
  signal: AbortSignal
): Promise<boolean> {
  const { id, latest } = context.replay!;
  if (!id) {
    return true;
  }
  const { granted, previous } = await context.kernel.callAgent('replay.claim', { index }, signal);
  if (latest && previous?.count === latest.execution?.count) {
    latest.outcome = previous!;
  }
  return granted;
}

/** The result is whether the replay must end here. If not, the kernel has the rest in hand. */
async function sendCells(context: AttemptContext, signal: AbortSignal): Promise<boolean> {
  const { kernel, stop, left, processEnded } = context;
  const cells = context.request.cells!;
  const isCutOff = () => stop.aborted || left.aborted || processEnded.aborted;
  for (const [index, cell] of cells.entries()) {
    if (isCutOff() || !(await claim(context, index, AbortSignal.any([signal, processEnded])))) {
      return false;
    }
    if (index > 0 && !(await wentAsExpected(context, signal))) {
      return true;
    }
    if (isCutOff()) {
      return false;
    }
    const { source, duration, error: earlierError } = cell;
    const isLast = index === cells.length - 1;
    const seen: ReplayedCell = { execution: null, traceback: '', stderr: '', earlierError, isLast };
    context.replay!.latest = seen;
    kernel.dispatch({
      type: 'cell-began',
      index,
      cell: { source, duration, startedAt: Date.now() }
    });
    await runCell(context, cell, seen, signal);
    await abortable(signal, () => kernel.settled());
    if (!seen.execution || seen.execution.outcome === 'died') {
      return true;
    }
  }
  return true;
}

/** Runs one cell at a time, until one goes otherwise than expected. */
export const replay: Phase = {
  name: 'replay',
  isNeeded: context => Boolean(context.replay),
  async run(context, signal) {
    const { kernel } = context;
    // Closing a notebook leaves its kernel running, as it always does.
    const interrupt = () => kernel.isDisposed || kernel.link.interrupt();
    signal.addEventListener('abort', interrupt);
    try {
      context.replay!.halted = await sendCells(context, signal);
    } catch (error) {
      const lost = error instanceof ConnectionLost;
      context.replay!.unreachable = lost && context.stop.aborted;
      // The kernel goes on by itself when the connection drops.
      if (lost && context.replay!.id && !context.stop.aborted) {
        context.replay!.halted = false;
      } else if (!(error instanceof ProcessEnded)) {
        throw error;
      }
    } finally {
      signal.removeEventListener('abort', interrupt);
    }
  }
};
