import { isComplete, leadUp, sameCell } from '../history.js';
import type { Cell, Execution, Incident, Investigation } from '../investigation.js';
import { findHazards, initialChoice, type Hazard } from './hazards.js';

export type Order = 'as-run' | 'top-to-bottom';

export interface PlannedCell extends Cell, Pick<Execution, 'duration' | 'error'> {
  /** What runs in place of `source`, where some statements are left out. It has the same lines. */
  code?: string;
  hazards: Hazard[];
  /** Null until the user has chosen. */
  run: boolean | null;
}

export interface Plan {
  order: Order;
  cells: PlannedCell[];
}

export function hasGaps(executions: readonly Execution[]): boolean {
  return !executions.length || !isComplete(executions);
}

/** The orders that can be planned, the better first. `cells` are the notebook's code cells. */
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
  return hasGaps(ran) ? [...topDown, ...asRun] : [...asRun, ...topDown];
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

export function makePlan(
  order: Order,
  investigation: Investigation,
  incident: Incident,
  cells: readonly Cell[]
): Plan {
  const ran = leadUp(investigation, incident);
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
  const found = findHazards(entries.map(([{ source }]) => source));
  const planned = entries.map(([{ session, cellId, source }, past], index): PlannedCell => {
    const earlier = past && past.id !== incident.execution.id ? past : null;
    const hazards = [...found[index]!, ...(earlier ? pastHazard(earlier) : [])];
    return {
      session,
      cellId,
      source,
      hazards,
      duration: past?.duration ?? null,
      error: earlier?.error ?? null,
      run: initialChoice(source, hazards)
    };
  });
  return { order, cells: planned };
}

export function totalDuration(cells: readonly Pick<PlannedCell, 'duration'>[]): number {
  return cells.reduce((sum, { duration }) => sum + (duration ?? 0), 0);
}
