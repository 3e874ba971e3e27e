import fs from 'node:fs';
import { RAISE_ASSERT, waitsFor, whenBlocking } from './support/cells.js';
import { expect, test } from './support/fixtures.js';

test('the panel names a file to open again, and is calm about one that the user deleted', async ({
  lab
}) => {
  const opens = 'table = open("table.bin", "w+b", 0); table.write(b"from the cell")';
  await lab.open([opens, whenBlocking(waitsFor('deleted')), RAISE_ASSERT]);
  await lab.runAll();
  const notes = lab.server.write('contents/old-notes.txt', 'mine');
  await lab.replayEverything();
  await expect(lab.cell(1).locator('.jp-OutputArea')).toContainText('waiting');
  fs.rmSync(notes);
  lab.server.write('contents/deleted', '');
  await expect(
    lab.panel.getByRole('alert').filter({ hasText: 'Open these files again' })
  ).toContainText('table.bin');
  const item = lab.panel.getByRole('listitem').filter({ hasText: 'old-notes.txt: stays deleted.' });
  await expect(item).toBeVisible();
  await expect(lab.panel).not.toContainText('could not be put back');
  await expect(item.locator('pre')).toBeHidden();
  await item.getByText('There is a copy').click();
  expect(fs.readFileSync(await item.locator('pre').innerText(), 'utf8')).toBe('mine');
});
