import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { JupyterFrontEnd } from '@jupyterlab/application';
import type { NotebookPanel } from '@jupyterlab/notebook';
import { expect, type Locator, type Page } from '@playwright/test';
import { ASSERT_HEADLINE } from './cells.js';
import type { Server } from './server.js';
import { isReusable } from './sharedPage.js';

declare global {
  const jupyterapp: JupyterFrontEnd & { shell: { currentWidget: NotebookPanel } };
}

const PANEL_IS_OPEN = /"current": ?"cuda-triage-panel"/;

export const RESTART = 'Restart with CUDA_LAUNCH_BLOCKING=1';
/** An expression for all that a probe must leave as it is. */
export const USER_STATE =
  '(sorted(globals()), len(In), get_ipython().execution_count, id(__import__("sys").last_value), "torch" in __import__("sys").modules)';
export type Cell = string | { source: string; outputs: unknown[] };

/** Drives JupyterLab. Cell indices count from 0 here, and from 1 in the panel. */
export class Lab {
  readonly panel: Locator;
  readonly bar: Locator;
  readonly dialog: Locator;
  readonly badge: Locator;
  readonly guardsBadge: Locator;
  /** What the browser has asked kernels to execute. */
  readonly requests: { code: string; silent: boolean; call?: string }[] = [];
  file = '';

  constructor(
    readonly page: Page,
    public server: Server
  ) {
    this.panel = page.getByRole('region', { name: 'CUDA Triage' });
    this.bar = page.getByRole('group', { name: 'CUDA failure' });
    this.dialog = page.locator('.jp-Dialog');
    this.badge = page.locator('.jp-NotebookPanel').getByRole('status', { name: 'CUDA debug mode' });
    this.guardsBadge = page
      .locator('.jp-NotebookPanel')
      .getByRole('status', { name: 'CUDA guards' });
    page.on('websocket', socket =>
      socket.on('framesent', ({ payload }) => {
        const content = /\{[^{}]*"silent":[^]*/.exec(payload.toString())?.[0] ?? '';
        if (content) {
          const code = /"code":("(?:[^"\\]|\\.)*")/.exec(payload.toString())?.[1] ?? '""';
          const call = /"call\\*":\\*"(\w+\.\w+)/.exec(payload.toString())?.[1];
          const silent = content.includes('"silent":true');
          this.requests.push({ code: JSON.parse(code), silent, call });
        }
      })
    );
  }

  write(cells: Cell[], kernel = 'python3', name = `${randomUUID().slice(0, 8)}.ipynb`): string {
    const notebook = {
      cells: cells.map((cell, index) => ({
        ...{
          cell_type: 'code',
          id: `cell-${index}`,
          metadata: {},
          execution_count: null,
          outputs: []
        },
        ...(typeof cell === 'string' ? { source: cell } : cell)
      })),
      metadata: { kernelspec: { name: kernel, display_name: 'Python', language: 'python' } },
      nbformat: 4,
      nbformat_minor: 5
    };
    fs.writeFileSync(path.join(this.server.contents, name), JSON.stringify(notebook));
    return name;
  }

  /** A test's first notebook opens in the JupyterLab that the last test left, if there is one. */
  async open(cells: Cell[], kernel?: string): Promise<void> {
    const file = this.write(cells, kernel);
    if (this.file || !(await isReusable(this.page, this.server))) {
      return this.visit(file);
    }
    this.file = file;
    await this.page.evaluate(() => jupyterapp.serviceManager.kernelspecs.refreshSpecs());
    await this.openAnother(file);
    // Until this is saved, a reload would bring back the last test's notebook and panel.
    await expect(async () => {
      const layout = await this.savedLayout();
      expect(layout).toContain(file);
      expect(layout).not.toMatch(PANEL_IS_OPEN);
    }).toPass({ timeout: 45_000, intervals: [100] });
  }

  /** Always loads the page. */
  async visit(file: string, route = `lab/workspaces/${randomUUID()}/tree`): Promise<void> {
    this.file = file;
    await this.page.goto(`${this.server.url}${route}/${file}?token=${this.server.token}`);
    await this.ready();
  }

