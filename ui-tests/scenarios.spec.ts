// Situations that blocking mode alone does not solve.
import { gpuOf, RAISE_ASSERT, raises, waitsFor, whenBlocking } from './support/cells.js';
import { expect, OWN_PAGE, test } from './support/fixtures.js';
import { RESTART } from './support/lab.js';
import { buildLibrary } from './support/native.js';

const ILLEGAL = raises('CUDA error: an illegal memory access was encountered');

test('another library resets the device, and the line does not move', async ({ lab }) => {
  const library = buildLibrary('resetter.c', lab.server.contents, 'libsolver.so');
  await lab.open([
    `import ctypes, types\nctypes.CDLL("${library}").cudaDeviceReset()`,
    `exec(compile('def zeros(n): ${raises('CUDA error: invalid argument')}', "<torch>", "exec"))`,
    'x = zeros(3)'
  ]);
  await lab.runAll();
  await lab.expectText('rarely');
  await lab.replay();
  await lab.expectText('It failed at the same line.', 'only a restart recovers', library);
  // The sanitizer is next. Where it is not installed, the panel says how to get it.
  const next = lab.panel.locator('.jp-mod-main', { hasText: 'Replay under compute-sanitizer' });
  await expect(next.or(lab.panel.getByText('compute-sanitizer can name the GPU'))).toBeVisible();
});

test('an empty dimension is shown with no restart, and a long replay is flagged', async ({
  lab
}) => {
  await lab.open([
    // The kernel's clock jumps, so that this cell seems to take three hours.
    'import datetime, jupyter_client.session as s\nnow = s.utcnow\ns.utcnow = lambda: now() + datetime.timedelta(hours=3)',
    `import torch\ndef lstm(batch):\n    ${raises('CUDA error: invalid configuration argument')}\nlstm(torch.zeros(0, 7))`
  ]);
  const pid = await lab.pid();
  await lab.runAll();
  await lab.expectText(/not (a|about) .*memory/);
  await expect(lab.panel.getByText('batch [0, 7] float32 cpu empty')).toBeVisible();
  await lab.button('Find the real line').click();
  await lab.expectText('which saves 3.0 hours');
  await lab.planEverything();
  await lab.expectText('This took 3.0 hours last time');
  expect(await lab.pid()).toBe(pid);
});

test('one fault under several names leads to blocking mode, then the CPU', async ({ lab }) => {
  await lab.open([
    ILLEGAL,
    raises('CUDA error: CUBLAS_STATUS_INTERNAL_ERROR when calling cublasSgemm'),
    raises('cuda runtime error (77) : an illegal memory access was encountered')
  ]);
  await lab.run(0, 1, 2);
  await lab.expectText('Later errors that it caused (2)', 'even while printing a tensor');
  await lab.replay();
  await lab.expectText('It failed at the same line.');
  await expect(lab.button('Replay on the CPU')).toHaveClass(/jp-mod-main/);
});

test('a CPU tensor in a GPU layer on PyTorch 1.6', async ({ lab }) => {
  await lab.open([
    `${gpuOf(1)}\ntorch.__version__ = "1.6.0"`,
    `def forward(layer, x, hidden):\n    ${ILLEGAL}\nforward(layer_on_gpu(4, 2), torch.ones(8, 4), on_gpu(8, 2))`
  ]);
  await lab.runAll();
  await expect(lab.panel.getByText('x [8, 4] float32 cpu odd device')).toBeVisible();
  await lab.expectText(
    'layer Linear [2, 4] float32 cuda:0',
    'hidden [8, 2] float32 cuda:0',
    'This is PyTorch 1.6, which has a known bug'
  );
});

test(
  'code for several GPUs gets a warning, and blocking mode on one',
  OWN_PAGE,
  async ({ lab, page }) => {
    await lab.open(
      [`DataParallel = str\n${whenBlocking(waitsFor('never'))}`, RAISE_ASSERT],
      lab.server.addKernelspec({ env: { CUDA_VISIBLE_DEVICES: '2,3' } })
    );
    await lab.runAll();
    await lab.expectBlocking('off');
    await lab.button(RESTART).click();
    await expect(lab.dialog).toContainText('blocking mode can hang such code');
    await expect(lab.dialog.getByRole('button', { name: 'Restart on GPU 2 only' })).toBeVisible();
    await lab.answer('Cancel');

    await lab.button('Find the real line').click();
    await lab.panel.getByLabel('uses several GPUs').selectOption('Use GPU 3 only');
    await lab.planEverything();
    // The timer that calls a step overdue is cut short.
    await page.evaluate(() => {
      const plain = setTimeout;
      Object.assign(window, {
        setTimeout: (call: () => void, delay = 0, ...args: unknown[]) =>
          plain(call, delay > 10_000 && delay < 30_000 ? 1000 : delay, ...args)
      });
    });
    await lab.button('Restart and replay').click();
    await expect(lab.cell(0).locator('.jp-OutputArea')).toContainText('waiting');
    await lab.expectText('is now far slower');
    await lab.button('Stop').click();
    await lab.expectText('The replay was stopped');
    expect(await lab.launchValue('CUDA_VISIBLE_DEVICES')).toBe("'3'");
  }
);
