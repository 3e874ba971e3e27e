import fs from 'node:fs';
import {
  ASSERT_HEADLINE,
  ASSERTION,
  BAD_LABEL,
  LABEL_HEADLINE,
  MEMORY_HEADLINE,
  RAISE_ASSERT,
  RAISE_MEMORY,
  raises,
  waitsFor,
  writesToFd2
} from './support/cells.js';
import { expect, OWN_PAGE, test } from './support/fixtures.js';

test('magics, widgets and chained exceptions', async ({ lab }) => {
  lab.server.write(
    'contents/fails.py',
    `x = 1\n${raises('cuDNN error: CUDNN_STATUS_NOT_INITIALIZED')}`
  );
  const forms: [cell: string, headline: string, place: string][] = [
    [`%%time\nx = 1\n${RAISE_MEMORY}`, MEMORY_HEADLINE, 'cell 1, line 3'],
    [
      `%%capture\nx = 1\n${raises('No CUDA GPUs are available')}`,
      'No GPU is visible',
      'cell 2, line 3'
    ],
    ['%run fails.py', 'cuDNN could not run a layer', 'fails.py, line 2'],
    [
      `import ipywidgets\nout = ipywidgets.Output()\ndisplay(out)\ndef fail():\n    ${RAISE_MEMORY}\nwith out:\n    fail()`,
      MEMORY_HEADLINE,
      'cell 4, line 5'
    ],
    [
      `\n\ndef pick():\n    ${raises('CUDA error: invalid device ordinal')}\ntry:\n    pick()\nexcept Exception as e:\n    raise ValueError("no") from e`,
      'a GPU that does not exist',
      'cell 5, line 4'
    ]
  ];
  await lab.open(forms.map(([cell]) => cell));
  for (const [index, [, headline, place]] of forms.entries()) {
    await lab.run(index);
    await expect(lab.heading(headline)).toBeVisible();
    await expect(lab.panel).toContainText(place);
  }
});

test('a failure in !python leaves the kernel usable', async ({ lab }) => {
  lab.server.write('contents/train.py', BAD_LABEL.join('\n'));
  await lab.open(['import sys\n!{sys.executable} train.py']);
  await lab.runAll();
  await expect(lab.heading(LABEL_HEADLINE)).toBeVisible();
  await expect(lab.panel).toContainText('train.py, line 7');
  await expect(lab.panel).toContainText('This line cannot be trusted');
  await expect(lab.panel).toContainText('The kernel is still usable.');
  await expect(lab.panel).toContainText('CUDA_LAUNCH_BLOCKING=1 python train.py');
  await expect(lab.panel).not.toContainText('CUDA is unusable');
});

test('an off-screen cell gets its bar when it is scrolled to', async ({ lab }) => {
  await lab.open([
    ...Array.from({ length: 80 }, (_, n) => `x = ${n}`),
    RAISE_ASSERT,
    ...Array(40).fill('pass')
  ]);
  await lab.runAll();
  await lab.button('cell 81, line 1').click();
  await expect.poll(() => lab.selection()).toEqual([80, RAISE_ASSERT]);
  await expect(lab.cell(80).locator('> :last-child')).toContainText(ASSERT_HEADLINE);
});

test('assertion text that comes split, and in the next cell', async ({ lab }) => {
  const [start, rest] = [ASSERTION.slice(0, 90), ASSERTION.slice(90)];
  await lab.open([
    RAISE_ASSERT,
    `import sys\nfor part in ${JSON.stringify([start, rest])}:\n    print(part, end="", file=sys.stderr, flush=True)`
  ]);
  await lab.run(0);
  await expect(lab.heading(ASSERT_HEADLINE)).toBeVisible();
  await lab.run(1);
  await expect(lab.heading(LABEL_HEADLINE)).toBeVisible();
  await expect(lab.button('cell 1, line 1')).toBeVisible();
});

test('assertion text that comes after the kernel is idle', async ({ lab }) => {
  const late = JSON.stringify(`${waitsFor('late')}\n${writesToFd2(ASSERTION)}`);
  await lab.open([
    `import threading\nthreading.Thread(target=exec, args=[${late}, {}]).start()\n${RAISE_ASSERT}`
  ]);
  await lab.runAll();
  await lab.expectBlocking('off');
  await expect(lab.heading(ASSERT_HEADLINE)).toBeVisible();
  lab.server.write('contents/late', '');
  await expect(lab.heading(LABEL_HEADLINE)).toBeVisible();
  await expect(lab.panel).not.toContainText('Later errors');
});

