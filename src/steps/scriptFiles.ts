// Leads from a line of one of the user's own files to JupyterLab's editor.
import type { Cell } from '@jupyterlab/cells';
import { PageConfig } from '@jupyterlab/coreutils';
import type { Frame } from '../diagnosis/rule.js';
import { liveIncident } from '../model/investigation.js';
import { foldersEntered, isPlainPath, pathFromRoot } from '../model/serverPath.js';
import type { DocumentService } from '../service/documentService.js';
import { ask } from '../service/questions.js';
import type { Host } from './host.js';
import { selectLine } from './places.js';

interface OpenedFile {
  context?: { ready: Promise<void> };
  revealed?: Promise<void>;
  content?: Partial<Pick<Cell, 'editor'>>;
}

/** Only the kernel can follow `~`, links and relative paths. It is asked only after its failure. */
async function askKernel(
  { kernel }: DocumentService,
  { file, line, source }: Pick<Frame, 'file' | 'line' | 'source'>,
  root: string
): Promise<string | null> {
  const incident = kernel && liveIncident(kernel.investigation);
  if (!incident) {
    return null;
  }
  const folders = foldersEntered(incident.execution.source);
  return ask(kernel, 'children_paths.locate', { file: file!, line, source, folders, root });
}

/** The server's path of a frame's file. Null unless that is a file under the server's root. */
export async function findFile(
  { app }: Host,
  document: DocumentService,
  frame: Pick<Frame, 'file' | 'line' | 'source'>
): Promise<string | null> {
  const root = PageConfig.getOption('serverRoot');
  if (!root || !frame.file) {
    return null;
  }
  try {
    const path = pathFromRoot(frame.file, root) ?? (await askKernel(document, frame, root));
    if (!path || !isPlainPath(path)) {
      return null;
    }
    const { type } = await app.serviceManager.contents.get(path, { content: false });
    return type === 'directory' ? null : path;
  } catch {
    // The file has gone, or is on another machine than the server.
    return null;
  }
}

export async function openFile({ app }: Host, path: string, line: number): Promise<void> {
  // Notebook 7 opens the file in another page, and gives no editor.
  const opened = (await app.commands.execute('docmanager:open', { path, factory: 'Editor' })) as
    OpenedFile | undefined;
  await Promise.all([opened?.context?.ready, opened?.revealed]);
  const editor = opened?.content?.editor;
  if (editor) {
    selectLine(editor, Math.min(line, editor.lineCount));
  }
}
