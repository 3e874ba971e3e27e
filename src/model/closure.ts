// How an incident ends, and stays gone.
import { murmur2 } from './cellNames.js';
import { lastCount, leadUp, ranIn, wasEdited } from './history.js';
import type { Failure } from './incident.js';
import {
  needsRestart,
  unfinishedReplay,
  type Closure,
  type Execution,
  type Incident,
  type Investigation
} from './investigation.js';
import { attemptsOn, isOver } from './tried.js';

/**
 * Two names for what a cell shows after one run. The first outlasts an edit. The second outlasts a
 * reload, after which the cells of a notebook older than format 4.5 have new ids.
 */
export function outputKeys({
  cellId,
  count,
  source
}: Pick<Execution, 'cellId' | 'count' | 'source'>): string[] {
  return [`${cellId}:${count}`, `source ${murmur2(source)}:${count}`];
}

const MAX_OUTPUTS = 2000;

export function withClosure(
  investigation: Investigation,
  incident: Incident,
  how: Closure['how'],
  shown: readonly string[] = []
): Investigation {
  const { process, history, attempts, closure: earlier } = investigation;
  const failed = [
    ...history.filter(({ error }) => error),
    ...attemptsOn(investigation, incident).map(({ before }) => before!.execution),
    incident.execution
  ];
  const outputs = new Set([...(earlier?.outputs ?? []), ...shown, ...failed.flatMap(outputKeys)]);
  const [{ family, subprocess }] = incident.findings;
  const closure: Closure = {
    how,
    process,
    count: lastCount(investigation),
    broken: needsRestart(investigation),
    execution: incident.execution.id,
    raised: incident.execution.error !== null,
    badValue:
      !subprocess && (family === 'device-assert' || Boolean(incident.search?.culprits?.length)),
    replay: attempts.findLast(({ replay }) => replay)?.replay?.id ?? earlier?.replay ?? null,
    outputs: [...outputs].slice(-MAX_OUTPUTS)
  };
  return { ...investigation, incident: null, closure };
}

/** After "Not reproduced", a clean run is a sign of a fix only if some code has changed. */
function isFixed(investigation: Investigation, incident: Incident): boolean {
  if (unfinishedReplay(investigation) || !isOver(investigation, incident)) {
    return false;
  }
  const replay = attemptsOn(investigation, incident).at(-1)?.replay;
  return (
    replay?.verdict !== 'not-reproduced' ||
    wasEdited(ranIn(investigation, investigation.process), leadUp(investigation, incident))
  );
}

export function withoutFixed(investigation: Investigation): Investigation {
  const { incident } = investigation;
  return incident && isFixed(investigation, incident)
    ? withClosure(investigation, incident, 'fixed')
    : investigation;
}

/** Whether this is only more of a failure whose incident has ended. */
export function isClosed({ closure }: Investigation, { execution }: Failure): boolean {
  if (!closure) {
    return false;
  }
  return execution.recovered
    ? closure.process === execution.process && execution.count! <= closure.count
    : closure.execution === execution.id && (closure.raised || execution.error === null);
}