test('the first sticky failure keeps its evidence, and later ones fold under it', async ({
  lab
}) => {
  await lab.open([...BAD_LABEL, 'torch.ones(1, device="cuda")']);
  await lab.runAll();
  await expect(lab.heading(LABEL_HEADLINE)).toBeVisible();
  await lab.closePanel();
  await lab.run(2, 3);
  await expect(lab.cell(2)).not.toContainText('n_classes');
  await expect(lab.cell(3).getByRole('group')).toContainText(LABEL_HEADLINE);
  await expect(lab.panel).toBeHidden();

  await lab.reload();
  await lab.openPanel();
  await expect(lab.heading(LABEL_HEADLINE)).toBeVisible();
  await expect(lab.panel).toContainText('Later errors that it caused (2)');
  await expect(lab.panel).toContainText('CUDA is unusable until the kernel restarts.');
  await lab.panel.getByText('Evidence').click();
  await expect(lab.panel.getByText('t >= 0 && t < n_classes')).toBeVisible();
});

test(
  'the rate limit drops the error, and the reply still tells',
  OWN_PAGE,
  async ({ lab, useServer }) => {
    await useServer({
      args: [
        // Less than one message in the window, because any idle status starts the count again.
        '--ZMQChannelsWebsocketConnection.iopub_msg_rate_limit=0.0005',
        '--ZMQChannelsWebsocketConnection.rate_limit_window=1000'
      ]
    });
    await lab.open([`for n in range(100):\n    print("x" * 1000, flush=True)\n${RAISE_ASSERT}`]);
    await lab.runAll();
    await expect(lab.heading(ASSERT_HEADLINE)).toBeVisible();
    await expect(lab.button('cell 1, line 3')).toBeVisible();
    expect((await lab.cells())[0]!.outputs.map(output => output.output_type)).not.toContain(
      'error'
    );
  }
);

test('a kernel that a flood deadlocks while it holds the GIL can be restarted', async ({ lab }) => {
  await lab.open([
    RAISE_ASSERT,
    `import ctypes\n${waitsFor('flood')}\nos.remove("flood")\ntext = ${JSON.stringify(ASSERTION)}.encode() * 5000\nctypes.PyDLL(None).write(2, text, len(text))`
  ]);
  await lab.run(0);
  await lab.expectBlocking('off');
  await lab.select(1);
  await lab.startCommand('notebook:run-cell');
  await expect(lab.cell(1).locator('.jp-OutputArea')).toContainText('waiting');
  // With the GIL held no message gets out, so a file says that the flood has begun.
  const gate = lab.server.write('contents/flood', '');
  await expect.poll(() => fs.existsSync(gate)).toBe(false);
  await lab.startCommand('cuda-triage:restart-blocking');
  await expect(lab.dialog).toContainText('The kernel is busy');
  await lab.answer('Restart');
  await lab.expectBlocking('on');
});

test('an error of a cell that outlives a reload', async ({ lab }) => {
  await lab.open([`${waitsFor('reloaded')}\n${RAISE_ASSERT}`]);
  await lab.startCommand('notebook:run-all-cells');
  await expect(lab.cell(0).locator('.jp-OutputArea')).toContainText('waiting');
  await lab.reload(null);
  lab.server.write('contents/reloaded', '');
  await expect(lab.heading(ASSERT_HEADLINE)).toBeVisible();
  await expect(lab.button('cell 1, line 4')).toBeVisible();
});

test('a saved error is diagnosed only when asked, as from an earlier run', async ({ lab }) => {
  const message = 'CUDA error: device-side assert triggered';
  const traceback = [
    'Cell In[7], line 2\n      1 x = 1\n----> 2 loss.backward()\n',
    `RuntimeError: ${message}`
  ];
  const outputs = [{ output_type: 'error', ename: 'RuntimeError', evalue: message, traceback }];
  await lab.open(['pass', { source: 'x = 1\nloss.backward()', outputs }]);
  await expect(lab.panel).toBeHidden();
  expect(lab.requests).toEqual([]);
  await lab.openPanel();
  await expect(lab.heading(ASSERT_HEADLINE)).toBeVisible();
  await expect(lab.panel).toContainText('From an earlier run');
  await expect(lab.panel).not.toContainText('CUDA is unusable');
  await lab.button('cell 2, line 2').click();
  await expect.poll(() => lab.selection()).toEqual([1, 'loss.backward()']);
});
