import { test as base, expect, type BrowserContext } from '@playwright/test';
import { Lab } from './lab.js';
import { Server, type ServerOptions } from './server.js';
import { OWN_PAGE, SharedPage } from './sharedPage.js';

interface Fixtures {
  lab: Lab;
  /** Starts a server for this test alone, and points `lab` at it. */
  useServer: (options: ServerOptions) => Promise<Server>;
}

interface WorkerFixtures {
  server: Server;
  warmContext: BrowserContext;
  sharedPage: SharedPage;
}

export const test = base.extend<Fixtures, WorkerFixtures>({
  // A profile on disk keeps JupyterLab's compiled scripts from one test to the next.
  warmContext: [
    async ({ playwright, launchOptions }, use, { project }) => {
      const { viewport, actionTimeout = 0 } = project.use;
      const context = await playwright.chromium.launchPersistentContext('', {
        ...launchOptions,
        viewport
      });
      context.setDefaultTimeout(actionTimeout);
      await use(context);
      await context.close();
    },
    { scope: 'worker' }
  ],
  sharedPage: [
    ({ warmContext, server }, use) => use(new SharedPage(warmContext, server)),
    { scope: 'worker' }
  ],
  page: async ({ warmContext, sharedPage }, use, { project, tags }) => {
    if (project.name === 'main' && !tags.includes(OWN_PAGE.tag)) {
      await sharedPage.lend(use);
    } else {
      const page = await warmContext.newPage();
      await use(page);
      await page.close();
    }
  },
  server: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the dependencies from this pattern
    async ({}, use) => {
      const server = await new Server().start();
      await use(server);
      await server.dispose();
    },
    { scope: 'worker' }
  ],
  lab: async ({ page, server }, use) => {
    const ours: string[] = [];
    // JupyterLab never catches its own greeting, and whoever restarts the kernel gets the stack.
    const theirs = /^(Error: )?Canceled future for kernel_info_request/;
    const noteError = ({ stack = '' }: Error) =>
      stack.includes('cuda-triage') && !theirs.test(stack) && ours.push(stack);
    page.on('pageerror', noteError);
    await use(new Lab(page, server));
    await server.shutDownKernels();
    page.off('pageerror', noteError);
    expect(ours).toEqual([]);
  },
  useServer: async ({ lab }, use) => {
    const servers: Server[] = [];
    await use(async options => {
      servers.unshift(new Server(options));
      return (lab.server = await servers[0]!.start());
    });
    for (const server of servers) {
      await server.dispose();
    }
  }
});

export { expect, OWN_PAGE };
