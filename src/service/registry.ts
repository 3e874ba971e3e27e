import type { ISessionContext } from '@jupyterlab/apputils';
import type { Notebook } from '@jupyterlab/notebook';
import type { Kernel, ServerConnection } from '@jupyterlab/services';
import type { TranslationBundle } from '@jupyterlab/translation';
import { Signal, type ISignal } from '@lumino/signaling';
import type { Widget } from '@lumino/widgets';
import { KernelLink, loadAgent } from '../kernel/kernelLink.js';
import { phraseOf } from '../kernel/problems.js';
import { withPresentIds } from '../model/layout.js';
import { autosave } from './autosave.js';
import { DocumentService, type Attachment } from './documentService.js';
import { GuardChoices } from './guardChoices.js';
import { KernelService } from './kernelService.js';
import { InvestigationStore } from './store.js';
import { keepUp } from './upkeep.js';

interface Entry {
  kernel: KernelService;
  link: KernelLink;
}

/** The open documents, their kernels, and which document the user is in. */
export class Registry {
  readonly guardChoices: GuardChoices;
  private readonly _documents = new Map<Widget, DocumentService>();
  private readonly _kernels = new Map<string, Entry>();
  private readonly _store = InvestigationStore.forThisTab();
  private readonly _currentChanged = new Signal<this, void>(this);
  private readonly _kernelAdded = new Signal<this, KernelService>(this);
  private readonly _documentAdded = new Signal<this, DocumentService>(this);
  private _current: DocumentService | null = null;
  private _keepGuards?: (kernel: KernelService) => void;

  constructor(
    kernels: Kernel.IManager,
    private readonly _trans: TranslationBundle
  ) {
    this.guardChoices = new GuardChoices(kernels.serverSettings.baseUrl);
    this.guardChoices.settingChanged.connect(() => void this.prepareGuards());
    // Another tab may have turned guards on.
    window.addEventListener('storage', () => void this.prepareGuards());
    const forgetEnded = () => {
      const alive = [...[...kernels.running()].map(({ id }) => id), ...this._kernels.keys()];
      this._store.keepOnly(alive);
      this.guardChoices.keepOnly(alive);
    };
    // The manager is also ready after a failed request, when its list is empty.
    kernels.runningChanged.connect(forgetEnded);
  }

  get documents(): DocumentService[] {
    return [...this._documents.values()];
  }

  /** The notebook or console that had the focus last. */
  get current(): DocumentService | null {
    return this._current;
  }

  get currentChanged(): ISignal<this, void> {
    return this._currentChanged;
  }

  get documentAdded(): ISignal<this, DocumentService> {
    return this._documentAdded;
  }

  get kernelAdded(): ISignal<this, KernelService> {
    return this._kernelAdded;
  }

  /** Fetches the code for guards if a kernel may want them, since its first cell will not wait. */
  async prepareGuards(): Promise<void> {
    const { guardChoices } = this;
    if (this._keepGuards || !guardChoices.isInUse) {
      return;
    }
    try {
      const [{ keepGuards }] = await Promise.all([import('./lastingGuards.js'), loadAgent()]);
      this._keepGuards = kernel => keepGuards(kernel, guardChoices);
      this._kernels.forEach(({ kernel }) => keepGuards(kernel, guardChoices));
    } catch (error) {
      for (const [id, { kernel }] of this._kernels) {
        const problem = guardChoices.wants(id) ? phraseOf(error) : null;
        kernel.dispatch({ type: 'probe-ended', probe: 'guards', problem });
      }
    }
  }

  /** The widget's service, which is made on first use and ends with the widget. */
  track(
    widget: Widget,
    sessionContext: ISessionContext,
    notebook: Notebook | null
  ): DocumentService {
    const known = this._documents.get(widget);
    if (known) {
      return known;
    }
    const document = new DocumentService(
      widget,
      sessionContext,
      notebook,
      this._trans,
      (connection, owner) => this._attach(connection, owner)
    );
    this._documents.set(widget, document);
    widget.disposed.connect(() => {
      this._documents.delete(widget);
      document.dispose();
      if (this._current === document) {
        this._current = null;
        this._currentChanged.emit();
      }
    });
    this._documentAdded.emit(document);
    return document;
  }

  /** Other kinds of widget leave the current document as it is. */
  noteFocus(widget: Widget | null): void {
    const document = widget && this._documents.get(widget);
    if (document && document !== this._current) {
      this._current = document;
      this._currentChanged.emit();
    }
  }

  /** The service of a connection's kernel, which lasts until its last connection is released. */
  private _attach(connection: Kernel.IKernelConnection, document: DocumentService): Attachment {
    const { id, name, serverSettings } = connection;
    const known = this._kernels.get(id);
    const { kernel, link } = known ?? this._create(id, serverSettings, document);
    const { specs } = document.sessionContext.specsManager;
    link.connect(connection, document.sessionId ?? '', specs?.kernelspecs[name]?.language);
    if (!known) {
      keepUp(kernel);
      this._keepGuards?.(kernel);
      void this.prepareGuards();
      this._kernelAdded.emit(kernel);
    }
    const release = () => {
      link.disconnect(connection);
      if (!link.isInUse) {
        this._kernels.delete(id);
        kernel.dispose();
      }
    };
    return { kernel, release, afterRestart: () => link.afterRestart(connection) };
  }

  private _create(id: string, settings: ServerConnection.ISettings, first: DocumentService): Entry {
    const stored = withPresentIds(this._store.load(id, first.sessionContext.path), first.codeCells);
    const onKernel = () => this.documents.filter(({ kernel }) => kernel?.id === id);
    const link = new KernelLink(id, settings, stored, {
      // Two views of one notebook share a session.
      cells: () =>
        [...new Map(onKernel().map(one => [one.sessionId, one.codeCells])).values()].flat(),
      path: () => onKernel()[0]?.sessionContext.path ?? ''
    });
    const entry = { kernel: new KernelService(id, link, stored), link };
    autosave(entry.kernel, this._store);
    this._kernels.set(id, entry);
    return entry;
  }
}
