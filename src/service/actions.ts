// What a click does to a kernel without an attempt. A failure ends up in the kernel's status.
import { translatable } from '../diagnosis/phrase.js';
import { phraseOf, Problem } from '../kernel/problems.js';
import type { Variables } from '../protocol/environment.js';
import type { GuardChoices } from './guardChoices.js';
import type { KernelService } from './kernelService.js';
import { armGuards, disarmGuards, keepGuards } from './lastingGuards.js';
import { requestLaunch } from './launch.js';
import { ask } from './questions.js';
import { readBackEverywhere } from './readBack.js';

/** Runs what the user asked for, and shows why if it fails. A success clears an earlier failure. */
export async function act(kernel: KernelService, work: () => Promise<unknown>): Promise<void> {
  kernel.dispatch({ type: 'action-ended', problem: await work().then(() => null, phraseOf) });
}

export async function freeMemory(kernel: KernelService): Promise<void> {
  if (!kernel.status.freeing) {
    kernel.dispatch({ type: 'freeing-began' });
    await act(kernel, async () =>
      kernel.dispatch({ type: 'memory-freed', freed: await ask(kernel, 'leftovers.release', {}) })
    );
  }
}

async function checkIsPython({ link }: KernelService): Promise<void> {
  if (!link.isKnownPython && !(await link.isPython())) {
    throw new Problem(translatable('Guards need a Python kernel.'));
  }
}

export function turnOnGuards(kernel: KernelService, choices: GuardChoices): Promise<void> {
  return act(kernel, async () => {
    await checkIsPython(kernel);
    keepGuards(kernel, choices);
    choices.choose(kernel.id, true);
    kernel.dispatch({ type: 'guards-chosen', lasting: true });
    if (await armGuards(kernel, choices)) {
      await readBackEverywhere(kernel);
    }
  });
}

export function turnOffGuards(kernel: KernelService, choices: GuardChoices): Promise<void> {
  return act(kernel, async () => {
    await checkIsPython(kernel);
    choices.choose(kernel.id, false);
    await disarmGuards(kernel);
  });
}

export function setAtNextRestart(kernel: KernelService, env: Variables): Promise<void> {
  return act(kernel, async () => {
    await requestLaunch(kernel, { env });
    kernel.link.announceChange();
  });
}

export function turnOffAtNextRestart(kernel: KernelService): Promise<void> {
  return setAtNextRestart(kernel, {});
}
