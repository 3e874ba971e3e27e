// What a restart has left to do: the variables that are still lost, and the cells that make them.
import type { LostVariable, Restored, VariablesSurvey } from '../../protocol/carry.js';
import { ranIn, sameCell } from '../history.js';
import type { Cell, Execution, Investigation } from '../investigation.js';
import { isWhole, lineageOf } from '../lineage.js';
import { rebuildNeeds } from '../needs/rebuildNeeds.js';
import type { PastCell } from '../needs/types.js';
import type { PlannedCell } from './plan.js';
import { hazardsOf, readNotebook } from './readNotebook.js';
import { boundIn } from './remade.js';
import { replayCode } from './replayCode.js';
import { needsChoice } from './hazardKinds.js';
import { asPastCell, plannedCells } from './shortPlan.js';

export interface Rebuild {
  cells: PlannedCell[];
  /** The lost names that they make. */
  makes: string[];
}

/** Those that the running process lacks. `survey` is from some time after the restore. */
export function stillLost({ lost }: Restored, { variables }: VariablesSurvey): LostVariable[] {
  const present = new Set(variables.map(({ name }) => name));
  return lost.filter(({ name }) => !present.has(name));
}

/** The cell as it is now, if this was its latest run and it has been edited since. */
function editOf(
  run: Execution,
  lineage: readonly Execution[],
  open: readonly Cell[]
): Cell | undefined {
  const now = open.find(cell => sameCell(cell, run));
  const isEdited = now && now.source.trim() !== run.source.trim();
  return isEdited && lineage.findLast(other => sameCell(other, run)) === run ? now : undefined;
}

/** The cells that were edited after they made a kept variable, which therefore lacks the edit. */
export function editedSince(
  investigation: Investigation,
  { names }: Restored,
  open: readonly Cell[]
): Cell[] {
  const lineage = lineageOf(investigation, investigation.process);
  const own = new Set(ranIn(investigation, investigation.process).map(({ id }) => id));
  const kept = new Set(names);
  return lineage
    .filter(run => !own.has(run.id) && run.outcome === 'ok')
    .flatMap(run => {
      const edit = editOf(run, lineage, open);
      return edit && boundIn(run.source).some(name => kept.has(name)) ? edit : [];
    });
}

/** Adds what tells a fix from the reuse of a name: which cell each run is of, and when it ran. */
function pastOf(runs: readonly Execution[], { incident }: Investigation): PastCell[] {
  const idOf = ({ session, cellId }: Execution) =>
    cellId === null ? undefined : `${session} ${cellId}`;
  const latest = new Map(runs.map(run => [idOf(run), run.source.trim()]));
  let [era, process] = [0, runs[0]?.process];
  return runs.map(run => {
    // A replay's failing step is from a later process, but stands in the place of the first run.
    if (run.process !== process && run.outcome === 'ok') {
      [era, process] = [era + 1, run.process];
    }
    const id = idOf(run);
    const outdated = id !== undefined && latest.get(id) !== run.source.trim();
    const cell = { ...asPastCell(run), id, era, outdated };
    era += Number(Boolean(run.spent) || run.id === incident?.execution.id);
    return cell;
  });
}

/** It runs the cells as they are now, since the user may have mended them before the restart. */
export function rebuildPlan(
  investigation: Investigation,
  lost: readonly string[],
  survey: VariablesSurvey,
  open: readonly Cell[]
): Rebuild {
  if (!isWhole(investigation)) {
    return { cells: [], makes: [] };
  }
  const lineage = lineageOf(investigation, investigation.process);
  const runs = lineage.map(run => ({ ...run, ...editOf(run, lineage, open) }));
  const { cells, makes } = rebuildNeeds(pastOf(runs, investigation), lost, survey);
  const actions = readNotebook(runs.map(({ source }) => source));
  const all = runs.map(({ session, cellId, source, duration }, index): PlannedCell => {
    const hazards = hazardsOf(actions[index]!);
    const run = hazards.some(needsChoice) ? null : true;
    return {
      session,
      cellId,
      source,
      duration,
      hazards,
      run,
      error: null,
      code: replayCode(source)
    };
  });
  return { cells: plannedCells(all, cells), makes };
}

/** A part of a cell runs as code of its own. Its clean end would pass for the whole cell's. */
export function asRun(cell: PlannedCell): PlannedCell {
  return cell.part ? { ...cell, cellId: null, source: cell.code!, code: undefined } : cell;
}
