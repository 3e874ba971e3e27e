import type { Cell, ICodeCellModel } from '@jupyterlab/cells';
import { ReactWidget } from '@jupyterlab/ui-components';
import { Signal } from '@lumino/signaling';
import type { PanelLayout, Widget } from '@lumino/widgets';
import React from 'react';
import '../../../style/views.css';
import { sameCell } from '../../model/history.js';
import type { DocumentService } from '../../service/documentService.js';
import type { Host } from '../../steps/host.js';
import { leavesNoNode } from '../common/leavesNoNode.js';
import { Scope } from '../common/scope.js';
import { CellBar } from './cellBar.js';

/** Keeps a bar under each output that shows the incident. Bars are widgets, so none is saved. */
export class CellBars {
  private readonly _bars = new Map<Cell, Widget>();

  constructor(
    private readonly _host: Host,
    private readonly _document: DocumentService
  ) {
    if (_document.widget.isDisposed) {
      return;
    }
    _document.changed.connect(this._sync, this);
    _document.notebook?.modelContentChanged.connect(this._sync, this);
    // A cell that is moved, or read from disk again, is a new widget.
    _document.notebook?.model?.cells.changed.connect(this._sync, this);
    _document.widget.disposed.connect(() => Signal.clearData(this));
    this._sync();
  }

  private _failingCells(): Cell[] {
    const { kernel, notebook, sessionId } = this._document;
    const { incident, history = [] } = kernel?.investigation ?? {};
    const failed = history.filter(
      run => run.id === incident?.execution.id || run.id === incident?.lastEcho?.execution
    );
    const shown = failed.filter(
      run =>
        run.session === sessionId &&
        !run.detached &&
        history.findLast(other => sameCell(other, run)) === run
    );
    return shown.flatMap(({ cellId, recovered }) => {
      const cell = notebook?.widgets.find(
        ({ model }) => model.id === cellId && model.type === 'code'
      );
      // Clearing an error's output clears its bar. A death and an unwatched failure never had one.
      const hasOutput = cell && (cell.model as ICodeCellModel).outputs.length > 0;
      return cell && (hasOutput || recovered || incident?.death) ? [cell] : [];
    });
  }

  private _sync(): void {
    const cells = this._failingCells();
    for (const [cell, bar] of this._bars) {
      if (!cells.includes(cell)) {
        bar.dispose();
        this._bars.delete(cell);
      }
    }
    for (const cell of cells.filter(other => !this._bars.has(other))) {
      const bar = ReactWidget.create(
        <Scope host={this._host} document={this._document}>
          <CellBar />
        </Scope>
      );
      this._bars.set(cell, leavesNoNode(bar));
      // An off-screen cell builds its input and output late, and the bar belongs below them.
      void cell.ready.then(
        () => bar.isDisposed || cell.isDisposed || (cell.layout as PanelLayout).addWidget(bar)
      );
    }
  }
}
