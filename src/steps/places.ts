import type { Cell } from '@jupyterlab/cells';
import { currentLine } from '../model/currentLine.js';
import type { Place } from '../model/investigation.js';
import type { DocumentService } from '../service/documentService.js';
import type { Host } from './host.js';

/** Where a place is now. `line` is null if that line has been changed or was never known. */
export interface Located {
  document: DocumentService;
  cell: Cell;
  index: number;
  line: number | null;
}

export function locate({ registry }: Host, current: DocumentService, place: Place): Located | null {
  // Copies of a notebook share their cell ids, so the session says which notebook is meant.
  const document =
    [current, ...registry.documents].find(({ sessionId }) => sessionId === place.session) ??
    (current.saved?.place === place ? current : undefined);
  const index = document?.notebook?.widgets.findIndex(cell => cell.model.id === place.cellId) ?? -1;
  const cell = document?.notebook?.widgets[index];
  return document && cell
    ? { document, cell, index, line: currentLine(place, cell.model.sharedModel.getSource()) }
    : null;
}

export function selectLine(editor: NonNullable<Cell['editor']>, line: number): void {
  const start = { line: line - 1, column: 0 };
  editor.focus();
  editor.setSelection({
    start,
    end: { ...start, column: editor.getLine(start.line)?.length ?? 0 }
  });
  editor.revealPosition(start);
}

export async function goTo({ app }: Host, { document, cell, index, line }: Located): Promise<void> {
  const notebook = document.notebook!;
  app.shell.activateById(document.widget.id);
  notebook.deselectAll();
  notebook.activeCellIndex = index;
  await notebook.scrollToItem(index, 'smart', 0, 'start').catch(() => undefined);
  await cell.ready;
  if (line !== null && cell.editor) {
    cell.inputHidden = false;
    notebook.mode = 'edit';
    selectLine(cell.editor, line);
  }
}
