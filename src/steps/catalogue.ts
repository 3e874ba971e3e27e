import type { Incident } from '../model/investigation.js';
import type { Mode } from '../model/modes.js';
import type { KernelState } from '../model/state.js';
import { goToLine, keepWorking, report } from './conclusions.js';
import { REPAIRS } from './repairs.js';
import { REPLAYS } from './replays.js';
import { restart, restartBlocking, turnOff } from './restarts.js';
import { situationOf } from './situation.js';
import type { Step } from './step.js';

/** Of steps that are equally urgent, the earlier is proposed first. */
const STEPS: Step[] = [
  ...REPAIRS,
  keepWorking,
  goToLine,
  ...REPLAYS,
  report,
  restartBlocking,
  restart,
  turnOff
];

/** The main step for an incident, at most one other under it, and a restart that is needed. */
export function proposedSteps(state: KernelState, incident: Incident): Step[] {
  const situation = situationOf(state, incident);
  const proposed: Step[] = [];
  for (const urgency of ['first', 'then']) {
    for (const step of STEPS) {
      if (!proposed.includes(step) && step.due(situation, proposed) === urgency) {
        proposed.push(step);
      }
    }
  }
  return proposed.filter((step, index) => index < 2 || step === restart);
}

/** The mode that an attempt has stored by name. */
export function modeNamed(name: string): Mode | undefined {
  return STEPS.flatMap(({ modes = [] }) => modes).find(mode => mode.name === name);
}
