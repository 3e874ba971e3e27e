import { arrange, explains } from '../diagnosis/arrange.js';
import type { Diagnosis } from '../diagnosis/rule.js';
import { blamedPlace } from './blamedPlace.js';
import { brokeKernel } from './brokeKernel.js';
import { codeIn } from './carries.js';
import {
  liveIncident,
  type Execution,
  type Incident,
  type Investigation
} from './investigation.js';
import { withKernelsLine } from './snapshot.js';

export const MAX_ECHOES = 10;
const MAX_TRACEBACK = 30_000;

/** All that one execution has shown so far. */
export interface Failure {
  execution: Execution;
  found: Diagnosis[];
  traceback: string;
  inThread?: boolean;
}

function shortened(traceback: string): string {
  const half = MAX_TRACEBACK / 2;
  return traceback.length > MAX_TRACEBACK
    ? `${traceback.slice(0, half)}\n…\n${traceback.slice(-half)}`
    : traceback;
}

export function newIncident(
  { execution, traceback, inThread }: Omit<Failure, 'found'>,
  findings: Incident['findings'],
  earlier: readonly Execution[]
): Incident {
  return {
    id: execution.id,
    execution,
    findings,
    place: blamedPlace(findings[0], execution, earlier),
    traceback: findings[0].raised ? shortened(traceback) : '',
    blocking: 'unknown',
    echoes: [],
    echoCount: 0,
    lastEcho: null,
    snapshot: null,
    death: null,
    ...(inThread && { inThread })
  };
}

/** The incident that this execution is part of, if it has one. */
export function incidentOf({ incident }: Investigation, execution: Execution): Incident | null {
  const poisoned = brokeKernel(incident) && incident?.execution.process === execution.process;
  return poisoned || incident?.execution.id === execution.id ? incident : null;
}

/** Whether a later failure belongs to the incident: as its echo, or as evidence that came late. */
function belongsTo(incident: Incident, later: Incident, ran: readonly Execution[]): boolean {
  const [first, next] = [incident.findings[0], later.findings[0]];
  const position = ({ execution }: Incident) => ran.findLastIndex(({ id }) => id === execution.id);
  const atOnce = position(later) <= position(incident) + 1;
  const sameRun = incident.execution.id === later.execution.id;
  // Assertion lines pass for the kernel's own until a traceback shows that they were a program's.
  const disowned = sameRun && !first.raised && next.unproven;
  if (next.subprocess || disowned) {
    return false;
  }
  // The assertion of an error that a cell caught and printed can arrive under the next cell.
  const proves = !sameRun && first.family === next.family && !next.raised && !next.unproven;
  return (
    brokeKernel(incident) ||
    (next.sticky && atOnce && (explains(next, first) || (first.sticky && proves)))
  );
}

function folded(incident: Incident, later: Incident): Incident {
  const [first, next] = [incident.findings[0], later.findings[0]];
  const findings = arrange([...incident.findings, ...later.findings]) as Incident['findings'];
  if (!first.raised && next.raised) {
    // The incident had only printed lines so far. The first exception gives it its place.
    const id = findings[0].family === first.family ? incident.id : later.id;
    return { ...later, findings, id, search: incident.search };
  }
  const known = [
    incident.execution.id,
    incident.lastEcho?.execution,
    ...incident.echoes.map(echo => echo.execution)
  ];
  if (!next.raised || known.includes(later.execution.id)) {
    return { ...incident, findings };
  }
  const echo = {
    execution: later.execution.id,
    place: later.place,
    message: next.evidence.at(-1)?.text ?? ''
  };
  const echoes = [...incident.echoes, echo].slice(0, MAX_ECHOES);
  return { ...incident, findings, echoes, echoCount: incident.echoCount + 1, lastEcho: echo };
}

function nextIncident(
  prior: Incident | null,
  later: Incident,
  ran: readonly Execution[]
): Incident {
  if (prior && belongsTo(prior, later, ran)) {
    return folded(prior, later);
  }
  if (prior?.execution.id === later.execution.id) {
    const { id, blocking, snapshot, search } = prior;
    return { ...later, id, blocking, snapshot, search };
  }
  // A script's failure must not hide that the kernel itself is broken.
  return prior && brokeKernel(prior) ? prior : later;
}

/** Adds a failure to the investigation. The same one may come again, with more output. */
export function withFailure(investigation: Investigation, failure: Failure): Investigation {
  if (failure.execution.process !== investigation.process) {
    return investigation;
  }
  const fresh = failure.found.filter(
    found =>
      found.severity === 'warning' &&
      !found.subprocess &&
      !investigation.warnings.some(known => known.headline === found.headline)
  );
  const warnings = [...investigation.warnings, ...fresh];
  if (failure.found.every(found => found.severity === 'warning')) {
    return fresh.length ? { ...investigation, warnings } : investigation;
  }
  const ran = codeIn(investigation, investigation.process);
  const findings = arrange([...investigation.warnings, ...failure.found]) as Incident['findings'];
  const incident = nextIncident(
    liveIncident(investigation),
    newIncident(failure, findings, ran),
    ran
  );
  return withKernelsLine({ ...investigation, warnings, incident });
}
