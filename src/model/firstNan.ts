// A guard's value that is not finite, and the operation that the kernel has traced it to.
import type { KernelFrame } from '../protocol/snapshot.js';
import { snapshotExplanation } from './cause/answer.js';
import { guardResultOf } from './guardText.js';
import type { Incident } from './investigation.js';

/** The name of the mode, and the kind of its explanation. */
export const FIRST_NAN = 'first-nan';

/** The guard's message is read until the kernel has answered, and where it never does. */
export function isNotFinite(incident: Incident): boolean {
  const [{ action, evidence }] = incident.findings;
  const result = guardResultOf(incident);
  return result
    ? /^-?(?:nan|inf)$/.test(result.value)
    : action === 'fix-value' && evidence.some(({ text }) => /[`)] is -?(?:nan|inf)[,.]/.test(text));
}

/** Whether the kernel has said where that value came from, or that it did not see. */
export function isTraced(incident: Incident): boolean {
  return snapshotExplanation(incident)?.kind === FIRST_NAN;
}

/** The line that made the value, which is the one to edit. The guard's line only received it. */
export function firstNanFrame(incident: Incident): KernelFrame | null {
  return isTraced(incident) ? snapshotExplanation(incident)!.madeAt : null;
}
