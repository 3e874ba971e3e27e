// What the server and the kernel say is in force.
import type { Armable, Variables } from '../protocol/environment.js';
import type { KernelState } from './state.js';

/** The variables for the next process. Without the server, only this tab's own are known. */
export function requestedVariables({ status, investigation }: KernelState): Variables {
  return status.launch.supported ? status.launch.requested : investigation.fallback;
}

/** The variables that debug mode gave the running process. */
export function activeVariables({ status, investigation }: KernelState): Variables {
  return status.launch.supported
    ? status.launch.active
    : (status.environment?.assignment?.variables ?? investigation.fallback);
}

export function isArmed({ status }: KernelState, module: Armable): boolean {
  return status.environment?.armed.includes(module) ?? false;
}

export function areGuardsOn(state: KernelState): boolean {
  return state.status.arming === 'answered' || isArmed(state, 'guards');
}

/** They are wanted, and the kernel has not answered yet. */
export function areGuardsPending({ status }: KernelState): boolean {
  return status.arming === 'asked' && Boolean(status.guardsLast);
}

/** Debug mode is any variable or tool of ours, in the running process or waiting for the next. */
export function debugMode(state: KernelState): 'off' | 'on' | 'starting' | 'ending' {
  const { launch, environment } = state.status;
  const requested = Object.keys(requestedVariables(state)).length > 0;
  const active = launch.supported
    ? Object.keys(launch.active).length > 0 || launch.tools.length > 0
    : requested || Boolean(environment?.assignment);
  if (active) {
    return requested ? 'on' : 'ending';
  }
  return requested ? 'starting' : 'off';
}
