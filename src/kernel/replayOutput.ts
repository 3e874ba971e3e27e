import type { ISessionContext } from '@jupyterlab/apputils';
import type { CodeCell } from '@jupyterlab/cells';
import type { Notebook } from '@jupyterlab/notebook';
import { OutputArea, OutputAreaModel } from '@jupyterlab/outputarea';
import type { TranslationBundle } from '@jupyterlab/translation';
import type { JSONObject } from '@lumino/coreutils';
import { Panel, Widget, type PanelLayout } from '@lumino/widgets';

const shown = new WeakMap<Notebook, ReplayOutput>();

/** What a replayed cell prints, under the cell's own output. It is a widget, and is never saved. */
export class ReplayOutput extends Panel {
  private readonly _area: OutputArea;

  static removeFrom(notebook: Notebook): void {
    shown.get(notebook)?.dispose();
  }

  /** A notebook has one at a time, which its cell owns. */
  static under(cell: CodeCell, notebook: Notebook, trans: TranslationBundle): ReplayOutput {
    return new ReplayOutput(notebook, cell, trans);
  }

  private constructor(
    notebook: Notebook,
    private readonly _cell: CodeCell,
    trans: TranslationBundle
  ) {
    super();
    const caption = new Widget();
    caption.addClass('jp-CudaTriageReplayOutput-caption');
    caption.node.textContent = trans.__(
      'Output of the replay, which is not saved. The output above is from the earlier run.'
    );
    this._area = new OutputArea({
      model: new OutputAreaModel({ trusted: true }),
      rendermime: notebook.rendermime,
      contentFactory: _cell.contentFactory,
      maxNumberOutputs: notebook.notebookConfig.maxNumberOutputs
    });
    this.addClass('jp-CudaTriageReplayOutput');
    this.addWidget(caption);
    this.addWidget(this._area);
    shown.set(notebook, this);
    // An off-screen cell builds its input and output late, and this belongs below them.
    void _cell.ready.then(
      () => this.isDisposed || _cell.isDisposed || (_cell.layout as PanelLayout).addWidget(this)
    );
  }

  /** It stays only if the cell did not end well, until that cell is run or cleared. */
  async execute(code: string, context: ISessionContext, metadata: JSONObject): Promise<void> {
    const reply = await OutputArea.execute(code, this._area, context, metadata).catch(() => null);
    const failed = this._area.model.toJSON().some(output => output.output_type === 'error');
    if (reply?.content.status === 'ok' && !failed) {
      this.dispose();
    } else if (!this._cell.isDisposed) {
      this._cell.model.outputs.changed.connect(this.dispose, this);
    }
  }
}
