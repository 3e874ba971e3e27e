import { presentCells } from '../model/cellBySource.js';
import type { KernelService } from './kernelService.js';

/** Finds the stored cells again in a notebook that got new ids when it was opened. */
export function followCells(kernel: KernelService): void {
  const { history, incident } = kernel.investigation;
  const ran = incident && !history.length ? [incident.execution] : history;
  const present = presentCells(ran, kernel.link.notebooks.cells());
  if (present.size) {
    kernel.dispatch({ type: 'cells-renamed', present });
  }
}
