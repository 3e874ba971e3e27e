import { sameCell } from '../model/history.js';
import { needsRestart, unfinishedReplay } from '../model/investigation.js';
import type { KernelService } from './kernelService.js';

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
  if (cells.length && !cells.some(cell => sameCell(cell, incident.execution))) {
    kernel.dispatch({ type: 'incident-ended', how: 'deleted', incident, outputs: [] });
  }
}
