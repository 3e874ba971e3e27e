import { abortable } from '../../kernel/abortable.js';
import { endingOf } from '../../model/replayEnding.js';
import type { Ending } from '../../model/verdict.js';
import { probeLog } from './probeLog.js';
import { examineDeath } from '../probes.js';
import { snapshotTaken } from '../snapshots.js';
import type { Phase, ReplayContext } from './phase.js';

function verdictOf({ kernel, replay, stop }: ReplayContext): Ending {
  const { investigation } = kernel;
  const { latest, over } = replay!;
  const { before, replay: stored } = investigation.attempts.findLast(attempt => attempt.replay)!;
  const stopped = stop.aborted || Boolean(stored!.stopAsked);
  const ending = endingOf(investigation, before!, latest, stopped);
  const ranAll = ending.verdict === 'not-reproduced' || ending.cutBy === 'skip';
  const lost = ending.verdict === 'stopped' && !ranAll && !stopped && over?.processEnded;
  return {
    ...ending,
    ...(ranAll && { done: stored!.total }),
    ...(lost && { cutBy: 'process' }),
    files: over?.files ?? null
  };
}

/** Gathers what the server knows of the last cell. There is a verdict even if it does not answer. */
export const judge: Phase<ReplayContext> = {
  name: 'judge',
  always: true,
  // Until the kernel has said that a replay is over, it may still be running.
  isNeeded: ({ replay, kernel }) =>
    Boolean(replay && (replay.over ?? !replay.id)) && !kernel.isDisposed,
  async run(context, signal) {
    const { kernel } = context;
    const { brief, latest } = context.replay!;
    try {
      await abortable(signal, () => kernel.settled());
      await abortable(signal, () => snapshotTaken(kernel));
      if (latest?.execution?.outcome === 'died') {
        await examineDeath(kernel, latest.execution, signal);
      }
      if (latest?.execution && brief?.keepsLog) {
        await probeLog(kernel, latest.execution, signal);
      }
    } finally {
      const blocking = brief?.blocking ?? 'unknown';
      kernel.dispatch({ type: 'replay-judged', ending: verdictOf(context), blocking });
    }
  }
};
