import type { Widget } from '@lumino/widgets';
import { sameCell } from '../model/history.js';
import type { Investigation } from '../model/investigation.js';
import { translated } from '../model/translated.js';
import type { DocumentService } from '../service/documentService.js';
import type { KernelService } from '../service/kernelService.js';
import type { Host } from '../steps/host.js';

const BADGE = 'jp-mod-cudaTriageFailed';

function setBadge({ title }: Widget, shown: boolean): void {
  const others = title.className.split(' ').filter(name => name && name !== BADGE);
  title.className = [...others, ...(shown ? [BADGE] : [])].join(' ');
}

/** A user who has shut the panel, and tries the same cell again, has seen what it would say. */
function isRetry(earlier: Investigation | undefined, now: Investigation): boolean {
  return (
    earlier?.process === now.process &&
    earlier.closure === now.closure &&
    sameCell(earlier.incident!.execution, now.incident!.execution) &&
    earlier.incident!.findings[0].headline === now.incident!.findings[0].headline
  );
}

/** Draws attention to a failure: the panel or a badge, a screen reader, and the cell's bar. */
export class Alerts {
  openOnFailure = true;
  /** Each kernel's investigation at its latest failure. */
  private readonly _latest = new WeakMap<KernelService, Investigation>();
  private readonly _announcer = document.createElement('div');

  constructor(private readonly _host: Host) {
    const { app, registry } = _host;
    this._announcer.className = 'jp-CudaTriage-announcer';
    this._announcer.setAttribute('aria-live', 'polite');
    document.body.append(this._announcer);
    registry.kernelAdded.connect((_, kernel) =>
      kernel.failed.connect(() => this._onFailure(kernel))
    );
    registry.documentAdded.connect((_, opened) => this._awaitIncident(opened));
    app.shell.currentChanged?.connect((_, { newValue }) => newValue && setBadge(newValue, false));
  }

  private _onFailure(kernel: KernelService): void {
    const { registry, trans } = this._host;
    const { execution, findings } = kernel.investigation.incident!;
    const sharing = registry.documents.filter(opened => opened.kernel === kernel);
    const senders = sharing.filter(opened => opened.sessionId === execution.session);
    const concerned = senders.length ? senders : sharing;
    const inFront = concerned.some(
      opened => opened === registry.current && opened.widget.isVisible
    );
    const retried = isRetry(this._latest.get(kernel), kernel.investigation);
    this._latest.set(kernel, kernel.investigation);
    if (!inFront) {
      concerned.forEach(opened => setBadge(opened.widget, true));
    } else if (this.openOnFailure && !retried && !kernel.status.progress?.restarts) {
      this._host.showPanel({ unasked: true });
    }
    const name = concerned[0]?.sessionContext.name ?? '';
    this._announcer.replaceChildren(
      trans.__('CUDA Triage, in %1: %2', name, translated(findings[0].headline, trans))
    );
  }

  /** A notebook that never fails never loads the bar's code. */
  private _awaitIncident(opened: DocumentService): void {
    const check = () => {
      if (opened.notebook && opened.kernel?.investigation.incident) {
        opened.changed.disconnect(check);
        opened.changed.connect(() => opened.incident ?? setBadge(opened.widget, false));
        void import('./bar/cellBars.js').then(({ CellBars }) => new CellBars(this._host, opened));
      }
    };
    opened.changed.connect(check);
    check();
  }
}
