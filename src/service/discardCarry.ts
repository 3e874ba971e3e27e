import { pendingCarry } from '../model/carries.js';
import type { KernelService } from './kernelService.js';

/** Removes saved variables that no process is to load. The kernel may be hung, so nothing waits. */
export function discardCarry(kernel: KernelService): void {
  const id = pendingCarry(kernel.investigation)?.id;
  if (id) {
    kernel.dispatch({ type: 'carry-ended', id, outcome: null });
  }
  // The file also goes when the kernel shuts down, so a failure here costs only disk space.
  kernel.callAgent('carry.discard', { kernel: kernel.id }).catch(() => undefined);
}
