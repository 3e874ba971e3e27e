import {
  BAD_LABEL,
  LABEL_HEADLINE,
  MEMORY_HEADLINE,
  RAISE_ASSERT,
  RAISE_MEMORY
} from './support/cells.js';
import { expect, test } from './support/fixtures.js';
import { Lab, RESTART } from './support/lab.js';

const ENDED = 'No CUDA failure is open';

async function reopenPanel(lab: Lab): Promise<void> {
  await lab.closePanel();
  await lab.openPanel();
  await lab.expectText('Blocking mode: o');
}

test('a fixed failure leaves and stays gone, and a recurrence opens the panel again', async ({
  lab
}) => {
  await lab.open(BAD_LABEL);
  await lab.runAll();
  await lab.replay();
  await lab.expectText('The fault is at cell 2, line 2');
  await lab.edit(1, BAD_LABEL[1]!.replace('3, 2', '1, 2'));
  await lab.run(1);
  await expect(lab.heading(ENDED)).toBeVisible();
  await expect(lab.bar).toHaveCount(0);
  // The third cell still shows its old error.
  await reopenPanel(lab);
  await expect(lab.heading(ENDED)).toBeVisible();

  await lab.closePanel();
  await lab.edit(1, BAD_LABEL[1]!);
  await lab.run(1);
  await expect(lab.heading(LABEL_HEADLINE)).toBeVisible();
  await expect(lab.panel).not.toContainText('The error moved');
});

test('Dismiss holds in a new tab, and a deleted cell’s failure ends with a restart', async ({
  lab,
  page
}) => {
  await lab.open([RAISE_MEMORY, RAISE_ASSERT, 'kept = 1']);
  await lab.run(0);
  await expect(lab.heading(MEMORY_HEADLINE)).toBeVisible();
  await lab.command('docmanager:save');
  await lab.reloadFromDisk();
  await expect(lab.bar).toBeVisible();
  await lab.button('Dismiss').click();
  await expect(lab.heading(ENDED)).toBeVisible();
  await expect(lab.bar).toHaveCount(0);
  await lab.command('docmanager:save');
  await lab.untilLayoutIsSaved();
  await lab.reload();
  // The panel is open, and reads the outputs before the kernel has connected.
  await expect(lab.heading(ENDED)).toBeVisible();
  const second = new Lab(await page.context().newPage(), lab.server);
  await second.visit(lab.file);
  await second.openPanel();
  await expect(second.heading(ENDED)).toBeVisible();
  await second.page.close();

  await lab.run(1);
  await lab.command('notebook:delete-cell');
  await lab.expectText('CUDA is unusable', 'a cell that has been deleted');
  await lab.button(RESTART).click();
  await lab.expectText('The cell of the last one was deleted, or could not be found.');
});

test('a notebook as Colab saves it, with no cell ids, keeps its incident’s cell over a reload', async ({
  lab
}) => {
  const cells = [`if big: ${RAISE_MEMORY}`, 'big = True', `if big: ${RAISE_MEMORY}`].map(
    source => ({
      ...{ cell_type: 'code', source, metadata: {}, execution_count: null, outputs: [] }
    })
  );
  const metadata = { kernelspec: { name: 'python3', display_name: 'Python 3' } };
  const notebook = { cells, metadata, nbformat: 4, nbformat_minor: 0 };
  lab.server.write('contents/colab.ipynb', JSON.stringify(notebook));
  await lab.visit('colab.ipynb');
  await lab.run(1, 2);
  await expect(lab.heading(MEMORY_HEADLINE)).toBeVisible();
  await lab.edit(2, `# Too big.\n${cells[2]!.source}`);
  await lab.command('docmanager:save');
  await lab.reload();
  await lab.openPanel();
  await lab.expectText('cell 3, line 2');
  await expect(lab.bar).toBeVisible();
  const cellId = () =>
    lab.page.evaluate(() => jupyterapp.shell.currentWidget.model!.cells.get(2).id);
  const before = await cellId();
  await lab.command('docmanager:save');
  await lab.reloadFromDisk();
  expect(await cellId()).not.toBe(before);
  await lab.expectText('cell 3, line 2');
  await expect(lab.bar).toBeVisible();
  await lab.edit(2, 'big = False');
  await lab.run(2);
  await lab.expectText(ENDED, 'The cell has since run without this error.');
});
