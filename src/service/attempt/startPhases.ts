// The phases that bring a kernel into the modes that were asked for.
import { translatable } from '../../diagnosis/phrase.js';
import { abortable } from '../../kernel/abortable.js';
import { Problem, ProcessEnded, Refusal } from '../../kernel/problems.js';
import { requestedVariables } from '../../model/inForce.js';
import { launchFor, needsNewProcess, needsServer } from '../../model/modes.js';
import type { KernelService } from '../kernelService.js';
import { assignFallback } from '../fallback.js';
import { requestLaunch } from '../launch.js';
import { readLaunch } from '../probes.js';
import { readBackEverywhere } from '../readBack.js';
import type { Phase } from './phase.js';
import { checkCameBack } from './restorePhases.js';

async function readBackOrThrow(kernel: KernelService, signal: AbortSignal): Promise<void> {
  if (!(await abortable(signal, () => readBackEverywhere(kernel)))) {
    throw new ProcessEnded();
  }
}

/** Tells the server how to launch the next process. Nothing has been lost if this fails. */
export const prepare: Phase = {
  name: 'prepare',
  isNeeded: ({ request }) => request.restart,
  async run(context, signal) {
    const { kernel, request, stop } = context;
    const { modes, variables = planned => planned } = request;
    await readLaunch(kernel, signal);
    stop.throwIfAborted();
    if (!kernel.status.launch.supported && modes.some(needsServer)) {
      throw new Problem(
        translatable('That needs the server extension, on the machine that launches the kernel.')
      );
    }
    const { env, once, tools } = launchFor(modes, kernel.status.environment?.variables);
    // Noted first, since a request whose answer is lost may still have reached the server.
    const former = (context.formerVariables = requestedVariables(kernel));
    await requestLaunch(kernel, { env: variables({ ...former, ...env }), once, tools }, signal);
  }
};

/** A restart cannot be taken back, so Stop waits for it to end. */
export const restart: Phase = {
  name: 'restart',
  isNeeded: ({ request }) => request.restart,
  async run(context, signal) {
    const { kernel, session } = context;
    const former = kernel.investigation.process;
    context.restartBegan = true;
    const process = await abortable(signal, () =>
      session.restart(!kernel.status.launch.supported, signal)
    );
    context.restartBegan = process !== former;
    if (process === former || process !== kernel.investigation.process) {
      throw new Problem(translatable('The kernel did not restart. The server’s log may say why.'));
    }
    delete context.formerVariables;
    context.processEnded = kernel.processEnded;
    await assignFallback(kernel, signal);
    await readBackOrThrow(kernel, signal);
    const {
      launch: { error },
      failedProbes
    } = kernel.status;
    // Without the server's word, it is unknown whether the mode was rolled back.
    if (failedProbes.launch) {
      throw new Problem(...failedProbes.launch);
    }
    if (error) {
      throw new Refusal(
        translatable(
          'The kernel could not start in that mode: %1. It is running again as it was set up before.'
        ),
        error
      );
    }
  }
};

/** Arms the agent's modules, and reads back what is in force. */
export const arm: Phase = {
  name: 'arm',
  isNeeded: ({ request }) => !request.rebuild,
  async run({ kernel, request, before, stop, processEnded }, deadline) {
    if (!request.restart && request.modes.some(needsNewProcess)) {
      throw new Problem(translatable('That needs a restart of the kernel.'));
    }
    checkCameBack(kernel, request.needs ?? []);
    const signal = AbortSignal.any([deadline, stop, processEnded]);
    const isPython = await abortable(signal, () => kernel.link.isPython());
    if (!request.restart && request.cells) {
      // The user's own cells may be running or queued, and the replay comes after them.
      await readBackOrThrow(kernel, signal);
    }
    const modes = request.modes.filter(({ arms }) => isPython || !arms);
    // Recorded first, since a call that has been sent may still run after the wait has ended.
    if (modes.length || request.cells) {
      kernel.dispatch({ type: 'modes-entered', modes: modes.map(({ name }) => name), before });
    }
    const modules = modes.flatMap(({ arms }) => arms ?? []);
    for (const module of modules) {
      await kernel.callAgent(`${module}.arm`, {}, signal);
    }
    if (modules.length) {
      await readBackOrThrow(kernel, signal);
    }
  }
};

/** Takes back a launch that was requested and not used, so that no later restart gets it. */
export const putBack: Phase = {
  name: 'put-back',
  always: true,
  // A restart goes on at the server after its notebook has closed, and uses the request.
  isNeeded: ({ formerVariables, restartBegan, kernel }) =>
    Boolean(formerVariables) && !(restartBegan && kernel.isDisposed),
  run: ({ kernel, formerVariables }, signal) =>
    requestLaunch(kernel, { env: formerVariables! }, signal)
};
