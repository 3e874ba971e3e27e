// What happens when something goes away in the middle of our work.
import fs from 'node:fs';
import path from 'node:path';
import type { WebSocketRoute } from '@playwright/test';
import { RAISE_ASSERT, waitsFor, whenBlocking } from './support/cells.js';
import { expect, OWN_PAGE, test } from './support/fixtures.js';
import { RESTART, type Lab } from './support/lab.js';

const STOPPED = /CUDA Triage.* was closed, or lost its kernel/;

async function hangInReplay(lab: Lab, release = 'never'): Promise<void> {
  await lab.open([whenBlocking(waitsFor(release)), 'later = 1', RAISE_ASSERT]);
  await lab.runAll();
  await lab.replayEverything();
  await expect(lab.cell(0).locator('.jp-OutputArea')).toContainText('waiting');
}

/** Puts a cable between the page and its kernels that a test can make deaf, or cut. */
async function cable({ page }: Lab) {
  const sockets: WebSocketRoute[] = [];
  const state = { deaf: false, cut: false, dropped: '' };
  await page.routeWebSocket(/\/channels/, socket => {
    if (state.cut) {
      return socket.close({ code: 3000 });
    }
    const server = socket.connectToServer();
    server.onMessage(message => (state.deaf ? (state.dropped += message) : socket.send(message)));
    sockets.push(socket);
  });
  const unplug = () => Promise.all(sockets.splice(0).map(socket => socket.close({ code: 3000 })));
  return { state, unplug };
}

test(
  'a replay whose reply is lost with the connection is finished by the kernel',
  OWN_PAGE,
  async ({ lab }) => {
    const { state, unplug } = await cable(lab);
    await hangInReplay(lab, 'reply-lost');
    state.deaf = true;
    lab.server.write('contents/reply-lost', '');
    await expect
      .poll(() => state.dropped)
      .toMatch(/execute_reply[^]*"idle"|"idle"[^]*execute_reply/);
    await unplug();
    state.deaf = false;
    await lab.expectText('It failed at the same line.');
    expect(await lab.evaluate('len(In), later')).toBe('(4, 1)');
  }
);

test(
  'a replay rides out a short break, and Stop works in a long one',
  OWN_PAGE,
  async ({ lab, page }) => {
    const { state, unplug } = await cable(lab);
    await hangInReplay(lab, 'short-break');
    await unplug();
    await lab.ready(lab.file, null);
    lab.server.write('contents/short-break', '');
    await lab.expectText('It failed at the same line.');

    fs.rmSync(path.join(lab.server.contents, 'short-break'));
    await lab.command('cuda-triage:find-line');
    await lab.planEverything();
    await lab.button('Restart and replay').click();
    await expect(lab.heading('Replaying step 1 of 3')).toBeVisible();
    await lab.ready(lab.file, 'busy');
    state.cut = true;
    await unplug();
    await lab.button('Stop').click();
    // The kernel has not heard it, so no verdict is claimed.
    await lab.expectText(/may still be running|A replay was under way/);
    state.cut = false;
    await page.evaluate(() =>
      jupyterapp.shell.currentWidget.sessionContext.session!.kernel!.reconnect()
    );
    await lab.button('Stop').click();
    await lab.expectText('stopped at step 1 of 3');
  }
);

test('a closed notebook, then a changed kernel', async ({ lab, page }) => {
  await hangInReplay(lab);
  await lab.edit(1, 'later = "edited meanwhile"');
  await lab.command('docmanager:save');
  await lab.command('application:close');
  await expect(page.getByText(STOPPED)).toBeVisible();
  await lab.command('docmanager:open', { path: lab.file });
  await lab.ready(lab.file, null);
  await lab.command('notebook:interrupt-kernel');
  await lab.expectText('The replay was stopped at step 1 of 3');
  await expect(lab.badge).toHaveText('on');
  expect((await lab.cells())[1]!.source).toBe('later = "edited meanwhile"');

  await lab.replayEverything();
  await expect(lab.heading('Replaying step 1 of 3')).toBeVisible();
  await page.evaluate(async () => {
    await jupyterapp.shell.currentWidget.sessionContext.changeKernel({ name: 'python3' });
  });
  await expect(lab.badge).toHaveText('');
  await expect(lab.button('Stop')).toBeHidden();
  expect(await lab.launchValue()).toBe("'unset'");
  expect(await lab.evaluate('"later" in globals()')).toBe('False');
});

test('a reload in the middle of a restart shows the mode that results', async ({ lab }) => {
  const gate = path.join(lab.server.folder, 'gate');
  const wrapper = `if [ -n "$CUDA_LAUNCH_BLOCKING" ]; then touch ${gate}; while [ -e ${gate} ]; do sleep 0.05; done; fi`;
  await lab.open([RAISE_ASSERT], lab.server.addKernelspec({ wrapper }));
  await lab.runAll();
  await lab.expectBlocking('off');
  await lab.button(RESTART).click();
  await expect.poll(() => fs.existsSync(gate)).toBe(true);
  await lab.page.reload();
  fs.rmSync(gate);
  await lab.ready();
  await expect(lab.badge).toHaveText('on');
  await lab.openPanel();
  await lab.expectBlocking('on');
});

test('a server restart in the middle of a replay', OWN_PAGE, async ({ lab, useServer }) => {
  const server = await useServer({});
  await hangInReplay(lab);
  await lab.edit(1, 'later = "not saved yet"');
  await server.stop();
  await server.start();
  await lab.expectText('That kernel has shut down since.', 'Start a kernel to use debug mode.');
  await expect(lab.badge).toHaveText('');
  expect((await lab.cells())[1]!.source).toBe('later = "not saved yet"');
});

test('a probe that a restart cuts off ends in "unknown"', async ({ lab, page }) => {
  await lab.open([waitsFor('never')]);
  await lab.startCommand('notebook:run-cell');
  await expect(lab.cell(0).locator('.jp-OutputArea')).toContainText('waiting');
  await lab.command('cuda-triage:check-setup');
  await lab.expectText('once the kernel is free');
  await expect.poll(() => lab.requests.filter(({ silent }) => silent).length).toBeGreaterThan(0);
  await page.evaluate(() => jupyterapp.shell.currentWidget.sessionContext.restartKernel());
  await lab.expectText('Unknown: The kernel restarted before it answered.');
});

test('Stop while the kernel is still restarting runs no cell', async ({ lab }) => {
  const gate = path.join(lab.server.folder, 'stop-gate');
  const wrapper = `if [ -n "$CUDA_LAUNCH_BLOCKING" ]; then touch ${gate}; while [ -e ${gate} ]; do sleep 0.05; done; fi`;
  await lab.open(['ran = 1', RAISE_ASSERT], lab.server.addKernelspec({ wrapper }));
  await lab.runAll();
  await lab.replayEverything();
  await expect.poll(() => fs.existsSync(gate)).toBe(true);
  await lab.button('Stop').click();
  await lab.expectText('No cell will run.');
  fs.rmSync(gate);
  await lab.expectBlocking('on');
  expect(await lab.evaluate('len(In), ran')).toBe('(1, 1)');
});
