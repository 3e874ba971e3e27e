import { BAD_LABEL, LABEL_HEADLINE } from './support/cells.js';
import { expect, test } from './support/fixtures.js';
import { RESTART } from './support/lab.js';

test('each wrong way to set the variable is named, with its cell', async ({ lab }) => {
  const attempts: [cell: string, reason: string][] = [
    ["import os\nos.environ['CUDA_LAUNCH_BLOCKING'] = 1", 'The value must be a string'],
    ['CUDA_LAUNCH_BLOCKING = "1"', 'That makes a Python variable'],
    ['!export CUDA_LAUNCH_BLOCKING=1', 'runs in a shell of its own'],
    ['%env CUDA_LAUNCH_BLOCKING="1"', 'keeps the quotes'],
    ['os.environ["CUDA_LAUCH_BLOCKING"] = "1"', 'CUDA_LAUCH_BLOCKING is misspelled'],
    ['os.environ["CUDA_LAUNCH_BLOCKiNG"] = "1"', 'CUDA_LAUNCH_BLOCKiNG is misspelled']
  ];
  await lab.open([
    ...attempts.map(([cell]) => cell),
    ...BAD_LABEL,
    '%env CUDA_LAUNCH_BLOCKING=1',
    'CUDA_LAUNCH_BLOCKING=1 python train.py'
  ]);
  await lab.run(10);
  await expect(lab.heading('That is shell syntax for setting a variable')).toBeVisible();
  await lab.run(0);
  await expect(lab.heading('An environment variable must be a string')).toBeVisible();
  await lab.run(1, 2, 3, 4, 5, 6, 7, 8);
  await expect(lab.heading(LABEL_HEADLINE)).toBeVisible();
  await lab.expectBlocking('off');
  for (const [index, [, reason]] of attempts.entries()) {
    await expect(lab.panel.locator('p', { hasText: reason })).toContainText(
      `This had no effect: cell ${index + 1},`
    );
  }

  await lab.run(9);
  await lab.expectBlocking('set too late');
  await expect(lab.panel.locator('p', { hasText: 'had already used CUDA' })).toContainText(
    'cell 10, line 1'
  );
});

test('a line that undoes our restart is named, and that restart is not offered again', async ({
  lab
}) => {
  lab.server.write('contents/fast_mode.py', 'import os\nos.environ["CUDA_LAUNCH_BLOCKING"] = "0"');
  await lab.open(['\nimport os\nimport fast_mode', ...BAD_LABEL]);
  await lab.turnOn();
  await lab.run(0);
  await expect(lab.badge).toHaveText('overridden');
  await lab.run(1, 2, 3);
  await expect(lab.heading(LABEL_HEADLINE)).toBeVisible();
  await lab.expectBlocking('off');
  await lab.expectText(
    'This line cannot be trusted',
    'This changes CUDA_LAUNCH_BLOCKING: cell 1, line 3',
    'fast_mode.py, line 2'
  );
  await expect(lab.button(RESTART)).toBeHidden();

  await lab.edit(0, 'import os');
  await lab.button('Restart the kernel').click();
  await lab.expectBlocking('on');
  await expect(lab.badge).toHaveText('on');
});
