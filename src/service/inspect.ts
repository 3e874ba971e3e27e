import { catchUp } from './catchUp.js';
import type { DocumentService } from './documentService.js';
import { readBack } from './readBack.js';
import { savedIncident, shownOutputs } from './savedIncident.js';

/** Looks for a failure in the notebook's outputs. The kernel is not asked. */
export function readSaved(document: DocumentService): void {
  const { kernel, notebook, sessionId, dismissed } = document;
  if (notebook?.model && !kernel?.investigation.incident) {
    const ended = [...dismissed, ...(kernel?.investigation.closure?.outputs ?? [])];
    document.saved = savedIncident(notebook.model, sessionId, ended);
  }
}

/** The user has asked about this document: read its saved outputs, and ask its kernel. */
export async function inspect(document: DocumentService): Promise<void> {
  const { kernel } = document;
  readSaved(document);
  if (kernel && !kernel.status.progress) {
    await Promise.all([readBack(kernel), catchUp(kernel)]);
  }
}

export function dismiss(document: DocumentService): void {
  const { kernel, incident, notebook } = document;
  const outputs = shownOutputs(notebook?.model);
  if (!kernel) {
    document.dismissed = [...document.dismissed, ...outputs];
  } else if (incident) {
    kernel.dispatch({ type: 'incident-ended', how: 'dismissed', incident, outputs });
  }
  document.saved = null;
}
