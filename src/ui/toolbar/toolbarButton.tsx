import { ReactWidget, ToolbarButtonComponent } from '@jupyterlab/ui-components';
import type { Widget } from '@lumino/widgets';
import React from 'react';
import { wasCleared } from '../../model/blocking.js';
import { debugMode, isArmed } from '../../model/inForce.js';
import type { DocumentService } from '../../service/documentService.js';
import type { Host } from '../../steps/host.js';
import { Command } from '../commandIds.js';
import { triageIcon } from '../common/icon.js';
import { leavesNoNode } from '../common/leavesNoNode.js';

function badgeText({ trans }: Host, { kernel }: DocumentService): string {
  const texts = {
    off: '',
    on: trans.__('on'),
    starting: trans.__('on at restart'),
    ending: trans.__('on until restart')
  };
  if (!kernel) {
    return '';
  }
  if (isArmed(kernel, 'cpu_run')) {
    return trans.__('on the CPU');
  }
  const [mode, { blocking }] = [debugMode(kernel), kernel.status];
  if (mode === 'on' || mode === 'ending') {
    if (wasCleared(blocking) || blocking === 'overridden') {
      return trans.__('overridden');
    }
    if (blocking === 'assigned-late') {
      return trans.__('too late');
    }
  }
  return texts[mode];
}

class ToolbarButton extends ReactWidget {
  private _badge = '';

  constructor(
    private readonly _host: Host,
    private readonly _document: DocumentService
  ) {
    super();
    this.addClass('jp-CudaTriageButton');
    _document.changed.connect(this._onChange, this);
    this._onChange();
  }

  render(): React.JSX.Element {
    const { app, registry, trans } = this._host;
    const label = trans.__('Debug CUDA');
    const open = () => {
      registry.noteFocus(this._document.widget);
      void app.commands.execute(Command.open);
    };
    return (
      <>
        <ToolbarButtonComponent icon={triageIcon} label={label} tooltip={label} onClick={open} />
        <span
          className="jp-CudaTriageButton-badge"
          role="status"
          aria-label={trans.__('CUDA debug mode')}
        >
          {this._badge}
        </span>
      </>
    );
  }

  private _onChange(): void {
    // The document changes with every cell that runs, so render only if the badge has changed.
    const badge = badgeText(this._host, this._document);
    if (badge !== this._badge) {
      this._badge = badge;
      this.update();
    }
  }
}

export function createToolbarButton(host: Host, document: DocumentService): Widget {
  return leavesNoNode(new ToolbarButton(host, document));
}
