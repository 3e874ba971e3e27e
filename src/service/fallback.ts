import type { KernelService } from './kernelService.js';

/** Sets the variables from inside the kernel, where the server cannot set them at launch. */
export async function assignFallback(kernel: KernelService, signal?: AbortSignal): Promise<void> {
  const { fallback } = kernel.investigation;
  if (Object.keys(fallback).length) {
    await kernel.callAgent('environment.assign', { variables: fallback }, signal);
  }
}
