import { liveIncident } from '../model/investigation.js';
import type { KernelService } from './kernelService.js';
import { probe } from './probes.js';

/** Failures that another native library in the process can cause. */
const FROM_OTHER_LIBRARIES = ['invalid-argument', 'context-lost', 'illegal-access'];

const latest = new WeakMap<KernelService, Promise<unknown>>();

/** Notes the failing frames now, before a later error replaces the kernel's last traceback. */
function takeSnapshot(kernel: KernelService): Promise<boolean> {
  return probe(kernel, 'snapshot', async () => {
    const incident = liveIncident(kernel.investigation);
    if (!incident?.execution.error || incident.echoCount || !(await kernel.link.isPython())) {
      return;
    }
    const snapshot = await kernel.callAgent('snapshot.take', {
      first_line: incident.execution.error,
      with_libraries: FROM_OTHER_LIBRARIES.includes(incident.findings[0].family)
    });
    kernel.dispatch({ type: 'snapshot-taken', executionId: incident.execution.id, snapshot });
  });
}

/** Takes a snapshot of each new failure. */
export function keepSnapshots(kernel: KernelService): void {
  let snapshotOf = kernel.investigation.incident?.execution.id;
  kernel.changed.connect(() => {
    const { incident } = kernel.investigation;
    if (incident?.execution.error && incident.execution.id !== snapshotOf) {
      snapshotOf = incident.execution.id;
      latest.set(kernel, takeSnapshot(kernel));
    }
  });
}

/** Resolves once the kernel has answered about the latest failure, if it was asked. */
export async function snapshotTaken(kernel: KernelService): Promise<void> {
  await latest.get(kernel);
}
