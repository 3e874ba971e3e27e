import { BAD_LABEL, SIMULATED_GPU, waitsFor } from './support/cells.js';
import { expect, OWN_PAGE, test } from './support/fixtures.js';
import { Lab, RESTART } from './support/lab.js';

/** Prints what was armed when the cell began, and imports nothing. */
const SHOWS_ARMED =
  'print(sorted(getattr(__import__("sys").modules.get("_cuda_triage_agent.in_force"), "armed", ())))';
const [ARMED, UNARMED] = ["['guards']\n", '[]\n'];

async function firstCell(lab: Lab): Promise<unknown[]> {
  const [{ execution_count, outputs }] = (await lab.cells()) as [
    Awaited<ReturnType<Lab['cells']>>[0]
  ];
  return [execution_count, outputs[0]?.text];
}

/** Runs the first cell while JupyterLab's own restart is still under way. */
function restartAndRunAtOnce({ page }: Lab): Promise<void> {
  return page.evaluate(async () => {
    const { content, sessionContext } = jupyterapp.shell.currentWidget;
    content.activeCellIndex = 0;
    const restarted = sessionContext.restartKernel();
    await new Promise(resolve => setTimeout(resolve));
    await Promise.all([restarted, jupyterapp.commands.execute('notebook:run-cell')]);
  });
}

test('guards go on with no restart, and are ahead of the first cell of every process', async ({
  lab,
  page
}) => {
  await lab.open([SHOWS_ARMED, waitsFor('switched'), 'import os; os.abort()']);
  await lab.openPanel();
  await lab.expectBlocking('off');
  await lab.select(1);
  await lab.startCommand('notebook:run-cell');
  await expect(lab.cell(1).locator('.jp-OutputArea')).toContainText('waiting');
  await lab.button('Turn on guards').click();
  await expect(lab.guardsBadge).toHaveText('guards pending');
  await expect(lab.panel).not.toContainText('Guards are on');
  lab.server.write('contents/switched', '');
  await lab.expectText('Guards are on', 'Blocking mode: off');
  await lab.run(0);
  expect(await firstCell(lab)).toEqual([2, ARMED]);

  await restartAndRunAtOnce(lab);
  expect(await firstCell(lab)).toEqual([1, ARMED]);

  await lab.run(2);
  await lab.dialog.getByRole('button').last().click();
  await lab.run(0);
  expect(await firstCell(lab)).toEqual([1, ARMED]);

  await page.route('**/restart?*', route => route.fulfill({ status: 500, body: '{}' }));
  await restartAndRunAtOnce(lab);
  expect(await firstCell(lab)).toEqual([2, ARMED]);
  await page.unrouteAll();

  await lab.edit(2, 'kept = 7');
  await lab.run(2);
  await lab.button(RESTART).click();
  await lab.answer('Restart');
  await lab.expectBlocking('on');
  await lab.expectText('Guards are on');
  expect(await lab.evaluate('kept')).toBe('7');

  await lab.command('docmanager:save');
  const second = new Lab(await page.context().newPage(), lab.server);
  try {
    await second.visit(lab.file);
    await expect(second.guardsBadge).toHaveText('guards on');
    await second.startCommand('notebook:restart-run-all');
    await second.answer('Confirm Kernel Restart');
    await expect.poll(() => firstCell(second)).toEqual([1, ARMED]);
    await second.command('cuda-triage:turn-off-guards');
    await expect(lab.guardsBadge).toHaveText('');
  } finally {
    await second.page.close();
  }
  await restartAndRunAtOnce(lab);
  expect(await firstCell(lab)).toEqual([1, UNARMED]);
});

test(
  'the setting guards every kernel, but for one that opts out',
  OWN_PAGE,
  async ({ lab, page, useServer }) => {
    const server = await useServer({});
    const stored = 'config/lab/user-settings/jupyterlab-cuda-triage/plugin.jupyterlab-settings';
    server.write(stored, '{"openOnFailure": true, "guardEveryKernel": true}');
    await lab.open([SIMULATED_GPU, BAD_LABEL[1]!]);
    await lab.runAll();
    await lab.expectText('A guard stopped the value', 'Guards are on', 'Blocking mode: off');
    await lab.panel.getByText('Guards are on').click();
    await lab.button('Turn off guards').click();
    await expect(lab.guardsBadge).toHaveText('');
    await lab.edit(1, 'fixed = True');
    await lab.run(1);
    await expect(lab.button('Turn on guards')).toHaveClass(/jp-mod-main/);
    await lab.edit(0, SHOWS_ARMED);
    await restartAndRunAtOnce(lab);
    expect(await firstCell(lab)).toEqual([1, UNARMED]);

    // This cell is sent in the same task in which its notebook gets a kernel.
    await page.evaluate(
      async path => {
        const { commands } = jupyterapp;
        const { sessionContext } = await commands.execute('docmanager:open', { path });
        await sessionContext.ready;
        await commands.execute('notebook:run-all-cells');
      },
      lab.write([SHOWS_ARMED])
    );
    expect(await firstCell(lab)).toEqual([1, ARMED]);
  }
);
