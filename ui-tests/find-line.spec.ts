import { BAD_LABEL, LABEL_HEADLINE, SIMULATED_GPU } from './support/cells.js';
import { expect, test } from './support/fixtures.js';

const FAULTS = {
  'a bad label': [
    'F.cross_entropy(torch.zeros(4, 3, device="cuda"), batch)',
    '[0, 1, 3, 2]',
    'target[2] (your batch) is 3, but the model has 3 classes (0 to 2)'
  ],
  'a bad token id': [
    'torch.nn.Embedding(50, 4).cuda()(batch)',
    '[[1, 2], [50, 3]]',
    'input[1, 0] (your batch) is 50, but the table has 50 rows (0 to 49)'
  ],
  'BCE on logits': [
    'torch.nn.BCELoss()(batch, torch.ones(3).cuda())',
    '[0.5, -2.5, 4.0]',
    /input\[1\] \(your batch\) is -2.5, .* use BCEWithLogitsLoss/
  ]
} as const;

for (const [name, [call, values, message]] of Object.entries(FAULTS)) {
  test(`${name}: the cell, the line and the value in two clicks`, async ({ lab }) => {
    await lab.open([
      SIMULATED_GPU,
      `def step(batch):\n    # the fault\n    return ${call}`,
      `result = step(torch.tensor(${values}).cuda())`,
      'print(result.sum().item())',
      'never = True'
    ]);
    await lab.runAll();
    await expect(lab.button('cell 4, line 1')).toBeVisible();
    await lab.replay();
    await lab.expectText(
      'The error moved to its real line.',
      'Before: cell 4, line 1',
      'The fault is at cell 2, line 3',
      message,
      'The kernel is still usable.'
    );
    await lab.button('Go to the line').click();
    await expect.poll(() => lab.selection()).toEqual([1, `    return ${call}`]);
    expect(await lab.evaluate('torch.ones(2).cuda().sum().item(), "never" in globals()')).toBe(
      '(2.0, False)'
    );
  });
}

test('guards go off without a restart, and blocking mode still finds the line', async ({ lab }) => {
  await lab.open(BAD_LABEL);
  await lab.runAll();
  await lab.replay();
  await lab.expectText('A guard stopped the value');
  const pid = await lab.pid();
  await lab.panel.getByText('Guards are on').click();
  await lab.expectText('They cannot see threads that were already running');
  await lab.button('Turn off guards').click();
  await expect(lab.panel).not.toContainText('Guards are on');
  await lab.run(1);
  await lab.expectText('CUDA is unusable', 'Blocking mode was on, so this line can be trusted.');
  expect(await lab.pid()).toBe(pid);
});

test('a guard that fires in a DataLoader worker reaches the cell', async ({ lab }) => {
  await lab.open([
    ...BAD_LABEL,
    'def collate(rows):\n    return F.one_hot(torch.tensor(rows), 2)\nlist(torch.utils.data.DataLoader([0, 5], num_workers=1, collate_fn=collate))'
  ]);
  await lab.run(0, 1, 2);
  await lab.replay();
  await expect(lab.heading(LABEL_HEADLINE)).toBeVisible();
  await lab.expectText('A guard stopped the value');
  await lab.run(3);
  await expect(lab.cell(3)).toContainText('DataLoader worker');
  await lab.expectText('is 5, but there are 2 classes');
});

test('a fault in backward() leads to its forward line', async ({ lab }) => {
  await lab.open([
    SIMULATED_GPU,
    'labels = torch.tensor([0, 1]).cuda()\nlogits = torch.zeros(2, 3, device="cuda", requires_grad=True)\nloss = F.cross_entropy(logits, labels)',
    'labels.data[0] = 7\nloss.backward()\ntorch.cuda.synchronize()'
  ]);
  await lab.runAll();
  await lab.expectText('This line cannot be trusted', 'CUDA is unusable');
  await lab.replay();
  await lab.expectText('The fault is in backward()');
  await lab.replay('Find the forward line');
  await lab.expectText('The forward call is at cell 2, line 3');
});

test('a notebook for "cuda" replays on plain CPU PyTorch', async ({ lab }) => {
  const message = 'CUDA error: an illegal memory access was encountered';
  const outputs = [
    {
      output_type: 'error',
      ename: 'RuntimeError',
      evalue: message,
      traceback: [`RuntimeError: ${message}`]
    }
  ];
  await lab.open([
    'import sys, torch\nmodel = torch.nn.Linear(4, 3).cuda()\nx = torch.ones(2, 4, device="cuda:0")',
    { source: 'torch.nn.functional.cross_entropy(model(x), torch.tensor([0, 2]).to(0))', outputs }
  ]);
  await lab.openPanel();
  await lab.expectText('From an earlier run');
  await lab.command('cuda-triage:replay-on-cpu');
  await lab.button('Restart and replay').click();
  await lab.expectText('It ran clean on the CPU.');
  await expect(lab.badge).toHaveText('on the CPU');
  expect(await lab.evaluate('"simulated_gpu" in sys.modules')).toBe('False');

  await lab.edit(1, 'torch.cuda.cudart().cudaProfilerStart()');
  await lab.command('cuda-triage:replay-on-cpu');
  await lab.button('Restart and replay').click();
  await lab.expectText('this code needs a GPU, so the error is the CPU run’s own.');
  await expect(lab.heading('GPU code touched memory that it does not own')).toBeVisible();
  await expect(lab.button('Go to the line')).toHaveCount(0);

  const loss = 'torch.nn.functional.cross_entropy(model(x), torch.tensor([0, 4]).to(0))';
  await lab.edit(1, `with __import__("contextlib").suppress(IndexError): ${loss}`);
  await lab.command('cuda-triage:replay-on-cpu');
  await lab.button('Restart and replay').click();
  await lab.expectText('It was caught', 'cell 2, line 1', 'Target 4', 'Other things to check');

  await lab.edit(1, 'torch.nn.functional.cross_entropy(model(x), torch.tensor([0, 3]).to(0))');
  await lab.command('cuda-triage:replay-on-cpu');
  await lab.button('Restart and replay').click();
  await lab.expectText('The CPU gives this error.', 'gives 3 to model', 'target[1] is 3');

  await lab.edit(1, 'mended = True');
  await lab.run(1);
  await lab.expectText('has since run without this error.', 'Restart to use the GPU again.');
  await expect(lab.panel).not.toContainText('The CPU gives this error.');
  await lab.button('Restart the kernel').click();
  await lab.answer('Restart');
  await expect(lab.badge).toBeEmpty();
  await lab.expectBlocking('off');
  expect(await lab.launchValue('CUDA_VISIBLE_DEVICES')).toBe("''");
});
