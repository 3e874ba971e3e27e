// What the server and the kernel are asked with no click. A probe never throws.
import { phraseOf, ProcessEnded } from '../kernel/problems.js';
import { codeIn } from '../model/carries.js';
import { SIGKILL } from '../model/death.js';
import type { Execution } from '../model/investigation.js';
import { WITHOUT_SERVER, type ProbeName } from '../model/state.js';
import type { KernelService } from './kernelService.js';

/** Runs a probe, and records for the panel why it failed. False if its process ended first. */
export async function probe(
  kernel: KernelService,
  name: ProbeName,
  work: () => Promise<void>
): Promise<boolean> {
  try {
    await work();
    kernel.dispatch({ type: 'probe-ended', probe: name, problem: null });
  } catch (error) {
    // A question to a process that has ended needs no answer any more.
    if (error instanceof ProcessEnded) {
      return false;
    }
    kernel.dispatch({ type: 'probe-ended', probe: name, problem: phraseOf(error) });
  }
  return true;
}

/** Unlike the probes, this throws. */
export async function readLaunch(kernel: KernelService, signal?: AbortSignal): Promise<void> {
  const launch = await kernel.callServer('GET mode', null, signal);
  kernel.dispatch({ type: 'launch-read', launch: launch ?? WITHOUT_SERVER });
}

export function probeLaunch(kernel: KernelService, signal?: AbortSignal): Promise<boolean> {
  return probe(kernel, 'launch', () => readLaunch(kernel, signal));
}

/** Asks the server how the process ended, and records the death. */
export function examineDeath(
  kernel: KernelService,
  execution: Execution,
  signal?: AbortSignal
): Promise<boolean> {
  return probe(kernel, 'death', async () => {
    await Promise.all([probeLaunch(kernel, signal), kernel.settled()]);
    const { progress, launch, failedProbes } = kernel.status;
    const exit = failedProbes.launch ? null : launch.exit;
    const { investigation } = kernel;
    // An attempt is looking for a fault of the GPU, so a death in it needs no further sign of one.
    // A kill from outside only cuts it short, and the fault is still the one to look for.
    const gpuInvolved = progress
      ? exit !== SIGKILL || investigation.attempts.at(-1)?.before?.death?.exit === SIGKILL
      : (await import('../model/gpuUse.js')).ranGpuCode(codeIn(investigation, execution.process));
    kernel.dispatch({ type: 'death-examined', execution, exit, gpuInvolved });
  });
}
