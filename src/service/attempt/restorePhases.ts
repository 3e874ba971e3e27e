// Has the new process load the variables that the one before it saved.
import { translatable } from '../../diagnosis/phrase.js';
import type { OnProgress } from '../../kernel/ports.js';
import { isInterrupt, Problem } from '../../kernel/problems.js';
import { carryInto, pendingCarry } from '../../model/carries.js';
import { unfinishedReplay, type Carry } from '../../model/investigation.js';
import type { RestoreResult } from '../../protocol/carry.js';
import type { KernelService } from '../kernelService.js';
import { assignFallback } from '../fallback.js';
import type { Phase, ReplayContext } from './phase.js';

const NAMES_SHOWN = 5;

export function showProgress(kernel: KernelService): OnProgress {
  return carrying => kernel.dispatch({ type: 'carry-advanced', carrying });
}

function discard(kernel: KernelService): void {
  // The file also goes when the kernel shuts down, so a failure here costs only disk space.
  kernel.callAgent('carry.discard', { kernel: kernel.id }).catch(() => undefined);
}

function outcomeOf(result: RestoreResult): Carry['outcome'] {
  if (result.outcome !== 'restored') {
    return result.outcome === 'missing' ? 'missing' : null;
  }
  const { names, lost, movedToCpu, gaps } = result;
  return { names, lost, movedToCpu, gaps };
}

/** Only the very next process may load the variables. The one that saved them removes its file. */
export async function settleCarry(kernel: KernelService, signal?: AbortSignal): Promise<void> {
  const carry = pendingCarry(kernel.investigation);
  if (!carry) {
    return;
  }
  const { id, into } = carry;
  if (into && into !== kernel.investigation.process) {
    discard(kernel);
    kernel.dispatch({ type: 'carry-ended', id, outcome: null });
    return;
  }
  // Restoring repeats the user's imports, which must find the variables set.
  await assignFallback(kernel, signal);
  try {
    const args = { kernel: kernel.id, start_folder: false };
    const result = await kernel.callAgent('carry.restore', args, signal, showProgress(kernel));
    kernel.dispatch({ type: 'carry-ended', id, outcome: into ? outcomeOf(result) : null });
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
  async run({ kernel, abandonedSave }, signal) {
    if (abandonedSave) {
      discard(kernel);
    }
    await settleCarry(kernel, signal);
  }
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
  const outcome = carryInto(investigation, investigation.process)?.outcome;
  const { names = [], movedToCpu = [] } = outcome && outcome !== 'missing' ? outcome : {};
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
