import { translatable } from '../diagnosis/phrase.js';
import { abortable } from '../kernel/abortable.js';
import { Problem } from '../kernel/problems.js';
import { WITHOUT_SERVER } from '../model/state.js';
import type { LaunchRequest } from '../protocol/routes.js';
import type { KernelService } from './kernelService.js';

/** Sets how the kernel's next process is launched: by the server if it can, or else by this tab. */
export async function requestLaunch(
  kernel: KernelService,
  request: LaunchRequest,
  signal = kernel.closed
): Promise<void> {
  const known = kernel.status.launch;
  const launch = known.supported
    ? ((await kernel.callServer('PUT mode', request, signal)) ?? WITHOUT_SERVER)
    : known;
  const fallback = launch.supported ? {} : request.env;
  if (Object.keys(fallback).length && !(await abortable(signal, () => kernel.link.isPython()))) {
    throw new Problem(
      translatable('This kernel is not Python, and the server cannot set variables for it.')
    );
  }
  kernel.dispatch({ type: 'launch-requested', launch, fallback });
}
