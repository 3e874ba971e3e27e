import type { ICommandPalette } from '@jupyterlab/apputils';
import { areGuardsOn, debugMode } from '../model/inForce.js';
import type { Host } from '../steps/host.js';
import type { Step } from '../steps/step.js';
import { Command } from './commandIds.js';

const restarts = () => import('../steps/restarts.js');
const guardSwitch = () => import('../steps/guardSwitch.js');
const replays = () => import('../steps/replays.js');

export function addCommands(host: Host, palette: ICommandPalette | null): void {
  const { app, registry, trans } = host;
  const describedBy = { args: { type: 'object', properties: {} } } as const;
  const canRestart = () =>
    Boolean(registry.current?.kernel && !registry.current.kernel.status.progress);
  const onCurrent = (load: () => Promise<Step>) => async () => {
    const document = registry.current;
    if (document) {
      await (await load()).run?.(host, document);
    }
  };

  app.commands.addCommand(Command.open, {
    label: trans.__('Debug CUDA'),
    caption: trans.__('Open the CUDA Triage panel'),
    describedBy,
    execute: () => host.showPanel({ focus: true })
  });
  app.commands.addCommand(Command.restartBlocking, {
    label: trans.__('Restart with CUDA_LAUNCH_BLOCKING=1'),
    caption: trans.__('Restarts the kernel.'),
    describedBy,
    isEnabled: canRestart,
    execute: onCurrent(async () => (await restarts()).restartBlocking)
  });
  app.commands.addCommand(Command.findCause, {
    label: trans.__('Find the cause of the CUDA error'),
    describedBy,
    isEnabled: canRestart,
    execute: onCurrent(async () => (await import('../steps/findCause.js')).findCause)
  });
  const canReplay = () => canRestart() && Boolean(registry.current?.incident);
  app.commands.addCommand(Command.findLine, {
    label: trans.__('Find the real line of the CUDA error…'),
    describedBy,
    isEnabled: canReplay,
    execute: onCurrent(async () => (await replays()).findLine)
  });
  app.commands.addCommand(Command.replayOnCpu, {
    label: trans.__('Replay the CUDA error on the CPU…'),
    describedBy,
    isEnabled: canReplay,
    execute: onCurrent(async () => (await replays()).replayOnCpu)
  });
  app.commands.addCommand(Command.turnOff, {
    label: trans.__('Turn off CUDA debug mode'),
    describedBy,
    isEnabled: () => canRestart() && debugMode(registry.current!.kernel!) !== 'off',
    execute: onCurrent(async () => (await restarts()).turnOff)
  });
  const kernel = () => registry.current!.kernel!;
  app.commands.addCommand(Command.turnOnGuards, {
    label: trans.__('Turn on guards'),
    caption: trans.__('Stop a bad label or index before it breaks CUDA'),
    describedBy,
    isEnabled: () => canRestart() && !(kernel().status.guardsLast && areGuardsOn(kernel())),
    execute: onCurrent(async () => (await guardSwitch()).guardsOn)
  });
  app.commands.addCommand(Command.turnOffGuards, {
    label: trans.__('Turn off guards'),
    describedBy,
    isEnabled: () => canRestart() && (Boolean(kernel().status.guardsLast) || areGuardsOn(kernel())),
    execute: onCurrent(async () => (await guardSwitch()).guardsOff)
  });
  const tools = [
    [Command.checkSetup, 'setup', trans.__('Check my CUDA set-up')],
    [Command.showGpus, 'gpus', trans.__('Show GPU memory and processes')],
    [Command.restartWithVariables, 'variables', trans.__('Restart with CUDA variables…')],
    [Command.report, 'report', trans.__('Copy a report of the CUDA error…')]
  ] as const;
  for (const [id, view, label] of tools) {
    const execute = () => host.showPanel({ focus: true, view });
    app.commands.addCommand(id, { label, describedBy, isEnabled: canRestart, execute });
  }
  app.commands.addCommand(Command.diagnoseText, {
    label: trans.__('Diagnose CUDA error text…'),
    describedBy,
    execute: () => host.showPanel({ focus: true, view: 'text' })
  });

  for (const command of Object.values(Command)) {
    palette?.addItem({ command, category: trans.__('CUDA Triage') });
  }
}
