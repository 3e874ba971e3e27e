import { ReactWidget, ToolbarButtonComponent } from '@jupyterlab/ui-components';
import type { Widget } from '@lumino/widgets';
import React from 'react';
import { wasCleared } from '../../model/blocking.js';
import { areGuardsOn, areGuardsPending, debugMode, isArmed } from '../../model/inForce.js';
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

function guardsText({ trans }: Host, { kernel }: DocumentService): string {
  if (kernel && areGuardsOn(kernel)) {
    return trans.__('guards on');
  }
  return kernel && areGuardsPending(kernel) ? trans.__('guards pending') : '';
}

function Badge({ name, text }: { name: string; text: string }): React.JSX.Element {
  return (
    <span className="jp-CudaTriageButton-badge" role="status" aria-label={name}>
      {text}
    </span>
  );
}

class ToolbarButton extends ReactWidget {
  private _badge = '';
  private _guards = '';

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
        <span className="jp-CudaTriageButton-badges">
          <Badge name={trans.__('CUDA debug mode')} text={this._badge} />
          <Badge name={trans.__('CUDA guards')} text={this._guards} />
        </span>
      </>
    );
  }

  private _onChange(): void {
    // The document changes with every cell that runs, so render only if a badge has changed.
    const badge = badgeText(this._host, this._document);
    const guards = guardsText(this._host, this._document);
    if (badge !== this._badge || guards !== this._guards) {
      [this._badge, this._guards] = [badge, guards];
      this.toggleClass('jp-mod-guards', Boolean(guards));
      this.update();
    }
  }
}

export function createToolbarButton(host: Host, document: DocumentService): Widget {
  return leavesNoNode(new ToolbarButton(host, document));
}
