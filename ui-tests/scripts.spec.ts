// A failure in a script that a cell runs. tests/test_children.py has every way to start one.
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../scripts/setup.js';
import { expect, test } from './support/fixtures.js';

const SCRIPT = fs.readFileSync(path.join(root, 'tests/tabular_script.py'), 'utf8');
const LINES = SCRIPT.split('\n');
const FAULT = LINES.findIndex(line => line.includes('emb(x[:, column])'));

test('one click leads from a script’s late error to its line and its value', async ({ lab }) => {
  lab.server.write('contents/project/train.py', SCRIPT);
  await lab.open(['import sys\n%cd project', '!{sys.executable} train.py']);
  await lab.runAll();
  await lab.expectText('This line cannot be trusted');
  const state = () =>
    lab.evaluate('(__import__("os").getpid(), sorted(__import__("os").environ.items()))');
  const checkpoint = () => fs.readFileSync(path.join(lab.server.contents, 'project/checkpoint.pt'));
  const before = [await state(), checkpoint()];
  await expect(lab.button('Find the real line')).toHaveAccessibleDescription(/No restart/);

  await lab.button('Find the real line').click();
  await lab.expectText('The error moved to its real line.', 'The kernel is still usable.');
  await lab.expectText(/[Rr]ow 3,137/, 'embs[2]', '200');
  await lab.expectText(LINES[FAULT]!.trim());
  await expect(lab.button('Find the real line')).toBeHidden();
  await expect(lab.badge).toBeHidden();
  expect([await state(), checkpoint()]).toEqual(before);

  await lab.button(`In train.py, line ${FAULT + 1}, in <listcomp>`).click();
  await expect(lab.page.locator('.jp-FileEditor .cm-content')).toBeFocused();
  await expect.poll(() => lab.page.evaluate(() => String(getSelection()))).toBe(LINES[FAULT]);
  await lab.command('application:close');
});
