import fs from 'node:fs';
import path from 'node:path';
import { root } from '../scripts/setup.js';
import { LABEL_HEADLINE } from './support/cells.js';
import { expect, OWN_PAGE, test } from './support/fixtures.js';
import { RESTART } from './support/lab.js';

test('the example: panel, one click, rebuild, run again, true line', async ({ lab }) => {
  const original = fs.readFileSync(path.join(root, 'examples/wrong-line.ipynb'), 'utf8');
  const file = lab.server.write('contents/wrong-line.ipynb', original);
  await lab.visit('wrong-line.ipynb');
  await lab.runAll();
  await expect(lab.heading(LABEL_HEADLINE)).toBeVisible();
  await expect(lab.panel).toContainText('CUDA is unusable until the kernel restarts.');
  await expect(lab.panel).toContainText('This line cannot be trusted');
  await expect(lab.button('cell 5, line 8')).toBeVisible();
  await lab.expectBlocking('off');
  expect(JSON.stringify((await lab.cells())[1]!.outputs)).toContain('SIMULATED GPU');
  await expect(lab.button(RESTART)).toBeInViewport({ ratio: 1 });

  await lab.button(RESTART).click();
  await lab.expectBlocking('on');
  await expect(lab.badge).toHaveText('on');
  expect(await lab.launchValue()).toBe("'1'");

  await lab.button('Rebuild what was lost').click();
  await lab.expectText('Rebuilt with no training: model');
  await lab.run(4);
  await expect(lab.panel).toContainText('Blocking mode was on, so this line can be trusted.');
  await lab.button('cell 5, line 4').first().click();
  await expect
    .poll(() => lab.selection())
    .toEqual([4, '    loss = criterion(logits, y.to("cuda"))']);

  await lab.command('docmanager:save');
  const saved = JSON.parse(fs.readFileSync(file, 'utf8'));
  const essence = ({ id, source, metadata }: Record<string, unknown>) => ({ id, source, metadata });
  expect(saved.cells[4].outputs.at(-1).ename).toBe('AcceleratorError');
  expect(saved.cells.map(essence)).toEqual(JSON.parse(original).cells.map(essence));
  expect(Object.keys(saved.metadata).sort()).toEqual(['kernelspec', 'language_info']);
  expect(JSON.stringify(saved)).not.toMatch(/cuda.triage|outside the class range/i);
});

test('real PyTorch without a GPU: blocking mode is not the fix', async ({ lab }) => {
  await lab.open(['import torch\ntorch.ones(1).cuda()']);
  await lab.runAll();
  const cpuBuild = (await lab.evaluate('torch.version.cuda is None')) === 'True';
  await expect(
    lab.heading(cpuBuild ? 'This PyTorch was built without CUDA' : /No (NVIDIA driver|GPU)/)
  ).toBeVisible();
  await expect(lab.panel).toContainText('The kernel is still usable.');
  await expect(lab.panel).toContainText('It will not help with this error.');
  await expect(lab.button(RESTART)).not.toHaveClass(/jp-mod-main/);
  await expect(lab.bar).toBeVisible();
  await expect(lab.bar).not.toContainText(RESTART);
});

test('an ordinary error on a line that mentions cuda opens nothing', OWN_PAGE, async ({ lab }) => {
  await lab.open([
    'print("CUDA is available: False")\nx = {"cuda": 1}["cuda"] / 0  # was: CUDA error: out of memory'
  ]);
  await lab.run(0);
  await expect(lab.cell(0)).toContainText('ZeroDivisionError');
  await expect(lab.panel).toBeHidden();
  await expect(lab.bar).toHaveCount(0);
  expect(lab.requests.filter(request => request.silent)).toEqual([]);
  // The panel loads the catalogue too, so by now that error has been judged.
  await lab.openPanel();
  await expect(lab.heading('No CUDA failure so far')).toBeVisible();
  await expect.poll(() => lab.requests.some(request => request.silent)).toBe(true);
});
