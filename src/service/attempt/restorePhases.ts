// Has the new process load the variables that the one before it saved.
import { translatable } from '../../diagnosis/phrase.js';
import type { OnProgress } from '../../kernel/ports.js';
import { isInterrupt, Problem } from '../../kernel/problems.js';
import { pendingCarry } from '../../model/carries.js';
import { ranIn } from '../../model/history.js';
import { unfinishedReplay, type Carry, type Investigation } from '../../model/investigation.js';
import { restoredNow } from '../../model/lineage.js';
import { stepsOf } from '../../model/tried.js';
import type { LostVariable, RestoreResult } from '../../protocol/carry.js';
import { discardCarry } from '../discardCarry.js';
import type { KernelService } from '../kernelService.js';
import { assignFallback } from '../fallback.js';
import type { Phase, ReplayContext } from './phase.js';

const NAMES_SHOWN = 5;

export function showProgress(kernel: KernelService): OnProgress {
  return carrying => kernel.dispatch({ type: 'carry-advanced', carrying });
}

function outcomeOf(result: RestoreResult, lostBefore: LostVariable[] = []): Carry['outcome'] {
  if (result.outcome !== 'restored') {
    return result.outcome === 'missing' ? 'missing' : null;
  }
  const { names, lost, movedToCpu, gaps } = result;
  const known = new Set([...names, ...lost.map(({ name }) => name)]);
  const stillLost = lostBefore.filter(({ name }) => !known.has(name));
  return { names, lost: [...lost, ...stillLost], movedToCpu, gaps };
}

/** Which saved values take the place of a full replay's: all, if it was stopped with them half made. */
async function toReplace(investigation: Investigation): Promise<boolean | string[]> {
  const { attempts, process, missed } = investigation;
  const attempt = attempts.at(-1);
  if (attempt?.process !== process || !attempt.replay) {
    return false;
  }
  const ranNoOther =
    stepsOf(investigation, attempt).length === ranIn(investigation, process).length;
  const { verdict, cutBy, givenBack } = attempt.replay;
  if (!ranNoOther || missed) {
    return false;
  }
  if (verdict === 'stopped' && !cutBy) {
    return true;
  }
  // What the last step has bound shows the fault.
  const { boundIn } = await import('../../model/plan/remade.js');
  const shown = boundIn(ranIn(investigation, process).at(-1)?.source ?? '');
  return givenBack?.filter(name => !shown.includes(name)) ?? false;
}

/** Only the very next process may load the variables. */
async function settleCarry(kernel: KernelService, signal: AbortSignal): Promise<void> {
  const { id, into, lostBefore } = pendingCarry(kernel.investigation)!;
  if (into !== kernel.investigation.process) {
    return discardCarry(kernel);
  }
  // Restoring repeats the user's imports, which must find the variables set.
  await assignFallback(kernel, signal);
  try {
    const args = { kernel: kernel.id, replace: await toReplace(kernel.investigation) };
    const result = await kernel.callAgent('carry.restore', args, signal, showProgress(kernel));
    kernel.dispatch({ type: 'carry-ended', id, outcome: outcomeOf(result, lostBefore) });
  } catch (error) {
    if (!isInterrupt(error)) {
      throw error;
    }
    await settleCarry(kernel, signal);
  }
}

const hasRestarted = ({ kernel }: ReplayContext) =>
  Boolean(pendingCarry(kernel.investigation)?.into) && !kernel.isDisposed;

/** It also runs after Stop, and after a mode that did not start: the old process is gone either way. */
export const restore: Phase = {
  name: 'restore',
  always: true,
  isNeeded: context => {
    const { cells, needs } = context.request;
    return Boolean(context.abandonedSave) || (hasRestarted(context) && (!cells || Boolean(needs)));
  },
  run: async ({ kernel, abandonedSave }, signal) =>
    abandonedSave ? discardCarry(kernel) : settleCarry(kernel, signal)
};

/** A full replay must start from a fresh process, so what it has not made comes back after it. */
export const restoreRest: Phase<ReplayContext> = {
  name: 'restore',
  always: true,
  isNeeded: context => hasRestarted(context) && !unfinishedReplay(context.kernel.investigation),
  run: ({ kernel }, signal) => settleCarry(kernel, signal)
};

/** The user has seen a plan that counts on these variables, and no other plan may run. */
export function checkCameBack({ investigation }: KernelService, needs: readonly string[]): void {
  const { names = [], movedToCpu = [] } = restoredNow(investigation) ?? {};
  const lacking = needs.filter(name => !names.includes(name) || movedToCpu.includes(name));
  if (lacking.length) {
    throw new Problem(
      translatable(
        'No cell has run, because the plan needs what did not come back: %1. Open the plan again, and it will make that too.'
      ),
      lacking.slice(0, NAMES_SHOWN).join(', ') + (lacking.length > NAMES_SHOWN ? ', …' : '')
    );
  }
}
