import {
  ASSERT_HEADLINE,
  MEMORY_HEADLINE,
  RAISE_ASSERT,
  RAISE_MEMORY,
  waitsFor
} from './support/cells.js';
import { expect, OWN_PAGE, test } from './support/fixtures.js';
import { RESTART } from './support/lab.js';

test('the panel opens without taking the focus, once per incident', async ({ lab, page }) => {
  await lab.open([`${waitsFor('typing')}\n${RAISE_MEMORY}`, '']);
  await lab.startCommand('notebook:run-cell');
  await lab.cell(1).getByRole('textbox').click();
  await page.keyboard.type('ab');
  lab.server.write('contents/typing', '');
  await expect(lab.heading(MEMORY_HEADLINE)).toBeVisible();
  await page.keyboard.type('cd');
  expect((await lab.cells())[1]!.source).toBe('abcd');
  await expect(page.locator('.jp-CudaTriage-announcer')).toContainText(MEMORY_HEADLINE);

  await lab.closePanel();
  await lab.run(0);
  await expect(lab.bar).toBeVisible();
  await expect(lab.panel).toBeHidden();

  await lab.edit(0, 'pass');
  await lab.run(0);
  await expect(lab.bar).toHaveCount(0);
  await lab.openPanel();
  await expect(lab.panel).toContainText('The cell has since run without this error.');
});

test('a background notebook only gets a badge', async ({ lab, page }) => {
  await lab.open([`${waitsFor('behind')}\n${RAISE_ASSERT}`]);
  await lab.startCommand('notebook:run-cell');
  // Its cell has the same id as the failing one.
  await lab.openAnother(lab.write(['pass']));
  lab.server.write('contents/behind', '');
  const badged = page.locator('.lm-DockPanel-tabBar .jp-mod-cudaTriageFailed');
  await expect(badged).toHaveText(lab.file);
  await expect(lab.panel).toBeHidden();
  await lab.openPanel();
  await expect(lab.heading('No CUDA failure so far')).toBeVisible();
  await badged.click();
  await expect(lab.heading(ASSERT_HEADLINE)).toBeVisible();
  await expect(badged).toHaveCount(0);
});

test(
  'a setting keeps the panel shut, and the bar has the main action',
  OWN_PAGE,
  async ({ lab, useServer }) => {
    const server = await useServer({});
    server.write(
      'config/lab/user-settings/jupyterlab-cuda-triage/plugin.jupyterlab-settings',
      '{"openOnFailure": false}'
    );
    await lab.open([RAISE_ASSERT]);
    await lab.runAll();
    await expect(lab.bar).toContainText(ASSERT_HEADLINE);
    await expect(lab.panel).toBeHidden();
    await lab.bar.getByRole('button', { name: 'Find the real line' }).click();
    await expect(lab.button('Restart and replay')).toBeFocused();
    await lab.command('notebook:clear-all-cell-outputs');
    await expect(lab.bar).toHaveCount(0);
  }
);

test('the link follows moves and edits, or says that the cell has changed', async ({ lab }) => {
  await lab.open([`def step():\n    ${RAISE_ASSERT}`, 'x = 1', 'step()']);
  await lab.runAll();
  await expect(lab.button('cell 1, line 2')).toBeVisible();

  await lab.select(2);
  await lab.command('notebook:move-cell-up');
  await expect(lab.cell(1).getByRole('group')).toBeVisible();
  await lab.select(0);
  await lab.command('notebook:move-cell-down');
  await lab.edit(1, `# a note\n\ndef step():\n    ${RAISE_ASSERT}`);
  await lab.button('cell 2, line 4').click();
  await expect.poll(() => lab.selection()).toEqual([1, `    ${RAISE_ASSERT}`]);

  await lab.edit(1, 'def step():\n    pass');
  await expect(lab.panel).toContainText('cell 2 (the cell has changed since)');
  await lab.command('notebook:delete-cell');
  await expect(lab.panel).toContainText('a cell that has been deleted');
});

test('commands are in the Kernel menu and the palette', async ({ lab, page }) => {
  await lab.open(['pass']);
  await page.getByRole('menuitem', { name: 'Kernel', exact: true }).click();
  await expect(page.getByRole('menuitem', { name: RESTART })).toBeEnabled();
  await expect(page.getByRole('menuitem', { name: 'Turn off CUDA debug mode' })).toBeDisabled();
  await page.getByRole('menuitem', { name: 'Debug CUDA' }).click();
  await expect(lab.panel).toBeFocused();
  await lab.command('apputils:activate-command-palette');
  await page.locator('.lm-CommandPalette-input').fill('CUDA_LAUNCH');
  await page.locator('.lm-CommandPalette-item', { hasText: RESTART }).click();
  await expect(lab.dialog).toContainText('Variables that are not kept will be lost.');
});
