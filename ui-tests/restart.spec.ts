import { RAISE_ASSERT, waitsFor } from './support/cells.js';
import { expect, OWN_PAGE, test } from './support/fixtures.js';
import { RESTART } from './support/lab.js';
import { NO_SERVER_EXTENSION } from './support/server.js';

test('before any failure it asks, and Cancel changes nothing', async ({ lab }) => {
  await lab.open(['kept = 7']);
  await lab.runAll();
  await lab.openPanel();
  await lab.button(RESTART).click();
  await lab.answer('Cancel');
  expect(await lab.evaluate('kept')).toBe('7');
  await expect(lab.badge).toBeEmpty();
});

test('it asks when the kernel is busy or shared, and leaves no cell stuck', async ({ lab }) => {
  await lab.open([RAISE_ASSERT, waitsFor('never')]);
  const other = lab.write(['pass']);
  await lab.openAnother(other, { id: await lab.kernelId() });
  await lab.openAnother(lab.file);
  await lab.run(0);
  await lab.select(1);
  await lab.startCommand('notebook:run-cell');
  await expect(lab.cell(1).locator('.jp-OutputArea')).toContainText('waiting');
  await expect(lab.panel).not.toContainText('Later errors');
  await lab.button(RESTART).click();
  await expect(lab.dialog).toContainText('The kernel is busy');
  await expect(lab.dialog).toContainText(`shared with ${other}`);
  await lab.answer('Restart');
  await lab.expectBlocking('on');
  await expect(lab.cell(1)).not.toContainText('[*]');
  await lab.openAnother(other);
  await expect(lab.badge).toHaveText('on');
});

test('the mode survives Restart, a crash, a rename and a reload, and then goes', async ({
  lab,
  page
}) => {
  await lab.open(
    ['import os; os.abort()'],
    lab.server.addKernelspec({ env: { CUDA_LAUNCH_BLOCKING: '0' } })
  );
  await lab.turnOn();
  await lab.expectBlocking('on');

  await page.evaluate(() => jupyterapp.shell.currentWidget.sessionContext.restartKernel());
  expect(await lab.launchValue()).toBe("'1'");

  await lab.startCommand('notebook:run-cell');
  await lab.dialog.getByRole('button').click();
  await lab.ready();
  await lab.expectBlocking('on');

  lab.file = `renamed-${lab.file}`;
  await page.evaluate(name => jupyterapp.shell.currentWidget.context.rename(name), lab.file);
  await lab.command('docmanager:save');
  await page.evaluate(() => addEventListener('pagehide', () => sessionStorage.clear()));
  await lab.reload();
  await expect(lab.badge).toHaveText('on');

  await lab.openPanel();
  await lab.button('Turn off debug mode').click();
  await lab.answer('At next restart');
  await expect(lab.badge).toHaveText('on until restart');
  expect(await lab.launchValue()).toBe("'1'");
  await lab.button('Keep debug mode').click();
  await expect(lab.badge).toHaveText('on');
  await page.evaluate(() => jupyterapp.shell.currentWidget.sessionContext.restartKernel());
  expect(await lab.launchValue()).toBe("'1'");
  await lab.button('Turn off debug mode').click();
  await lab.answer('Restart now');
  await lab.expectBlocking('off');
  await expect(lab.badge).toBeEmpty();
  expect(await lab.launchValue()).toBe("'0'");
});

test('a shell wrapper that sets it to 0 wins, and the panel says so', async ({ lab }) => {
  await lab.open(['pass'], lab.server.addKernelspec({ wrapper: 'export CUDA_LAUNCH_BLOCKING=0' }));
  await lab.turnOn('overridden');
  await lab.expectBlocking('off');
  await expect(lab.button(RESTART)).toBeHidden();
  await expect(lab.panel).toContainText('something in the kernel’s launch command changed it');
});

