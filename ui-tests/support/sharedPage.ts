// Loading JupyterLab is most of a short test's cost, so the tests of one worker share a page.
import type { LabShell } from '@jupyterlab/application';
import type { BrowserContext, Page } from '@playwright/test';
import type { Server } from './server.js';

/**
 * For a test that is about the page's first load, or that changes its globals. It also spares the
 * shared page where a test uses another server or front end.
 */
export const OWN_PAGE = { tag: '@own-page' };

/** What these do outlasts a test, and some of it takes effect only at the next load. */
const LASTING = ['addInitScript', 'emulateMedia', 'routeWebSocket', 'setViewportSize'] as const;

const unchanged = new WeakSet<Page>();

function noteChanges(page: Page): Page {
  unchanged.add(page);
  for (const name of LASTING) {
    const method = page[name].bind(page) as (...args: unknown[]) => unknown;
    Object.assign(page, {
      [name]: (...args: unknown[]) => (unchanged.delete(page), method(...args))
    });
  }
  return page;
}

/** Whether this is the shared page, with this server's JupyterLab and nothing in the way. */
export async function isReusable(page: Page, server: Server): Promise<boolean> {
  return (
    !page.isClosed() &&
    unchanged.has(page) &&
    page.url().startsWith(`${server.url}lab/workspaces/`) &&
    !(await page.locator('.jp-Dialog').count())
  );
}

/** Leaves only the launcher, and saves nothing. */
async function closeEverything(page: Page): Promise<void> {
  await page.evaluate(async () => {
    await jupyterapp.restored;
    const shell = jupyterapp.shell as unknown as LabShell;
    [...shell.widgets('main')]
      .filter(({ id }) => !id.startsWith('launcher'))
      .forEach(widget => widget.dispose());
    // This takes the panel back to its main view.
    await jupyterapp.commands.execute('cuda-triage:open');
    shell.collapseRight();
  });
  // JupyterLab opens a launcher when the last document closes, and gives it the focus.
  await page.locator('.jp-Launcher').first().waitFor();
  await page.mouse.move(0, 0);
}

async function forgetKernels(page: Page): Promise<void> {
  await page.evaluate(async () => {
    const { kernels, sessions } = jupyterapp.serviceManager;
    await Promise.all([kernels.refreshRunning(), sessions.refreshRunning()]);
    await jupyterapp.commands.execute('apputils:dismiss-notification');
    sessionStorage.clear();
  });
}

export class SharedPage {
  private page: Page | undefined;

  constructor(
    private readonly context: BrowserContext,
    private readonly server: Server
  ) {}

  /** The next test gets the same page, emptied, unless this one has made it unfit. */
  async lend(use: (page: Page) => Promise<void>): Promise<void> {
    const page = this.page ?? noteChanges(await this.context.newPage());
    this.page = undefined;
    await use(page);
    if (!(await isReusable(page, this.server))) {
      return page.close();
    }
    await page.unrouteAll();
    await page.removeAllListeners('websocket', { behavior: 'wait' });
    await closeEverything(page);
    await forgetKernels(page);
    this.page = page;
  }
}
