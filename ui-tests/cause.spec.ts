import {
  ASSERT_HEADLINE,
  BAD_ROW,
  datasetOf,
  gpuOf,
  LABEL_HEADLINE,
  MEMORY_HEADLINE,
  RAISE_ASSERT,
  SIMULATED_GPU,
  training,
  UNMOVED_TENSOR
} from './support/cells.js';
import { expect, test } from './support/fixtures.js';
import { RESTART, type Lab } from './support/lab.js';

const FIND = 'Find the cause';
const main = (lab: Lab) => lab.panel.locator('.jp-mod-main');
const headline = (lab: Lab) => lab.panel.getByRole('heading', { level: 3 });

test('the row, the layer and the fix come from the broken kernel', async ({ lab }) => {
  await lab.open(BAD_ROW);
  const pid = await lab.pid();
  await lab.runAll();
  await expect(headline(lab)).toHaveText(LABEL_HEADLINE);
  await lab.expectBlocking('off');
  await expect(main(lab)).toHaveText(FIND);
  await expect(main(lab)).toHaveAccessibleDescription(/No restart.*copy of the kernel/);
  await expect(lab.button(RESTART)).toBeInViewport({ ratio: 1 });
  await expect(lab.panel).not.toContainText('after a restart');

  await lab.bar.getByRole('button', { name: FIND }).click();
  await expect(main(lab)).toHaveText('Restart the kernel');
  await expect(headline(lab)).toHaveText(/train_ds.* 3.* model/);
  await lab.expectText('row 1,234', '1 of 2,000 rows');
  await expect(lab.panel.getByRole('figure')).toContainText('Out of range: 3 1');
  await expect(lab.panel).not.toContainText('not confirmed');
  await expect(lab.button('Find the real line')).toBeVisible();
  await expect(lab.button(RESTART)).toBeVisible();
  const answer = (await headline(lab).textContent())!;
  await expect(lab.bar).toContainText(answer);
  await expect(lab.bar).toContainText('Fix:');
  await lab.button('Copy report').click();
  await expect(lab.panel.getByLabel('Preview')).toHaveValue(/Rows: row 1,234 \(1 of 2,000 rows\)/);
  expect(await lab.pid()).toBe(pid);

  await lab.command('docmanager:save');
  await lab.reload();
  await lab.command('cuda-triage:open');
  await expect(headline(lab)).toHaveText(answer);
  await main(lab).click();
  await lab.expectText('Make the fix, then run the cells again.');
  await lab.edit(1, datasetOf());
  await lab.runAll();
  await expect(lab.heading('No CUDA failure is open')).toBeVisible();
});

test('innocent data leads on to the real line', async ({ lab }) => {
  await lab.open([
    SIMULATED_GPU,
    datasetOf(),
    // The label is spoilt only once the weights have changed, which no sweep of the data shows.
    training('y.cuda() + 3 * (model.weight != start).any().long()', 'start = model.weight.clone()')
  ]);
  await lab.runAll();
  await lab.button(FIND).click();
  await expect(main(lab)).toHaveText('Find the real line');
  await expect(headline(lab)).toHaveText(LABEL_HEADLINE);
  await lab.expectText('No bad value was found', 'train_ds: 2,000 of 2,000 rows, checked against');
  await expect(lab.bar).toContainText('No bad value was found');
});

test('a sweep can be stopped, and a restart ends it too', async ({ lab }) => {
  // It computes its labels, so the search has no array to read in place of the rows.
  const slowInACopy = [
    'import os, time',
    'kernel = os.getpid()',
    'class Slow(torch.utils.data.Dataset):',
    '    def __len__(self): return 2000',
    '    def __getitem__(self, row):',
    '        if os.getpid() != kernel: time.sleep(0.05)',
    '        return torch.ones(4), 3 if row == 1234 else row % 3',
    'train_ds = Slow()'
  ];
  await lab.open([SIMULATED_GPU, slowInACopy.join('\n'), training()]);
  await lab.runAll();
  const pid = await lab.pid();
  await lab.button(FIND).click();
  await lab.expectText(/train_ds: [1-9]\d* of 2,000 rows/);
  await expect(lab.bar.getByRole('progressbar')).toBeVisible();
  await lab.button('Stop').click();
  await lab.expectText(/stopped early, so the data is not ruled out.\s*train_ds: \d+ of 2,000/);
  const children = `open("/proc/${pid}/task/${pid}/children").read()`;
  await expect.poll(() => lab.evaluate(children)).toBe("''");
  expect(await lab.pid()).toBe(pid);

  await lab.startCommand('cuda-triage:find-cause');
  await expect(lab.panel.getByRole('progressbar')).toBeVisible();
  await lab.button(RESTART).click();
  await lab.expectBlocking('on');
  await expect(lab.panel.getByRole('progressbar')).toHaveCount(0);
  await expect(lab.panel.getByRole('alert')).toHaveCount(0);
});

test('a healthy kernel is checked against a cell that has not run', async ({ lab }) => {
  await lab.open([...BAD_ROW.slice(0, 2), ...BAD_ROW[2]!.split(/\n(?=for )/)]);
  await lab.run(0, 1, 2);
  await lab.openPanel();
  await lab.button(FIND).click();
  await lab.expectText('No CUDA failure so far', 'row 1,234', '1 of 2,000 rows');
  expect(await lab.evaluate('"loss" in globals(), model.weight.sum().isfinite().item()')).toBe(
    '(False, True)'
  );
  await lab.edit(1, datasetOf());
  await lab.run(1, 2);
  await lab.expectText('may be out of date');
  await lab.button(FIND).click();
  await lab.expectText('No bad value was found');
});

test('a device mismatch names the tensor and its line, with no click', async ({ lab }) => {
  await lab.open(UNMOVED_TENSOR);
  await lab.runAll();
  await expect(headline(lab)).toHaveText(/scale is on the CPU/);
  await expect(lab.bar).toContainText(/scale is on the CPU.*cell 2, line 4.*register_buffer/s);
  await expect(lab.panel.locator('.jp-CudaTriage-snippet').first()).toContainText(
    'register_buffer'
  );
  await expect(lab.panel.getByText('A move may be missing')).toBeHidden();
  await lab.button('cell 2, line 4').click();
  await expect.poll(() => lab.selection()).toEqual([1, '        self.scale = torch.ones(4)']);
});

test('out of memory leads with what holds it, with no click', async ({ lab }) => {
  await lab.open([
    `${gpuOf(1)}\nmodel = torch.nn.Sequential(torch.nn.Linear(8, 2**12), torch.nn.ReLU()).cuda()`,
    'losses = []\nfor step in range(100):\n    loss = model(on_gpu(2**12, 8)).sum()\n    losses.append(loss)',
    RAISE_ASSERT
  ]);
  await lab.runAll();
  await expect(headline(lab)).toContainText('losses');
  await expect(lab.bar).toContainText(/losses.*Fix:.*\.item\(\)/s);
  await expect(lab.heading(MEMORY_HEADLINE)).toBeVisible();
  await expect(main(lab)).toHaveText('Free memory');
  await lab.run(2);
  await expect(headline(lab)).toHaveText([ASSERT_HEADLINE]);
});
