import { abortable } from '../../kernel/abortable.js';
import { codeIn } from '../../model/carries.js';
import type { Execution } from '../../model/investigation.js';
import type { KernelService } from '../kernelService.js';
import { probe } from '../probes.js';

/** Reads what the tools of a replay have logged up to the end of this execution. */
export function probeLog(
  kernel: KernelService,
  execution: Execution,
  signal: AbortSignal
): Promise<boolean> {
  return probe(kernel, 'log', async () => {
    const log = await kernel.callServer('GET log', null, signal);
    if (log) {
      const { readLog } = await abortable(signal, () => import('../../model/kernelLog.js'));
      const reading = readLog(log, execution, codeIn(kernel.investigation, execution.process));
      kernel.dispatch({ type: 'log-read', execution, reading });
    }
  });
}
