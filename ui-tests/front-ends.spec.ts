import { ASSERT_HEADLINE, RAISE_ASSERT } from './support/cells.js';
import { expect, OWN_PAGE, test } from './support/fixtures.js';
import { Lab, RESTART } from './support/lab.js';

test('Notebook 7', OWN_PAGE, async ({ lab }) => {
  await lab.visit(lab.write([RAISE_ASSERT]), 'notebooks');
  await lab.expectMainJob();
  await expect(lab.badge).toHaveText('on');
  await lab.replay();
  await lab.expectText('It failed at the same line.');
  // Opening a panel that is open must not toggle it shut.
  await lab.openPanel();
  await lab.button('Diagnose text…').click();
  await expect(lab.panel.getByRole('textbox')).toBeVisible();
});

for (const [name, route] of [
  ['JupyterLab', undefined],
  ['Notebook 7', 'notebooks']
]) {
  test(
    `${name} shows the longest badge at 1024 px, between both sidebars`,
    OWN_PAGE,
    async ({ lab, page }) => {
      await page.setViewportSize({ width: 1024, height: 768 });
      await lab.visit(lab.write(['pass']), route);
      await lab.command(route ? 'application:toggle-panel' : 'filebrowser:activate', {
        side: 'left',
        id: 'table-of-contents'
      });
      await lab.turnOn();
      await lab.button('Turn off debug mode').click();
      await lab.answer('At next restart');
      await expect(lab.badge).toHaveText('on until restart');
      await expect(page.locator('#jp-left-stack')).toBeVisible();
      const toolbar = page.locator('.jp-NotebookPanel-toolbar');
      // The toolbar has fitted its items once nothing sticks out of it.
      await expect(toolbar.locator('.jp-Toolbar-responsive-opener')).toBeInViewport({ ratio: 1 });
      await expect(lab.badge).toBeInViewport({ ratio: 1 });
    }
  );
}

test('a console', async ({ lab, page }) => {
  await lab.open(['']);
  await lab.command('console:create', { kernelPreference: { name: 'python3' } });
  await page.waitForFunction(() => jupyterapp.shell.currentWidget.hasClass('jp-ConsolePanel'));
  await page.evaluate(() => jupyterapp.shell.currentWidget.sessionContext.ready);
  await lab.pid();
  await page.locator('.jp-CodeConsole-promptCell .cm-content').fill(RAISE_ASSERT);
  await lab.command('console:run-forced');
  await expect(lab.heading(ASSERT_HEADLINE)).toBeVisible();
  await lab.replay();
  await lab.expectText('It failed at the same line.');
  expect(await lab.launchValue()).toBe("'1'");
});

test('two tabs on one kernel agree, and an incident survives a reload', async ({ lab, page }) => {
  await lab.open([RAISE_ASSERT]);
  const other = new Lab(await page.context().newPage(), lab.server);
  await other.visit(lab.file);
  await lab.runAll();
  await expect(other.heading(ASSERT_HEADLINE)).toBeVisible();
  await lab.reload();
  await lab.openPanel();
  await lab.expectText(ASSERT_HEADLINE, 'CUDA is unusable');
  await lab.expectBlocking('off');
  await lab.button(RESTART).click();
  await lab.expectBlocking('on');
  // A tab learns of a restart with the next message of the new process.
  await other.pid();
  await expect(other.badge).toHaveText('on');
  await other.expectText('The kernel has restarted since.');
  await other.expectBlocking('on');
  // After a reload, a mode that is on is read back with no click.
  other.requests.length = 0;
  await other.reload();
  await expect.poll(() => other.requests.some(({ silent }) => silent)).toBe(true);
  await other.page.close();
});
