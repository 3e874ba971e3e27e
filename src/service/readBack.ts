import { ProcessEnded } from '../kernel/problems.js';
import { stateOf } from '../model/blocking.js';
import { ranIn } from '../model/history.js';
import type { Execution } from '../model/investigation.js';
import { BLOCKING, NEWER_ALLOCATOR, type EnvironmentReading } from '../protocol/environment.js';
import type { KernelService } from './kernelService.js';
import { probe, probeLaunch } from './probes.js';

/** The IPython extension arms and disarms the same guards. */
const SWITCHES_GUARDS = /^%(?:re|un)?load_ext +jupyterlab_cuda_triage/m;

let readingsStarted = 0;
const latestApplied = new WeakMap<KernelService, number>();
/** The kernels that are being read after a cell, and whether another cell has ended meanwhile. */
const rereading = new WeakMap<KernelService, boolean>();

async function askKernel(kernel: KernelService): Promise<EnvironmentReading | null> {
  const others = [...kernel.status.launch.allowed, NEWER_ALLOCATOR];
  return (await kernel.link.isPython())
    ? kernel.callAgent('environment.read', { name: BLOCKING, others })
    : null;
}

/** Asks the server and the kernel what is in force. It is a probe, and waits while a cell runs. */
export function readBack(kernel: KernelService): Promise<boolean> {
  const { processEnded } = kernel;
  const turn = ++readingsStarted;
  const apply: KernelService['dispatch'] = event => {
    // Two readings can end in either order, since each also waits for the server.
    if (!processEnded.aborted && turn > (latestApplied.get(kernel) ?? 0)) {
      latestApplied.set(kernel, turn);
      kernel.dispatch(event);
    }
  };
  return probe(kernel, 'environment', async () => {
    try {
      const [environment, { judgeBlocking }] = await Promise.all([
        askKernel(kernel),
        import('../model/judgeBlocking.js'),
        probeLaunch(kernel)
      ]);
      const { investigation, status } = kernel;
      const asked = status.launch.active[BLOCKING] === '1';
      const ran = ranIn(investigation, investigation.process);
      const blocking = environment ? judgeBlocking(environment, asked, ran) : 'not-python';
      apply({ type: 'environment-read', blocking, environment });
    } catch (error) {
      if (!(error instanceof ProcessEnded)) {
        apply({ type: 'environment-read', blocking: 'no-answer', environment: null });
      }
      throw error;
    }
  });
}

/** After this tab has changed what is in force: every tab on the kernel reads it back. */
export function readBackEverywhere(kernel: KernelService): Promise<boolean> {
  return readBack(kernel).finally(() => kernel.isDisposed || kernel.link.announceChange());
}

/** Reads after a cell that switches guards, or may have changed a blocking mode that was read. */
export function readBackAfter(
  kernel: KernelService,
  { duration, outcome, source }: Execution
): void {
  const { blocking, environment, progress } = kernel.status;
  // Until CUDA starts, any import or call can undo blocking mode without naming the variable.
  const atRisk = stateOf(blocking) === 'on' && !environment?.cudaStarted && !progress;
  const changed = source.includes(BLOCKING) || (atRisk && outcome === 'ok');
  if (
    duration !== null &&
    ((blocking !== 'not-asked' && changed) || SWITCHES_GUARDS.test(source))
  ) {
    void reread(kernel);
  }
}

/** Run All ends many cells while one question waits behind them. One more then does for them all. */
async function reread(kernel: KernelService): Promise<void> {
  if (rereading.has(kernel)) {
    rereading.set(kernel, true);
    return;
  }
  do {
    rereading.set(kernel, false);
  } while ((await readBack(kernel)) && rereading.get(kernel));
  rereading.delete(kernel);
}
