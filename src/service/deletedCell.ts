import { leadUp, sameCell } from '../model/history.js';
import { needsRestart, unfinishedReplay, type Cell } from '../model/investigation.js';
import type { KernelService } from './kernelService.js';

/** The kernels whose incident began while this page had their notebook open. */
export const openedHere = new WeakSet<KernelService>();

/**
 * Ends an incident whose cell is gone, unless it has left the kernel broken. It is not asked as the
 * cell goes, because cutting and pasting a cell removes it for a moment.
 */
export function endWithItsCell(kernel: KernelService): void {
  const { investigation, status, link } = kernel;
  const { incident } = investigation;
  const busy = status.progress ?? unfinishedReplay(investigation);
  if (!incident?.execution.cellId || busy || needsRestart(investigation)) {
    return;
  }
  const cells = link.notebooks.cells().filter(cell => cell.session === incident.execution.session);
  const isThere = (run: Cell) => cells.some(cell => sameCell(cell, run));
  // The cells of a notebook older than format 4.5 get new ids whenever it is opened.
  const idsHold = openedHere.has(kernel) || leadUp(investigation, incident).some(isThere);
  const copied = cells.some(({ source }) => source === incident.execution.source);
  if (cells.length && idsHold && !copied && !isThere(incident.execution)) {
    kernel.dispatch({ type: 'incident-ended', how: 'deleted', incident, outputs: [] });
  }
}
