// What has made a process's variables, over the restarts that kept them.
import type { Restored } from '../protocol/carry.js';
import { carryInto } from './carries.js';
import { bounded, isComplete, lastCount, ranIn } from './history.js';
import {
  liveIncident,
  needsRestart,
  type Carry,
  type Execution,
  type Incident,
  type Investigation
} from './investigation.js';

/** What the running process was given, once it has loaded it. */
export function restoredNow(investigation: Investigation): Restored | undefined {
  const outcome = carryInto(investigation, investigation.process)?.outcome;
  return outcome && typeof outcome === 'object' ? outcome : undefined;
}

export function isFromCpuRun(investigation: Investigation): boolean {
  return Boolean(carryInto(investigation, investigation.process)?.fromCpuRun);
}

/**
 * The cells whose effects a process has, in order: those that made its kept variables, and its own.
 * A step of a replay takes the place of the run that it repeats.
 */
export function lineageOf(investigation: Investigation, process: string | null): Execution[] {
  const own = ranIn(investigation, process);
  const { past = [], steps = [] } = carryInto(investigation, process) ?? {};
  const lineage = [...past];
  let repeated = 0;
  for (const index of steps) {
    const run = own[repeated];
    if (!run || run.source.trimEnd() !== past[index]?.source.trimEnd()) {
      break;
    }
    // An earlier step may have run only in part, so its time and its ending are the first run's.
    const tellsAll = ++repeated === steps.length || run.outcome !== 'ok';
    lineage[index] = tellsAll ? run : { ...past[index], id: run.id };
  }
  return [...lineage, ...own.slice(repeated)];
}

/** All that led to the failure, over restarts that kept the variables. It ends with the failure. */
export function pathTo(investigation: Investigation, { execution }: Incident): Execution[] {
  const lineage = lineageOf(investigation, execution.process);
  return lineage.slice(0, lineage.findIndex(({ id }) => id === execution.id) + 1);
}

/** Whether no cell that the running process or its forerunners ran is missing from its lineage. */
export function isWhole(investigation: Investigation): boolean {
  const { process, missed, closure } = investigation;
  // A new tab learns from an incident's end how many cells another tab saw, and not which.
  const sawFewer = closure?.process === process && closure.count > lastCount(investigation);
  const inherited = carryInto(investigation, process)?.whole ?? true;
  return inherited && !missed && !sawFewer && isComplete(ranIn(investigation, process));
}

/** What the next process inherits from the running one. */
export function bequest(investigation: Investigation): Pick<Carry, 'past' | 'whole'> {
  const { process, closure } = investigation;
  const lineage = lineageOf(investigation, process);
  const dismissed = closure?.broken && closure.process === process ? closure.execution : null;
  const fault = needsRestart(investigation) ? liveIncident(investigation)!.execution.id : null;
  const brokenAt = lineage.findIndex(({ id }) => id === dismissed || id === fault);
  // The next process counts its cells from 1 again.
  const past = bounded(lineage).map((run): Execution => ({ ...run, count: null }));
  const broken = new Set(brokenAt < 0 ? [] : lineage.slice(brokenAt).map(({ id }) => id));
  return {
    past: past.map(run => (broken.has(run.id) && run.error ? { ...run, spent: true } : run)),
    whole: isWhole(investigation) && past.length === lineage.length
  };
}
