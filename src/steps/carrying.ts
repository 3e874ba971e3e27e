// Whether a restart can carry the variables over, and the question if the disk is short.
import { formatBytes } from '../diagnosis/bytes.js';
import { needsRestart } from '../model/investigation.js';
import type { Mode } from '../model/modes.js';
import type { KernelState } from '../model/state.js';
import type { CarryRequest } from '../service/attempt/phase.js';
import type { DocumentService } from '../service/documentService.js';
import type { Host } from './host.js';

/** From here on, the size of the variables is shown before they are saved. */
export const LARGE_BYTES = 100 * 2 ** 20;

/** Whether the kernel is at work on something other than a question of ours. */
export function isBusy({ kernel, sessionContext }: DocumentService): boolean {
  const running = kernel?.investigation.history.at(-1)?.outcome === 'running';
  const status = sessionContext.session?.kernel?.status;
  return status !== 'idle' && status !== 'dead' && (running || !kernel?.link.isCallingAgent);
}

/** Whether there is a Python process to ask. One that has not been asked yet probably is one. */
export function canKeep({ kernel, sessionContext }: DocumentService): boolean {
  const isDead = sessionContext.session?.kernel?.status === 'dead';
  return Boolean(kernel) && !isDead && kernel!.status.blocking !== 'not-python';
}

/** A broken GPU cannot be read, and the CPU run must make its values anew. */
export function carriesGpu({ investigation }: KernelState, modes: readonly Mode[] = []): boolean {
  const { closure, process } = investigation;
  const broken = needsRestart(investigation) || (closure?.broken && closure.process === process);
  return !broken && !modes.some(({ arms }) => arms === 'cpu_run');
}

/** Undefined where there is no process to ask. Only the kernel knows whether it has variables. */
export async function carryRequest(
  { trans, confirm }: Host,
  document: DocumentService,
  modes: readonly Mode[]
): Promise<CarryRequest | undefined> {
  const { kernel } = document;
  if (!kernel || !canKeep(document) || !(await kernel.link.isPython())) {
    return undefined;
  }
  return {
    gpu: carriesGpu(kernel, modes),
    onNoRoom: ({ needs, free, folder }, mayFit) =>
      confirm<'fit' | 'without'>({
        title: trans.__('Not enough room for your variables'),
        body: [
          trans.__(
            'They need %1, and %2 is free in %3.',
            formatBytes(needs),
            formatBytes(free),
            folder
          ),
          trans.__(
            'The kernel is as it was. Cancel to make room, or restart without the largest variables or without any.'
          )
        ],
        choices: [
          ...(mayFit ? [{ label: trans.__('Keep what fits'), answer: 'fit' as const }] : []),
          { label: trans.__('Keep none'), answer: 'without' }
        ],
        cancelByDefault: true
      })
  };
}
