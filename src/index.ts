import {
  ILayoutRestorer,
  type JupyterFrontEnd,
  type JupyterFrontEndPlugin
} from '@jupyterlab/application';
import { ICommandPalette, IToolbarWidgetRegistry, Notification } from '@jupyterlab/apputils';
import { IConsoleTracker, type ConsolePanel } from '@jupyterlab/console';
import { INotebookTracker, type NotebookPanel } from '@jupyterlab/notebook';
import { ISettingRegistry } from '@jupyterlab/settingregistry';
import { ITranslator, nullTranslator } from '@jupyterlab/translation';
// eslint-disable-next-line jupyter/prefer-lazy-imports -- the menu needs the commands' labels
import { addCommands } from './ui/commands.js';
import type { Host } from './steps/host.js';
// eslint-disable-next-line jupyter/prefer-lazy-imports -- it must see a kernel's first message
import { Registry } from './service/registry.js';
// eslint-disable-next-line jupyter/prefer-lazy-imports -- it must see a kernel's first failure
import { Alerts } from './ui/alerts.js';
import { SidePanel } from './ui/panel/sidePanel.js';
// eslint-disable-next-line jupyter/prefer-lazy-imports -- a toolbar's factory cannot wait
import { createToolbarButton } from './ui/toolbar/toolbarButton.js';

const PLUGIN_ID = 'jupyterlab-cuda-triage:plugin';
/** JupyterLab's start waits no longer than this for us. */
const START_DEADLINE_MS = 5000;

async function activate(
  app: JupyterFrontEnd,
  notebooks: INotebookTracker,
  consoles: IConsoleTracker | null,
  toolbars: IToolbarWidgetRegistry | null,
  settings: ISettingRegistry | null,
  palette: ICommandPalette | null,
  restorer: ILayoutRestorer | null,
  translator: ITranslator | null
): Promise<void> {
  const trans = (translator ?? nullTranslator).load('jupyterlab_cuda_triage');
  const registry = new Registry(app.serviceManager.kernels, trans);
  const host: Host = {
    app,
    registry,
    trans,
    showPanel: request => panel.reveal(request),
    confirm: async question => (await import('./ui/confirm.js')).confirm(question),
    warn: text => Notification.warning(text, { autoClose: 10_000 })
  };
  const panel: SidePanel = new SidePanel(host);
  const alerts = new Alerts(host);

  const trackNotebook = (widget: NotebookPanel) =>
    registry.track(widget, widget.sessionContext, widget.content);
  const trackConsole = (widget: ConsolePanel) =>
    registry.track(widget, widget.sessionContext, null);
  notebooks.forEach(trackNotebook);
  notebooks.widgetAdded.connect((_, widget) => trackNotebook(widget));
  consoles?.forEach(trackConsole);
  consoles?.widgetAdded.connect((_, widget) => trackConsole(widget));
  const followFocus = () => registry.noteFocus(app.shell.currentWidget);
  app.shell.currentChanged?.connect(followFocus);
  void app.restored.then(followFocus);

  app.shell.add(panel, 'right', { rank: 600, type: 'CUDA Triage' });
  restorer?.add(panel, panel.id);
  toolbars?.addFactory<NotebookPanel>('Notebook', 'cudaTriage', widget =>
    createToolbarButton(host, trackNotebook(widget))
  );
  addCommands(host, palette);

  const settingsApplied = settings?.load(PLUGIN_ID).then(loaded => {
    const apply = () => {
      alerts.openOnFailure = loaded.composite.openOnFailure !== false;
      registry.guardChoices.applySetting(loaded.composite.guardEveryKernel === true);
    };
    host.settings = loaded;
    apply();
    loaded.changed.connect(apply);
  });
  // No notebook opens before this returns, so guards can be ahead of its first cell.
  await Promise.race([
    Promise.allSettled([settingsApplied]).then(() => registry.prepareGuards()),
    new Promise(resolve => setTimeout(resolve, START_DEADLINE_MS))
  ]);
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: PLUGIN_ID,
  description: 'Explains CUDA failures, and restarts a kernel with CUDA_LAUNCH_BLOCKING=1.',
  autoStart: true,
  requires: [INotebookTracker],
  optional: [
    IConsoleTracker,
    IToolbarWidgetRegistry,
    ISettingRegistry,
    ICommandPalette,
    ILayoutRestorer,
    ITranslator
  ],
  activate
};

export default plugin;
