// The steps that turn guards on and off in the running kernel.
import { translatable } from '../diagnosis/phrase.js';
import { turnOffGuards, turnOnGuards } from '../service/actions.js';
import type { Step } from './step.js';

/** A command has no other place to say why it failed. */
function switching(action: typeof turnOnGuards): NonNullable<Step['run']> {
  return async (host, { kernel }) => {
    if (kernel) {
      await action(kernel, host.registry.guardChoices);
      if (kernel.status.problem ?? kernel.status.failedProbes.guards) {
        host.showPanel({ unasked: true });
      }
    }
  };
}

export const guardsOn = {
  label: translatable('Turn on guards'),
  cost: [translatable('Nothing restarts. They stay on until you turn them off.')],
  due: () => false,
  run: switching(turnOnGuards)
} satisfies Step;

export const guardsOff = {
  label: translatable('Turn off guards'),
  cost: [],
  due: () => false,
  run: switching(turnOffGuards)
} satisfies Step;
