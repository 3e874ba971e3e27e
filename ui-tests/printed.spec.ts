import { gpuOf, MEMORY_HEADLINE, raises } from './support/cells.js';
import { expect, test } from './support/fixtures.js';

const caught = (body: string, handler: string) =>
  `try:\n    ${body}\nexcept RuntimeError as e:\n    ${handler}`;

test('printed text is weaker than a raised error', async ({ lab }) => {
  await lab.open([
    gpuOf(1),
    'print("No CUDA device found, falling back to CPU")',
    'help(torch.use_deterministic_algorithms)',
    'print(["RuntimeError: CUDA error: device-side assert triggered"])',
    caught('on_gpu(2**30)', 'print(e); on_gpu(2**20)'),
    caught(raises('CUDA error: an illegal memory access was encountered'), 'print(e)'),
    `import logging\n${caught('on_gpu(2**30)', 'logging.error("Training failed: %s", e)')}`
  ]);
  await lab.run(0, 1, 2, 3, 4);
  await expect(lab.panel).toBeHidden();
  await lab.openPanel();
  await lab.expectBlocking('off');
  await expect(lab.heading('No CUDA failure so far')).toBeVisible();
  await lab.closePanel();

  await lab.run(5);
  await lab.expectText('If this came from the kernel, CUDA is unusable');
  await lab.startCommand('cuda-triage:restart-blocking');
  await expect(lab.dialog).toContainText('Variables that are not kept will be lost.');
  await lab.answer('Cancel');

  await lab.closePanel();
  await lab.run(6);
  await expect(lab.heading(MEMORY_HEADLINE)).toBeVisible();
  await expect(lab.panel).not.toContainText('Later errors');
});

test('a clean exit is no crash', async ({ lab }) => {
  await lab.open(['device = "cuda"', 'import os; os._exit(0)']);
  const answered = lab.page.waitForResponse(
    async response =>
      /\/mode\b/.test(response.url()) && ((await response.json()) as { exit: unknown }).exit === 0
  );
  await lab.run(0, 1);
  await lab.dialog.getByRole('button').last().click();
  await answered;
  await lab.pid();
  await lab.openPanel();
  await lab.expectBlocking('off');
  await expect(lab.heading('No CUDA failure so far')).toBeVisible();
});
