import type { Snapshot } from '../protocol/snapshot.js';
import type { Investigation } from './investigation.js';

/** Adds what the kernel said about the failure of that execution. */
export function withSnapshot(
  investigation: Investigation,
  executionId: string,
  snapshot: Snapshot
): Investigation {
  const { incident } = investigation;
  // After an echo, the kernel's last traceback is no longer the incident's.
  return incident?.execution.id === executionId && !incident.echoCount
    ? { ...investigation, incident: { ...incident, snapshot } }
    : investigation;
}
