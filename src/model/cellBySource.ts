// Finds a cell by its source, where its id is not known or no longer holds.
import { sameCell } from './history.js';
import type { Cell, Execution } from './investigation.js';

export type FoundCell = Cell & Pick<Execution, 'cellGuessed'>;

/** Of several cells with this source, the next one down is taken, as Run All would. */
export function cellWith(
  source: string,
  cells: readonly Cell[],
  previous?: Cell
): FoundCell | undefined {
  // IPython drops the line ends after a cell's last line.
  const holds = (cell: Cell) => cell.source.trimEnd() === source.trimEnd();
  const start = cells.findIndex(cell => previous && sameCell(cell, previous)) + 1;
  const found = cells.slice(start).find(holds) ?? cells.find(holds);
  // Two views of one notebook list the same cell twice.
  const hasTwin = found && cells.some(cell => holds(cell) && !sameCell(cell, found));
  return hasTwin ? { ...found, cellGuessed: true } : found;
}

/**
 * The cells of a notebook older than format 4.5, as Colab and Kaggle write it, get new ids whenever
 * it is opened. This gives the cell that each former id now stands for.
 */
export function presentCells(ran: readonly Cell[], open: readonly Cell[]): Map<string, FoundCell> {
  const present = new Map<string, FoundCell>();
  for (const session of new Set(open.map(cell => cell.session))) {
    const cells = open.filter(cell => cell.session === session);
    // A cell keeps the place of its first run, and the source of its last.
    const sources = new Map(
      ran.flatMap(run => (run.session === session && run.cellId ? [[run.cellId, run.source]] : []))
    );
    if (!cells.some(({ cellId }) => sources.has(cellId!))) {
      let previous: Cell | undefined;
      for (const [formerId, source] of sources) {
        const found = cellWith(source, cells, previous);
        if (found) {
          present.set(formerId, (previous = found));
        }
      }
    }
  }
  return present;
}
