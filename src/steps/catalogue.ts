import type { Incident } from '../model/investigation.js';
import type { Mode } from '../model/modes.js';
import type { KernelState } from '../model/state.js';
import { goToCell, goToLine, keepWorking, report } from './conclusions.js';
import { applyFix, findCause } from './findCause.js';
import { REPAIRS } from './repairs.js';
import { REPLAYS } from './replays.js';
import { rerunScript } from './rerunScript.js';
import { restart, restartBlocking, turnOff } from './restarts.js';
import { situationOf } from './situation.js';
import type { Step } from './step.js';

/** Of steps that are equally urgent, the earlier is proposed first. */
const STEPS: Step[] = [
  ...REPAIRS,
  keepWorking,
  applyFix,
  goToLine,
  goToCell,
  findCause,
  rerunScript,
  ...REPLAYS,
  report,
  restartBlocking,
  restart,
  turnOff
];

/** These are proposed whenever they are due, and never push another step out of sight. */
const UNCOUNTED = [findCause, applyFix, restart];

/** The steps for an incident, the main one first: at most two, besides the uncounted ones. */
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
  const surplus = proposed.filter(step => !UNCOUNTED.includes(step)).slice(2);
  return proposed.filter(step => !surplus.includes(step));
}

/** The mode that an attempt has stored by name. */
export function modeNamed(name: string): Mode | undefined {
  return STEPS.flatMap(({ modes = [] }) => modes).find(mode => mode.name === name);
}
