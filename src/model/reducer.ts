import type { KernelEvent } from './events.js';
import { reduceInvestigation } from './reduceInvestigation.js';
import { reduceStatus } from './reduceStatus.js';
import type { KernelState } from './state.js';

const OBSERVATIONS = new Set<KernelEvent['type']>([
  'failure-seen',
  'death-examined',
  'log-read',
  'history-recovered'
]);

/** Whether an event has brought a new failure, as opposed to putting an earlier one back. */
export function opensIncident(
  before: KernelState,
  after: KernelState,
  { type }: KernelEvent
): boolean {
  const { incident } = after.investigation;
  return (
    OBSERVATIONS.has(type) && incident !== null && incident.id !== before.investigation.incident?.id
  );
}

/** The state after an event. It is the same object if the event changes nothing. */
export function reduce(state: KernelState, event: KernelEvent): KernelState {
  const investigation = reduceInvestigation(state.investigation, event);
  const status = reduceStatus(state.status, event);
  if (investigation === state.investigation && status === state.status) {
    return state;
  }
  const next = { investigation, status };
  // What the server lacked for the last incident, such as the sanitizer, may be installed by now.
  // A check of the data from before the failure would only distract from it.
  return opensIncident(state, next, event) && !status.progress
    ? { investigation, status: { ...status, refused: [], check: null } }
    : next;
}
