// Whose the processes on the cards are, and which cards are this kernel's.
import type { Gpu, GpuProcess } from '../protocol/gpuSurvey.js';

/** A kernel with all of its processes on a card, or one process that belongs to no kernel. */
export interface Owner extends GpuProcess {
  processCount: number;
}

/** The largest comes first. An owner's size is unknown if that of any of its processes is. */
export function ownersOf(processes: GpuProcess[]): Owner[] {
  const owners = new Map<string | number, Owner>();
  for (const process of processes) {
    const key = process.kernel ?? process.pid;
    const owner = owners.get(key) ?? { ...process, used: 0, processCount: 0 };
    const used = owner.used === null || process.used === null ? null : owner.used + process.used;
    owners.set(key, { ...owner, used, processCount: owner.processCount + 1 });
  }
  return [...owners.values()].sort((a, b) => (b.used ?? 0) - (a.used ?? 0));
}

export type CardRole = 'in-use' | 'assigned';

function cardNamed(entry: string, gpus: Gpu[]): Gpu | undefined {
  if (/^\d+$/.test(entry)) {
    // CUDA numbers the fastest card first, so its numbers are NVML's only among equal cards.
    const sameOrder = gpus.every(({ name, mig }) => name && !mig && name === gpus[0]!.name);
    return gpus.find(({ index }) => sameOrder && index === Number(entry));
  }
  const matches = gpus.filter(({ uuid }) => entry.startsWith('GPU-') && uuid?.startsWith(entry));
  return matches.length === 1 ? matches[0] : undefined;
}

/** Like CUDA, this stops at the first entry that names no card. */
function assignedCards(visibleDevices: string, gpus: Gpu[]): Gpu[] {
  const cards = visibleDevices.split(',').map(entry => cardNamed(entry.trim(), gpus));
  const end = cards.indexOf(undefined);
  return cards.slice(0, end < 0 ? undefined : end) as Gpu[];
}

/** The cards on which the driver sees the kernel, or else those that CUDA_VISIBLE_DEVICES gives it. */
export function cardRoles(gpus: Gpu[], kernelId: string, visibleDevices = ''): Map<Gpu, CardRole> {
  const inUse = gpus.filter(({ processes }) => processes.some(({ kernel }) => kernel === kernelId));
  return inUse.length
    ? new Map(inUse.map(gpu => [gpu, 'in-use']))
    : new Map(assignedCards(visibleDevices, gpus).map(gpu => [gpu, 'assigned']));
}
