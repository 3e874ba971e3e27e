// The plan that starts from the kept variables, and runs only what the failing cell needs.
import type { VariablesSurvey } from '../../protocol/carry.js';
import type { Statement } from '../../source/types.js';
import type { Execution, Incident, Investigation } from '../investigation.js';
import { isWhole, lineageOf, pathTo, restoredNow } from '../lineage.js';
import { replayNeeds } from '../needs/replayNeeds.js';
import type { NeededCell, PastCell } from '../needs/types.js';
import { statementsOf } from '../statements.js';
import { needsChoice } from './hazardKinds.js';
import { makePlan, type Plan, type PlannedCell } from './plan.js';
import { hazardsOf, readNotebook } from './readNotebook.js';

export function asPastCell({ source, outcome, unsure, spent }: Execution): PastCell {
  return { source, finished: outcome === 'ok' && !unsure, repeatable: !spent };
}

/** Whether the running process has the variables of the incident, and all that made them is known. */
export function canStartFromKept(investigation: Investigation, incident: Incident): boolean {
  const lineage = lineageOf(investigation, investigation.process);
  const path = pathTo(investigation, incident);
  // A run at the same place is the same run, or a replay's repeat of it.
  const isOnPath = lineage[path.length - 1]?.id === incident.execution.id;
  return isOnPath && isWhole(investigation) && !incident.death;
}

/** A value that had to move to the CPU is not the one that the cells made. */
function withoutMoved(investigation: Investigation, survey: VariablesSurvey): VariablesSurvey {
  const moved = restoredNow(investigation)?.movedToCpu ?? [];
  const variables = survey.variables.map(facts =>
    moved.includes(facts.name) ? { ...facts, savable: false } : facts
  );
  return { ...survey, variables };
}

/** `all` are the planned cells that `needed` counts in. A part has only the hazards of its own lines. */
export function plannedCells(
  all: readonly PlannedCell[],
  needed: readonly NeededCell[]
): PlannedCell[] {
  const parts = new Map(needed.map(({ index, part }) => [index, part?.code]));
  const actions = readNotebook(all.map(({ source }, index) => parts.get(index) ?? source));
  return needed.map(({ index, part, rebinds }): PlannedCell => {
    if (!part) {
      return { ...all[index]!, rebinds };
    }
    const { session, cellId, source, repeats } = all[index]!;
    const hazards = hazardsOf(actions[index]!);
    return {
      ...{ session, cellId, source, repeats, rebinds, hazards, error: null },
      ...{ part: part.kind, code: part.code, duration: part.kind === 'set-up' ? 0 : null },
      run: hazards.some(needsChoice) ? null : true
    };
  });
}

/** Whether leaving the cell out, or all but a part of it, spares more than imports and definitions. */
function sparesWork({ source }: PlannedCell, needed: NeededCell | undefined): boolean {
  const lines = needed?.part?.code.split('\n') ?? [];
  const isWork = ({ line, imports, definition }: Statement) =>
    !imports.length && !definition && !lines[line - 1]?.trim();
  return (!needed || Boolean(needed.part)) && statementsOf(source).some(isWork);
}

/** Null where it would spare nothing, since only the full plan can give every verdict. */
export function shortPlan(
  investigation: Investigation,
  incident: Incident,
  survey: VariablesSurvey
): Plan | null {
  const full = makePlan('as-run', investigation, incident, []).cells;
  const failing = full.length - 1;
  const lineage = lineageOf(investigation, investigation.process);
  const past = lineage.map((run, index) => ({
    ...asPastCell(run),
    repeatable: index === failing || (index < failing && !run.spent)
  }));
  const { cells, kept } = replayNeeds(past, failing, withoutMoved(investigation, survey));
  const byIndex = new Map(cells.map(cell => [cell.index, cell]));
  const spares = full.some(
    (cell, index) => cell.run !== false && sparesWork(cell, byIndex.get(index))
  );
  return spares ? { order: 'needed', cells: plannedCells(full, cells), needs: kept } : null;
}