  async openAnother(file: string, kernel?: { id: string }): Promise<void> {
    await this.command('docmanager:open', { path: file, kernel });
    await this.ready(file);
  }

  /** Shuts its kernel down too, and saves nothing. */
  async closeNotebook(): Promise<void> {
    await this.page.evaluate(async () => {
      const widget = jupyterapp.shell.currentWidget;
      await widget.sessionContext.ready;
      await widget.sessionContext.shutdown();
      widget.dispose();
    });
  }

  async ready(file = this.file, status: string | null = 'idle'): Promise<void> {
    await this.page.waitForFunction(
      ([name, wanted]) => {
        const widget = typeof jupyterapp === 'undefined' ? null : jupyterapp.shell.currentWidget;
        const kernel = widget?.sessionContext?.session?.kernel;
        const connected =
          kernel?.connectionStatus === 'connected' && (!wanted || kernel.status === wanted);
        return widget?.context?.path === name && widget.context.isReady && connected;
      },
      [file, status]
    );
    await expect(this.page.locator('#jupyterlab-splash')).toHaveCount(0);
  }

  async reload(status?: string | null): Promise<void> {
    await this.page.goto(
      `${this.page.url().replace(/\/tree\/.*|\?.*/, '')}${this.page.url().includes('/lab/') ? `/tree/${this.file}` : ''}`
    );
    await this.ready(this.file, status);
  }

  /** The command would ask first if anything had changed since the save. */
  reloadFromDisk(): Promise<void> {
    return this.page.evaluate(() => jupyterapp.shell.currentWidget.context.revert());
  }

  async command(id: string, args: object = {}): Promise<void> {
    await this.page.evaluate(
      async ([name, given]) => void (await jupyterapp.commands.execute(name, given as never)),
      [id, args] as const
    );
  }

  /** For a command that waits for a dialog or for a long cell. */
  async startCommand(id: string): Promise<void> {
    await this.page.evaluate(name => void jupyterapp.commands.execute(name), id);
  }

  runAll(): Promise<void> {
    return this.command('notebook:run-all-cells');
  }

  async select(index: number): Promise<void> {
    await this.page.evaluate(at => {
      const { content } = jupyterapp.shell.currentWidget;
      content.deselectAll();
      content.activeCellIndex = at;
    }, index);
  }

  async run(...indices: number[]): Promise<void> {
    for (const index of indices) {
      await this.select(index);
      await this.command('notebook:run-cell');
    }
  }

  async edit(index: number, source: string): Promise<void> {
    await this.page.evaluate(
      ([at, text]) =>
        jupyterapp.shell.currentWidget.model!.cells.get(at).sharedModel.setSource(text),
      [index, source] as const
    );
  }

  cell(index: number): Locator {
    return this.page.locator(
      `.jp-NotebookPanel:not(.lm-mod-hidden) .jp-Cell[data-windowed-list-index="${index}"]`
    );
  }

  cells(): Promise<
    { source: string; outputs: Record<string, unknown>[]; execution_count: number | null }[]
  > {
    return this.page.evaluate(
      () => (jupyterapp.shell.currentWidget.model!.toJSON() as { cells: never[] }).cells
    );
  }

  /** The active cell's index, and the text that is selected in it. */
  selection(): Promise<[number, string]> {
    return this.page.evaluate(
      () =>
        [jupyterapp.shell.currentWidget.content.activeCellIndex, String(getSelection())] as [
          number,
          string
        ]
    );
  }

  kernelId(): Promise<string> {
    return this.page.evaluate(
      () => jupyterapp.shell.currentWidget.sessionContext.session!.kernel!.id
    );
  }

