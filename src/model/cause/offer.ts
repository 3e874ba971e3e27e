// When a search for the cause can help.
import { ranIn } from '../history.js';
import { liveIncident, type Incident } from '../investigation.js';
import type { KernelState } from '../state.js';

/** These libraries are often the first to notice that a bad value has broken CUDA. */
const HIDE_BAD_VALUES = ['cublas', 'cudnn'];
const IMPORTS_PYTORCH = /^(?:import|from) .{0,200}?(?:torch|transformers|lightning|fastai)/m;

export function suggestsBadValue({ findings: [{ family, action }] }: Incident): boolean {
  return family === 'device-assert' || (action === 'locate' && HIDE_BAD_VALUES.includes(family));
}

/** The search forks a Python process. A kernel that has not been asked yet probably is one. */
function canFork({ status }: KernelState): boolean {
  return status.blocking !== 'not-python' && !status.environment?.windows;
}

/** Whether the process that failed is still there, with data that a search could blame. */
export function isSearchable(state: KernelState, incident: Incident): boolean {
  const [{ action, subprocess }] = incident.findings;
  return (
    incident === liveIncident(state.investigation) &&
    !incident.death &&
    !subprocess &&
    (action === 'locate' || action === 'fix-value') &&
    canFork(state)
  );
}

/** The kernel's own word comes only after the first paint, so the cells that it ran count too. */
export function hasPyTorch({ investigation, status }: KernelState): boolean {
  return (
    Boolean(status.environment?.frameworks.includes('torch')) ||
    ranIn(investigation, investigation.process).some(({ source }) => IMPORTS_PYTORCH.test(source))
  );
}

/** The check before a run is offered where nothing has failed, and after a restart for a bad value. */
export function isCheckOnOffer(state: KernelState, incident: Incident | null): boolean {
  if (incident && isSearchable(state, incident)) {
    return false;
  }
  const { searching, check } = state.status;
  const fits = !incident || (suggestsBadValue(incident) && !incident.findings[0].subprocess);
  // The command begins a check in any kernel, and its result must be seen.
  return Boolean(searching ?? check) || (fits && canFork(state) && hasPyTorch(state));
}
