// When guards are worth proposing: the user has just dealt with a bad value.
import { latestSearch } from './cause/answer.js';
import { liveIncident, type Investigation } from './investigation.js';

/** Its cell has run clean, or the kernel has restarted since its cause was found. */
export function wasBadValueFixed(investigation: Investigation): boolean {
  const { incident, closure } = investigation;
  if (!incident) {
    return closure?.how === 'fixed' && Boolean(closure.badValue);
  }
  const [{ action, subprocess }] = incident.findings;
  const found = action === 'fix-value' || latestSearch(investigation, incident)?.culprits.length;
  return Boolean(found) && !subprocess && incident !== liveIncident(investigation);
}
