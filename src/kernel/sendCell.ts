// Runs a cell of a replay, without costing the notebook an output.
import { InputDialog, type ISessionContext } from '@jupyterlab/apputils';
import type { CodeCell } from '@jupyterlab/cells';
import { NotebookActions, type Notebook } from '@jupyterlab/notebook';
import { KernelMessage, type Kernel } from '@jupyterlab/services';
import type { TranslationBundle } from '@jupyterlab/translation';
import type { Cell } from '../model/investigation.js';
import { STANDS_FOR } from './executionWatcher.js';
import { ReplayOutput } from './replayOutput.js';

/** Runs source that no cell holds any more, and shows its output nowhere. */
async function runDetached(
  connection: Kernel.IKernelConnection,
  code: string,
  cell: Cell
): Promise<void> {
  const future = connection.requestExecute({ code, allow_stdin: true }, true, {
    [STANDS_FOR]: { ...cell, detached: true }
  });
  future.onStdin = async message => {
    if (KernelMessage.isInputRequestMsg(message)) {
      const ask = message.content.password ? InputDialog.getPassword : InputDialog.getText;
      const { value } = await ask({ title: message.content.prompt || code.split('\n')[0]! });
      connection.sendInputReply({ status: 'ok', value: value ?? '' }, message.header);
    }
  };
  await future.done;
}

/** An error and the lines before it on stderr are what a replay is there to replace. */
function hasResults({ model }: CodeCell): boolean {
  const outputs = model.outputs.toJSON();
  const failed = outputs.some(output => output.output_type === 'error');
  return outputs.some(
    output => !failed || (output.output_type !== 'error' && output.name !== 'stderr')
  );
}

export async function sendCell(
  { session, cellId, source, code = source }: Cell & { code?: string },
  context: ISessionContext,
  notebook: Notebook | null,
  trans: TranslationBundle
): Promise<void> {
  const cell = { session, cellId, source };
  const widget = notebook?.widgets.find(
    ({ model }) => model.id === cellId && model.type === 'code'
  );
  if (notebook) {
    ReplayOutput.removeFrom(notebook);
  }
  if (session !== context.session!.id || widget?.model.sharedModel.getSource() !== source) {
    await runDetached(context.session!.kernel!, code, cell);
  } else if (code !== source || hasResults(widget as CodeCell)) {
    const output = ReplayOutput.under(widget as CodeCell, notebook!, trans);
    await output.execute(code, context, { cellId, [STANDS_FOR]: cell });
  } else {
    await NotebookActions.runCells(notebook!, [widget], context);
  }
}
