// Adds what a kernel ran while this tab was not watching.
import { bounded, ranIn } from './history.js';
import { withFailure, type Failure } from './incident.js';
import { liveIncident, type Execution, type Investigation } from './investigation.js';
import { withSnapshot } from './snapshot.js';

export interface Recovery {
  process: string;
  /** All that this process ran, in order. */
  executions: Execution[];
  /** Those of its failures that this tab has not seen, or did not know the cell of. */
  failures: Failure[];
}

export function withRecovery(
  investigation: Investigation,
  { process, executions, failures }: Recovery
): Investigation {
  const { incident, history } = investigation;
  const current = investigation.process;
  const others = history.filter(run => run.process !== process);
  const merged = process === current ? [...others, ...executions] : [...executions, ...others];
  const first = failures[0]?.execution.count ?? null;
  // An incident that came after a recovered failure may be its echo, so it is added again.
  const later =
    first !== null &&
    incident?.execution.process === process &&
    (incident.execution.count ?? Infinity) >= first
      ? incident
      : null;
  const again = later && {
    execution: executions.find(({ id }) => id === later.execution.id) ?? later.execution,
    found: later.findings,
    traceback: later.traceback
  };
  const start = {
    ...investigation,
    process,
    history: bounded(merged),
    incident: later ? null : incident
  };
  const next = [...failures, ...(again ? [again] : [])].reduce(withFailure, start);
  return {
    ...(later?.snapshot ? withSnapshot(next, later.execution.id, later.snapshot) : next),
    // A failure of the running process matters more than any of an earlier one.
    ...(process !== current && liveIncident(investigation) && { incident }),
    process: current,
    missed: process !== current && investigation.missed
  };
}

/** Takes over a replay that another page began. `origin` is what that page knew at the time. */
export function withAdopted(investigation: Investigation, origin: Investigation): Investigation {
  const own = ranIn(investigation, investigation.process);
  const earlier = origin.history.filter(
    run => !own.length || run.process !== investigation.process
  );
  return {
    ...investigation,
    incident: liveIncident(investigation) ?? origin.incident,
    history: bounded([...earlier, ...own]),
    attempts: origin.attempts,
    carries: origin.carries,
    fallback: origin.process === investigation.process ? origin.fallback : investigation.fallback
  };
}
