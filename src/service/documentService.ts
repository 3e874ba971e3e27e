import type { ISessionContext } from '@jupyterlab/apputils';
import type { Notebook, NotebookPanel } from '@jupyterlab/notebook';
import type { Kernel } from '@jupyterlab/services';
import type { TranslationBundle } from '@jupyterlab/translation';
import { Signal, type ISignal } from '@lumino/signaling';
import type { Widget } from '@lumino/widgets';
import type { ISessionLink } from '../kernel/ports.js';
import { SessionLink } from '../kernel/sessionLink.js';
import type { Cell, Incident } from '../model/investigation.js';
import type { KernelService } from './kernelService.js';

/** The first minor version of the notebook format that saves cell ids. */
const WITH_CELL_IDS = 5;

/** A kernel's service, held for one connection. */
export interface Attachment {
  kernel: KernelService;
  /** The session's restart has ended, whether or not it worked. */
  afterRestart(): void;
  release(): void;
}

/** A notebook or a console, and the service of whichever kernel it has now. */
export class DocumentService {
  readonly session: ISessionLink;
  /** The outputs, by `outputKeys`, whose errors have ended, whichever kernel it has. */
  dismissed: string[] = [];
  private readonly _changed = new Signal<this, void>(this);
  private _connection: Kernel.IKernelConnection | null = null;
  private _attachment: Attachment | null = null;
  private _leaving = new AbortController();
  private _saved: Incident | null = null;

  constructor(
    readonly widget: Widget,
    readonly sessionContext: ISessionContext,
    readonly notebook: Notebook | null,
    trans: TranslationBundle,
    private readonly _attach: (
      connection: Kernel.IKernelConnection,
      document: DocumentService
    ) => Attachment
  ) {
    this.session = new SessionLink(sessionContext, notebook, trans);
    // Waiting for the session to be ready would miss the error of a cell that outlives a reload.
    sessionContext.kernelChanged.connect(this._onKernel, this);
    sessionContext.statusChanged.connect(this._notify, this);
    sessionContext.propertyChanged.connect(this._notify, this);
    const { context } = widget as { context?: NotebookPanel['context'] };
    context?.saveState.connect((_, state) => state === 'started' && this._noteLayout(), this);
    // Reload from Disk replaces all cells at once.
    notebook?.model?.cells.changed.connect(
      ({ length }, { newValues }) => length && newValues.length === length && this._noteLayout(),
      this
    );
    this._onKernel();
  }

  get changed(): ISignal<this, void> {
    return this._changed;
  }

  get kernel(): KernelService | null {
    return this._attachment?.kernel ?? null;
  }

  /** Aborted when this document closes, or changes the kernel that it has now. */
  get leftKernel(): AbortSignal {
    return this._leaving.signal;
  }

  get sessionId(): string | null {
    return this.sessionContext.session?.id ?? null;
  }

  get codeCells(): Cell[] {
    const models = [...(this.notebook?.model?.cells ?? [])].filter(({ type }) => type === 'code');
    return models.map(model => ({
      session: this.sessionId,
      cellId: model.id,
      source: model.sharedModel.getSource()
    }));
  }

  /** What the saved outputs showed when the user last asked, or an earlier kernel's incident. */
  get saved(): Incident | null {
    return this._saved;
  }

  set saved(incident: Incident | null) {
    this._saved = incident;
    this._notify();
  }

  get incident(): Incident | null {
    return this.kernel?.investigation.incident ?? this._saved;
  }

  dispose(): void {
    this._use(null);
    Signal.clearData(this);
  }

  private _onKernel(): void {
    this._use(this.sessionContext.session?.kernel ?? null);
    this._notify();
  }

  private _use(connection: Kernel.IKernelConnection | null): void {
    if (connection === this._connection) {
      this._attachment?.afterRestart();
      return;
    }
    this._saved = this.incident;
    this.dismissed = [...this.dismissed, ...(this.kernel?.investigation.closure?.outputs ?? [])];
    this._leaving.abort();
    this._leaving = new AbortController();
    this.kernel?.changed.disconnect(this._onState, this);
    this._attachment?.release();
    this._connection = connection;
    this._attachment = connection && this._attach(connection, this);
    this.kernel?.changed.connect(this._onState, this);
    this._noteLayout();
  }

  private _noteLayout(): void {
    if ((this.notebook?.model?.nbformatMinor ?? WITH_CELL_IDS) < WITH_CELL_IDS) {
      const { sessionId: session, codeCells: cells } = this;
      this.kernel?.dispatch({ type: 'notebook-stored', session, cells });
    }
  }

  /** A saved incident ends when another takes its place, or when its cell runs well or is deleted. */
  private _onState({ investigation }: KernelService): void {
    const cellId = this._saved?.execution.cellId;
    if (this._saved) {
      const latest = investigation.history.findLast(run => run.cellId === cellId);
      const deleted = cellId && !this.codeCells.some(cell => cell.cellId === cellId);
      if (
        investigation.incident ||
        deleted ||
        (cellId && latest?.outcome === 'ok' && !latest.unsure)
      ) {
        this._saved = null;
      }
    }
    this._notify();
  }

  private _notify(): void {
    this._changed.emit();
  }
}
