import { carryInto } from '../carries.js';
import { isComplete, leadUp, sameCell } from '../history.js';
import type { Cell, Execution, Incident, Investigation } from '../investigation.js';
import { pathTo } from '../lineage.js';
import { statementsOf } from '../statements.js';
import { alreadyDone } from './alreadyDone.js';
import { needsChoice, type Hazard } from './hazardKinds.js';
import { hazardsOf, readNotebook, type Action } from './readNotebook.js';
import { replayCode } from './replayCode.js';

/** `needed` is the short plan, which starts from the kept variables. */
export type Order = 'needed' | 'as-run' | 'top-to-bottom';

export interface PlannedCell extends Cell, Pick<Execution, 'duration' | 'error' | 'unsure'> {
  /** What runs in place of `source`, where some statements are left out or changed. It has the same lines. */
  code?: string;
  /** The source without what has already happened. It is `code` until the user undoes the skip. */
  shortened?: string;
  /** All that it does is download or install, and that has happened. */
  onlyFetches?: boolean;
  /** The id of the run that it repeats, where the plan is in the order of the runs. */
  repeats?: string;
  /** It failed on the broken GPU of an earlier process, so it starts unticked. */
  spent?: boolean;
  /** Only this much of it runs. */
  part?: 'set-up' | 'start';
  /** The names that get their kept values back after it. */
  rebinds?: string[];
  hazards: Hazard[];
  /** Null until the user has chosen. */
  run: boolean | null;
}

export interface Plan {
  order: Order;
  cells: PlannedCell[];
  /** For the short plan: the kept variables that it reads. */
  needs?: string[];
}

export function hasGaps(investigation: Investigation, incident: Incident): boolean {
  const { process } = incident.execution;
  const inherited = carryInto(investigation, process)?.whole ?? true;
  const ran = leadUp(investigation, incident);
  return !ran.length || !isComplete(ran) || !inherited;
}

/** The orders of a full plan, the better first. `cells` are the notebook's code cells. */
export function possibleOrders(
  investigation: Investigation,
  incident: Incident,
  cells: readonly Cell[]
): Order[] {
  const ran = leadUp(investigation, incident);
  const asRun: Order[] = ran.length ? ['as-run'] : [];
  const inNotebook = cells.some(cell => sameCell(cell, incident.execution));
  // An error of a widget's callback, or from before this tab was open, belongs to no cell.
  const topDown: Order[] = inNotebook || (!ran.length && cells.length) ? ['top-to-bottom'] : [];
  return hasGaps(investigation, incident) ? [...topDown, ...asRun] : [...asRun, ...topDown];
}

function pastHazard({ outcome, error }: Execution): Hazard[] {
  if (outcome === 'ok' || outcome === 'running') {
    return [];
  }
  return [
    {
      kind: outcome === 'interrupted' ? 'interrupted' : 'failed',
      text: outcome === 'failed' ? (error ?? '') : ''
    }
  ];
}

/** How a cell stands when the plan opens. */
function initialChoice(
  source: string,
  actions: readonly Action[],
  done: ReadonlySet<Action>
): Pick<PlannedCell, 'run' | 'code' | 'shortened' | 'onlyFetches'> {
  const run = hazardsOf(actions).some(needsChoice) ? null : true;
  const skipped = actions.filter(action => done.has(action)).map(({ statement }) => statement);
  if (!skipped.length) {
    return { run, code: replayCode(source) };
  }
  const onlyWraps = ({ statement: { magic, binds } }: Action) =>
    magic?.kind === 'cell' && !binds.length;
  if (actions.every(action => done.has(action) || onlyWraps(action))) {
    return { run: false, code: replayCode(source), onlyFetches: true };
  }
  const code = replayCode(source, skipped);
  return { run, code, shortened: code };
}

/** The cell with its finished downloads and installs run again, or left out. */
export function withRepeats(cell: PlannedCell, repeat: boolean): PlannedCell {
  return { ...cell, code: repeat ? replayCode(cell.source) : cell.shortened };
}

export function makePlan(
  order: Order,
  investigation: Investigation,
  incident: Incident,
  cells: readonly Cell[]
): Plan {
  const ran = pathTo(investigation, incident);
  const end = cells.findIndex(cell => sameCell(cell, incident.execution));
  const entries: [Cell, Execution | undefined][] =
    order === 'as-run'
      ? ran.map(execution => [execution, execution])
      : cells
          .slice(0, end < 0 ? undefined : end + 1)
          .filter(({ source }) => source.trim())
          .map(cell => [
            cell,
            ran.findLast(past => sameCell(past, cell) && past.source === cell.source)
          ]);
  const before = entries.map(([, past]) => (past?.id === incident.execution.id ? undefined : past));
  // What ran outside the plan may have removed a download too.
  const inPlan = new Set(entries.map(([, past]) => past?.id));
  const others = investigation.history.filter(({ id }) => !inPlan.has(id));
  const sources = entries.map(([{ source }]) => source);
  const actions = readNotebook([...sources, ...others.map(({ source }) => source)]);
  const read = new Set(sources.flatMap(statementsOf).flatMap(({ reads }) => reads));
  const finished = before.map(past => past?.outcome === 'ok');
  const done = alreadyDone(actions, finished, read);
  const planned = entries.map(([{ session, cellId, source }, past], index): PlannedCell => {
    const earlier = before[index];
    const hazards = [...hazardsOf(actions[index]!, done), ...(earlier ? pastHazard(earlier) : [])];
    return {
      session,
      cellId,
      source,
      hazards,
      duration: past?.duration ?? null,
      error: earlier?.error ?? null,
      unsure: earlier?.unsure,
      repeats: order === 'as-run' ? past!.id : undefined,
      ...initialChoice(source, actions[index]!, done),
      ...(order === 'as-run' && earlier?.spent && { run: false, spent: true })
    };
  });
  return { order, cells: planned };
}

/** How many steps are skipped for another reason than that they only fetch, or would break CUDA. */
export function leftOutOf({ cells }: Plan): number {
  return cells.filter(({ run, onlyFetches, spent }) => !run && !onlyFetches && !spent).length;
}

export function totalDuration(cells: readonly Pick<PlannedCell, 'duration'>[]): number {
  return cells.reduce((sum, { duration }) => sum + (duration ?? 0), 0);
}
