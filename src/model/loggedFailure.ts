import { arrange } from '../diagnosis/arrange.js';
import type { Diagnosis, Frame } from '../diagnosis/rule.js';
import { codeIn } from './carries.js';
import { incidentOf, newIncident } from './incident.js';
import type { Execution, Incident, Investigation, LogSummary, Place } from './investigation.js';

/** What a kernel log shows. */
export interface LogReading {
  summary: LogSummary;
  findings: Diagnosis[];
  /** The line at which the process crashed, if the log names one. */
  crash: Place | null;
  /** The user's frames at the crash, outermost first. */
  frames?: Frame[];
}

/** Joins what the log shows to what this execution showed in its cell. */
export function withLog(
  investigation: Investigation,
  execution: Execution,
  { summary, findings: logged, crash, frames = [] }: LogReading
): Investigation {
  const known = incidentOf(investigation, execution);
  const errors = logged.filter(({ severity }) => severity === 'error');
  // Libraries log errors that they recover from, so alone only a fatal one is an incident.
  if (!known && !errors.some(({ sticky }) => sticky)) {
    return investigation;
  }
  // A dump proves a fault on the GPU, but the abort comes before the error can be raised again.
  const earlier = summary.dumps.length
    ? investigation.attempts.at(-1)?.before?.findings
    : undefined;
  const shown = [...(known?.findings ?? []), ...(earlier ?? [])].filter(
    ({ action }) => action !== 'read-log'
  );
  const [first, ...others] = shown.length || errors.length ? arrange([...shown, ...logged]) : [];
  const findings: Incident['findings'] = first ? [first, ...others] : known!.findings;
  const ran = codeIn(investigation, execution.process);
  const incident = known ?? newIncident({ execution, traceback: '' }, findings, ran);
  if (!incident.death || incident.place.line !== null || incident.traceback) {
    return { ...investigation, incident: { ...incident, findings } };
  }
  // Findings that were taken over from before the replay have the frames of that time.
  const [lead, ...rest] = findings;
  return {
    ...investigation,
    incident: {
      ...incident,
      findings: [{ ...lead, frames }, ...rest],
      place: crash ?? incident.place
    }
  };
}
