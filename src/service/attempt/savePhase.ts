// Has the process that is about to end save the user's variables.
import { UUID } from '@lumino/coreutils';
import { translatable } from '../../diagnosis/phrase.js';
import { abortable } from '../../kernel/abortable.js';
import { isInterrupt, Problem, ProcessEnded } from '../../kernel/problems.js';
import { activeVariables, isArmed, requestedVariables } from '../../model/inForce.js';
import { bequest, isFromCpuRun, restoredNow } from '../../model/lineage.js';
import { launchFor } from '../../model/modes.js';
import type { SaveOrder, SaveResult } from '../../protocol/carry.js';
import type { KernelService } from '../kernelService.js';
import { showProgress } from './restorePhases.js';
import type { AttemptContext, Phase } from './phase.js';

/** What the user can do while the variables are being saved. */
interface Controls {
  /** Aborted when they choose to restart without the variables. */
  without: AbortController;
  /** An interrupt of ours is on its way, to skip this variable or to stop a cell. */
  interrupting: { name: string | null } | null;
}

const controls = new WeakMap<KernelService, Controls>();

/** Gives up on the variable or module that is being saved or restored, and goes on with the rest. */
export function skipVariable(kernel: KernelService): void {
  const name = kernel.status.progress?.carrying?.name;
  if (name) {
    Object.assign(controls.get(kernel) ?? {}, { interrupting: { name } });
    kernel.link.interrupt();
  }
}

export function restartWithoutVariables(kernel: KernelService): void {
  controls.get(kernel)?.without.abort();
}

function orderFor({ kernel, request }: AttemptContext): SaveOrder {
  const { once } = launchFor(request.modes);
  const settled = Object.keys({
    ...activeVariables(kernel),
    ...requestedVariables(kernel),
    ...once
  });
  return { kernel: kernel.id, gpu: request.carry!.gpu, settled, skipped: [], fit: false };
}

function askToSave(
  kernel: KernelService,
  order: SaveOrder,
  signal: AbortSignal
): Promise<SaveResult> {
  return kernel.callAgent('carry.save', { order }, signal, showProgress(kernel)).catch(error => {
    if (isInterrupt(error)) {
      return { outcome: 'interrupted', name: null };
    }
    throw error;
  });
}

/** The result is whether there is a file. Each try begins afresh, and leaves the kernel as it was. */
async function saveAll(
  context: AttemptContext,
  user: Controls,
  signal: AbortSignal
): Promise<boolean> {
  const { kernel, request } = context;
  const order = orderFor(context);
  for (;;) {
    const result = await askToSave(kernel, order, signal);
    kernel.dispatch({ type: 'carry-advanced', carrying: null });
    if (result.outcome === 'interrupted') {
      if (!user.interrupting) {
        throw new Problem(
          translatable('Saving the variables was interrupted. The kernel has not restarted.')
        );
      }
      // The slow one may have ended just before the interrupt came.
      const { name } = user.interrupting;
      order.skipped = [...order.skipped, ...(name && name === result.name ? [name] : [])];
      user.interrupting = null;
    } else if (result.outcome === 'no-room') {
      const choice = await abortable(signal, () => request.carry!.onNoRoom(result, !order.fit));
      if (!choice) {
        throw new Problem(
          translatable(
            'There is not enough room in %1 to keep your variables. The kernel has not restarted.'
          ),
          result.folder
        );
      }
      if (choice === 'without') {
        return false;
      }
      order.fit = true;
    } else {
      return result.outcome === 'saved';
    }
  }
}

export const save: Phase = {
  name: 'save',
  isNeeded: ({ request }) => request.restart && Boolean(request.carry),
  async run(context, deadline) {
    const { kernel, request, stop } = context;
    const { interrupts } = request.carry!;
    const user = {
      without: new AbortController(),
      interrupting: interrupts ? { name: null } : null
    };
    const { investigation } = kernel;
    const id = UUID.uuid4();
    // Noted first, so that a page that is reloaded meanwhile knows of the file.
    kernel.dispatch({
      type: 'saving-began',
      carry: {
        id,
        from: investigation.process,
        into: null,
        outcome: null,
        ...bequest(investigation),
        lostBefore: restoredNow(investigation)?.lost,
        // A replay after the CPU run is a full one, which makes the values anew.
        fromCpuRun: !request.cells && (isArmed(kernel, 'cpu_run') || isFromCpuRun(investigation))
      }
    });
    controls.set(kernel, user);
    if (interrupts) {
      kernel.link.interrupt();
    }
    try {
      if (!(await saveAll(context, user, AbortSignal.any([deadline, stop, user.without.signal])))) {
        kernel.dispatch({ type: 'carry-ended', id, outcome: null });
      }
    } catch (error) {
      if (user.without.signal.aborted) {
        context.abandonedSave = true;
        kernel.dispatch({ type: 'carry-ended', id, outcome: null });
      } else {
        throw error instanceof ProcessEnded
          ? new Problem(translatable('The kernel ended while its variables were being saved.'))
          : error;
      }
    } finally {
      controls.delete(kernel);
    }
  }
};
