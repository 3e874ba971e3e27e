import type { ICodeCellModel } from '@jupyterlab/cells';
import type { INotebookModel } from '@jupyterlab/notebook';
import { diagnoseNotebook } from '../diagnosis/notebook.js';
import { tracebackOf } from '../diagnosis/scan/outputScanner.js';
import { outputKeys } from '../model/closure.js';
import { newIncident } from '../model/incident.js';
import type { Execution, Incident } from '../model/investigation.js';

/** The `outputKeys` of each cell that shows something. */
export function shownOutputs(notebook: INotebookModel | null | undefined): string[] {
  const code = [...(notebook?.cells ?? [])].filter(
    ({ type }) => type === 'code'
  ) as ICodeCellModel[];
  return code
    .filter(({ outputs }) => outputs.length)
    .flatMap(({ id: cellId, executionCount: count, sharedModel }) =>
      outputKeys({ cellId, count, source: sharedModel.getSource() })
    );
}

/** The failure that a notebook's outputs show, from whichever kernel wrote them, unless it has ended. */
export function savedIncident(
  notebook: INotebookModel,
  session: string | null,
  ended: readonly string[]
): Incident | null {
  const cells = [...notebook.cells].map(model => {
    const code = model.type === 'code' ? (model as ICodeCellModel) : null;
    const execution: Execution = {
      id: `saved-${model.id}`,
      process: '',
      session,
      cellId: model.id,
      source: code?.sharedModel.getSource() ?? '',
      count: code?.executionCount ?? null,
      startedAt: 0,
      duration: null,
      outcome: 'failed',
      error: null,
      detached: false
    };
    return {
      execution,
      source: execution.source,
      outputs:
        code && !outputKeys(execution).some(key => ended.includes(key)) ? code.outputs.toJSON() : []
    };
  });
  const [first, ...others] = diagnoseNotebook({ cells }, 'cell');
  const cell = cells[first?.cell ?? -1];
  if (!first || !cell) {
    return null;
  }
  const traceback = cell.outputs.map(tracebackOf).find(Boolean) ?? '';
  const executions = cells.map(({ execution }) => execution);
  return newIncident({ execution: cell.execution, traceback }, [first, ...others], executions);
}