  /** The `repr` of a Python expression, evaluated in the current kernel. */
  evaluate(expression: string): Promise<string> {
    return this.page.evaluate(async value => {
      const kernel = jupyterapp.shell.currentWidget.sessionContext.session!.kernel!;
      for (;;) {
        const { content } = await kernel.requestExecute({
          code: '',
          silent: true,
          user_expressions: { value }
        }).done;
        if (content.status === 'ok') {
          const result = content.user_expressions.value as {
            data?: Record<string, string>;
            evalue: string;
          };
          return result.data?.['text/plain'] ?? `failed: ${result.evalue}`;
        }
      }
    }, expression);
  }

  /** What the kernel's process was spawned with. */
  launchValue(name = 'CUDA_LAUNCH_BLOCKING'): Promise<string> {
    return this.evaluate(
      `dict(e.split("=", 1) for e in open("/proc/self/environ").read().split("\\0") if e).get("${name}", "unset")`
    );
  }

  pid(): Promise<string> {
    return this.evaluate('__import__("os").getpid()');
  }

  button(name: string): Locator {
    return this.panel.getByRole('button', { name, exact: true });
  }

  heading(name: string | RegExp): Locator {
    return this.panel.getByRole('heading', { name });
  }

  async openPanel(): Promise<void> {
    await this.page.getByRole('button', { name: 'Debug CUDA' }).click();
    await expect(this.panel).toBeVisible();
  }

  private async savedLayout(): Promise<string> {
    const [, name] = /workspaces\/([^/?]+)/.exec(this.page.url())!;
    return (await this.server.call('GET', `lab/api/workspaces/${name}`)).text();
  }

  /** JupyterLab saves its layout a while after it changes. */
  async untilLayoutIsSaved(): Promise<void> {
    await expect.poll(() => this.savedLayout()).toMatch(PANEL_IS_OPEN);
  }

  async closePanel(): Promise<void> {
    await this.page.getByRole('tab', { name: 'CUDA Triage' }).click();
    await expect(this.panel).toBeHidden();
  }

  async answer(label: string): Promise<void> {
    await this.dialog.getByRole('button', { name: label, exact: true }).click();
  }

  async expectBlocking(state: string): Promise<void> {
    await expect(this.heading(`Blocking mode: ${state}`)).toBeVisible();
    await expect(this.panel.getByText('Restarting the kernel…')).toBeHidden();
  }

  /** A failure, one click, and a process that has the variable. It needs no PyTorch. */
  async expectMainJob(): Promise<void> {
    await this.runAll();
    await expect(this.heading(ASSERT_HEADLINE)).toBeVisible();
    await this.expectBlocking('off');
    await this.bar.waitFor();
    await this.button(RESTART).click();
    await this.expectBlocking('on');
    expect(await this.evaluate('__import__("os").environ["CUDA_LAUNCH_BLOCKING"]')).toBe("'1'");
  }

  /** The two clicks. */
  async replay(step = 'Find the real line'): Promise<void> {
    await this.button(step).click();
    await this.button('Restart and replay').click();
  }

  /** In an open plan, takes the one that runs every cell, whatever the failing one needs. */
  async planEverything(): Promise<void> {
    const order = this.panel.getByLabel('Order');
    await expect(order).toBeEnabled();
    const full = order.locator('option:not([value="needed"])').first();
    await order.selectOption(await full.getAttribute('value'));
  }

  async replayEverything(step = 'Find the real line'): Promise<void> {
    await this.button(step).click();
    await this.planEverything();
    await this.button('Restart and replay').click();
  }

  planStep(name: string): Locator {
    return this.panel.getByRole('listitem', { name, exact: true });
  }

  async expectText(...texts: (string | RegExp)[]): Promise<void> {
    for (const text of texts) {
      await expect(this.panel).toContainText(text);
    }
  }

  /** From a kernel with no failure, which is why it asks first. */
  async turnOn(badge = 'on'): Promise<void> {
    await this.openPanel();
    const before = await this.pid();
    await this.button(RESTART).click();
    await this.answer('Restart');
    // A request that is sent during the restart can lose its reply, and would then wait for good.
    await expect(this.badge).toHaveText(badge);
    await expect(this.panel.getByText('Restarting the kernel…')).toBeHidden();
    expect(await this.pid()).not.toBe(before);
  }
}