test('a kernel that cannot start in the mode is rolled back', async ({ lab }) => {
  await lab.open(
    [RAISE_ASSERT],
    lab.server.addKernelspec({ wrapper: '[ -z "$CUDA_LAUNCH_BLOCKING" ] || exit 1' })
  );
  await lab.runAll();
  await lab.button(RESTART).click();
  await expect(lab.panel.getByRole('alert')).toContainText(
    'could not start in that mode: the kernel exited'
  );
  await lab.expectBlocking('off');
  await expect(lab.badge).toBeEmpty();
  expect(await lab.launchValue()).toBe("'unset'");
});

test('a refusal is shown, and the kernel is left alone', OWN_PAGE, async ({ lab, useServer }) => {
  await useServer({ args: ['--CudaTriage.allowed_variables=OTHER'] });
  await lab.open([`kept = 7\n${RAISE_ASSERT}`]);
  await lab.runAll();
  await lab.button(RESTART).click();
  await expect(lab.panel.getByRole('alert')).toContainText(
    'is not in CudaTriage.allowed_variables'
  );
  expect(await lab.evaluate('kept')).toBe('7');
});

test('a restart that fails leaves no mode lying in wait', async ({ lab, page }) => {
  await lab.open([RAISE_ASSERT]);
  await lab.runAll();
  await page.route('**/restart?*', route => route.fulfill({ status: 500, body: '{}' }));
  await lab.button(RESTART).click();
  await expect(lab.panel.getByRole('alert')).toContainText('The kernel did not restart.');
  const mode = await lab.server.call('GET', `cuda-triage/kernels/${await lab.kernelId()}/mode`);
  expect(await mode.json()).toMatchObject({ requested: {}, active: {} });
});

test('guards stay on while a cell runs, and the CPU run offers the way back', async ({ lab }) => {
  await lab.open([RAISE_ASSERT, waitsFor('guarded')]);
  await lab.run(0);
  await lab.replay();
  await lab.panel.getByText('Guards are on').click();
  await lab.select(1);
  await lab.startCommand('notebook:run-cell');
  await expect(lab.button('Turn off guards')).toBeDisabled();
  lab.server.write('contents/guarded', '');
  await expect(lab.button('Turn off guards')).toBeEnabled();

  await lab.replay('Replay on the CPU');
  await lab.expectText('Restart to use the GPU again.');
  await lab.button('Restart the kernel').click();
  await expect(lab.badge).toHaveText('on');
});

test.describe('without the server extension', () => {
  const args = NO_SERVER_EXTENSION;
  const READ = 'import os; print("value", os.environ.get("CUDA_LAUNCH_BLOCKING"))';

  test(
    'the browser sets it after every restart, ahead of the cells',
    OWN_PAGE,
    async ({ lab, useServer }) => {
      await useServer({ args });
      await lab.open([READ]);
      await lab.turnOn();
      await lab.expectBlocking('on');
      await expect(lab.panel).toContainText('this tab sets it right after each restart');
      expect(await lab.launchValue()).toBe("'unset'");

      await lab.button('Turn off debug mode').click();
      await lab.answer('At next restart');
      await lab.button('Keep debug mode').click();
      await expect(lab.badge).toHaveText('on');

      await lab.reload();
      await lab.startCommand('notebook:restart-run-all');
      await lab.dialog.locator('.jp-mod-accept').click();
      await expect(lab.cell(0)).toContainText('value 1');
      await expect(lab.cell(0)).toContainText('[1]');

      await lab.openPanel();
      await lab.button('Turn off debug mode').click();
      await lab.answer('Restart now');
      await lab.expectBlocking('off');
      await lab.runAll();
      await expect(lab.cell(0)).toContainText('value None');
    }
  );

  test(
    'a startup file that imports torch, or starts CUDA',
    OWN_PAGE,
    async ({ lab, useServer }) => {
      const server = await useServer({ args });
      await lab.open([READ], server.addKernelspec({ startup: 'import torch' }));
      await lab.turnOn();
      await lab.expectBlocking('unknown');
      await expect(lab.panel).toContainText('may have been too late');

      const startup = 'import torch, simulated_gpu\nsimulated_gpu.install()\ntorch.ones(1).cuda()';
      await lab.open([READ], server.addKernelspec({ startup }));
      await lab.turnOn('too late');
      await lab.expectBlocking('set too late');
    }
  );
});
