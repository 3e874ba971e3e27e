// "Keep my variables". The GPU is the simulated one.
import fs from 'node:fs';
import path from 'node:path';
import { RAISE_ASSERT, RAISE_MEMORY, SIMULATED_GPU, waitsFor } from './support/cells.js';
import { expect, OWN_PAGE, test } from './support/fixtures.js';
import { RESTART, type Lab } from './support/lab.js';
import { NO_SERVER_EXTENSION } from './support/server.js';

const KEEP = 'Keep my variables';
const BACK = /^Your variables are back/;

/** A line that counts its runs in a folder that no replay puts back. */
const tally = (lab: Lab, name: string) => ({
  line: `os.makedirs("__pycache__", exist_ok=True); open("__pycache__/${name}", "a").write("x")`,
  runs: () => fs.readFileSync(path.join(lab.server.contents, '__pycache__', name)).length
});

const savedFiles = ({ server }: Lab, kernel: string) =>
  fs.readdirSync(path.join(server.folder, 'records')).filter(name => name.includes(kernel));

const NET = [
  'class Net(torch.nn.Module):',
  '    def __init__(self):',
  '        super().__init__()',
  '        self.out = torch.nn.Linear(4, 3)',
  '    def forward(self, x, y):',
  '        return F.cross_entropy(self.out(x * SCALE), y)'
].join('\n');

test('after a sticky error, one click keeps the data and names the model', async ({ lab }) => {
  const slow = tally(lab, 'tokenising');
  await lab.open([
    `import os, datasets, pandas as pd, tokenizers, transformers\n${SIMULATED_GPU}`,
    `SCALE = 2\n${NET}\nclass Notes:\n    def scaled(self): return self.size * SCALE`,
    [
      slow.line,
      'frame = pd.DataFrame({"text": ["a b a b", "b a b a"] * 4, "label": [0, 1, 2, 3] * 2})',
      'words = tokenizers.Tokenizer(tokenizers.models.WordLevel({"a": 0, "b": 1}, "a"))',
      'words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()',
      'tok = transformers.PreTrainedTokenizerFast(tokenizer_object=words)',
      'tok.add_tokens(["new"])',
      'ds = datasets.Dataset.from_pandas(frame).map(lambda row: tok(row["text"]))',
      'notes = Notes(); notes.size, notes.frame = 21, frame'
    ].join('\n'),
    'model = Net().cuda()',
    [
      'x = torch.tensor(ds["input_ids"][:]).float().cuda()',
      'loss = model(x, torch.tensor(ds["label"][:]).cuda())',
      'print(loss.item())'
    ].join('\n')
  ]);
  await lab.runAll();
  await expect(lab.panel.getByRole('checkbox', { name: KEEP }).first()).toBeChecked();
  await lab.button(RESTART).click();
  await expect(lab.heading(BACK)).toBeVisible();
  await lab.expectBlocking('on');
  await lab.expectText(
    /Lost with the GPU’s memory: model/,
    'A rebuilt model is untrained',
    'Set-up calls were not repeated: simulated_gpu.install'
  );
  expect(await lab.launchValue()).toBe("'1'");
  expect(
    await lab.evaluate(
      'frame.shape, tok("b new").input_ids, ds[1]["input_ids"], notes.scaled(), notes.frame is frame, type(notes) is Notes, "model" in globals()'
    )
  ).toBe('((8, 2), [1, 2], [1, 0, 1, 0], 42, True, True, False)');
  expect(savedFiles(lab, await lab.kernelId())).toEqual([]);

  await lab.button('Rebuild what was lost').click();
  await lab.expectText('Rebuilt with no training: model');
  // The line is in a class that no cell of this process has defined.
  await lab.run(4);
  await lab.expectText('cell 2, line 7', 'this line can be trusted');
  expect(slow.runs()).toBe(1);
});

test('from a healthy kernel, training goes on bit for bit', async ({ lab }) => {
  // A real GPU is there in every process, so its stand-in is installed at start-up.
  const kernel = lab.server.addKernelspec({
    startup: 'import simulated_gpu; simulated_gpu.install()'
  });
  const train = 'train(5)';
  await lab.open(
    [
      [
        'import torch\nimport torch.nn.functional as F\ntorch.manual_seed(0)\nSCALE = 2',
        NET,
        'model = Net().cuda()',
        'optimizer = torch.optim.Adam(model.parameters())',
        'scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 3)',
        'def train(steps):',
        '    for _ in range(steps):',
        '        optimizer.zero_grad()',
        '        model(F.dropout(torch.randn(8, 4).cuda()), torch.randint(3, [8]).cuda()).backward()',
        '        optimizer.step(); scheduler.step()'
      ].join('\n'),
      train
    ],
    kernel
  );
  const weights = () =>
    lab.evaluate('str([(str(p.device), p.tolist()) for p in model.parameters()])');
  await lab.run(0, 1, 1);
  const unbroken = await weights();
  expect(unbroken).toContain('cuda:0');
  await lab.run(0, 1);
  expect(await weights()).not.toBe(unbroken);
  await lab.turnOn();
  await expect(lab.heading('Your variables are back')).toHaveText('Your variables are back');
  await lab.button('Turn off debug mode').click();
  await lab.answer('Restart now');
  await lab.expectBlocking('off');
  await lab.run(1);
  expect(await weights()).toBe(unbroken);
});

test('the replay starts from what was kept, and acts on nothing twice', async ({ lab }) => {
  const slow = tally(lab, 'loading');
  await lab.open([
    `import os, time\n${SIMULATED_GPU}`,
    `${slow.line}\ntime.sleep(0.2)\nraw, labels = torch.full((4, 4), 255.0), torch.tensor([0, 1, 3, 2])`,
    `SCALE = 1\n${NET}`,
    'x, history, limit = raw.clone(), [], 4',
    'x = x / 255\nhistory.append(limit)\nmodel = Net().cuda()',
    'history.append("run")\nloss = model(x.cuda(), labels.cuda())\nloss.item()',
    'limit = 20'
  ]);
  await lab.run(0, 1, 2, 3, 4, 5, 6);
  await lab.button('Find the real line').click();
  await lab.expectText(
    /It starts from your variables, which saves [\d.]+ s/,
    'in place of their present values: x, history.'
  );
  await expect(lab.planStep('Cell 1')).toContainText('Only its set-up lines run.');
  await expect(lab.panel.getByRole('listitem').locator('b')).toHaveText([
    'Cell 1',
    'Cell 4',
    'Cell 5',
    'Cell 6'
  ]);
  await lab.button('Restart and replay').click();
  await lab.expectText('The error moved to its real line.', 'cell 3, line 7');
  expect([await lab.evaluate('x.max().item(), history, limit'), slow.runs()]).toEqual([
    "(1.0, [4, 'run'], 20)",
    1
  ]);
});

test('a short plan that does not fail is no verdict, and the full one is next', async ({ lab }) => {
  await lab.open([
    'import os, sys\nvalue = (vars(sys).update(hidden=1), 7)[1]',
    `if hasattr(sys, "hidden"): ${RAISE_ASSERT}`,
    'later, value = value + 1, 9'
  ]);
  await lab.run(0, 1, 2);
  await lab.replay();
  await lab.expectText('No verdict: it did not fail with your kept variables.');
  await lab.button('Find the real line').click();
  await lab.expectText('The short plan gave no verdict');
  await lab.button('Restart and replay').click();
  await lab.expectText('It failed at the same line.');
  expect(await lab.evaluate('value, later')).toBe('(9, 8)');
});

const blocksIn = (method: string, file: string) =>
  [
    'import os, time',
    'class Slow:',
    '    def __getstate__(self): return 1',
    `    def ${method}(self, *state):`,
    `        while not os.path.exists("${file}"): time.sleep(0.02)`,
    '        return 1',
    'before, slow, after = 1, Slow(), 2'
  ].join('\n');

test('a variable that hangs can be skipped, and Stop leaves the kernel as it is', async ({
  lab
}) => {
  await lab.open([blocksIn('__getstate__', 'never'), RAISE_ASSERT]);
  await lab.runAll();
  const pid = await lab.pid();
  await lab.button(RESTART).click();
  await expect(lab.button('Skip slow')).toBeVisible();
  await lab.button('Stop').click();
  await lab.expectBlocking('off');
  expect(await lab.pid()).toBe(pid);
  await lab.button(RESTART).click();
  await lab.button('Skip slow').click();
  await lab.expectText('Skipped: slow');
  expect(await lab.evaluate('before, after')).toBe('(1, 2)');
});

test('a busy kernel keeps its variables after an interrupt, and a hung one restarts without them', async ({
  lab
}) => {
  const deaf = 'import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)';
  await lab.open([`kept = 7\n${waitsFor('never')}`, `${deaf}\n${waitsFor('never')}`]);
  await lab.openPanel();
  const whileBusy = async (cell: number, button: string) => {
    await lab.select(cell);
    await lab.startCommand('notebook:run-cell');
    await expect(lab.cell(cell).locator('.jp-OutputArea')).toContainText('waiting');
    await lab.button(button).click();
    await expect(lab.dialog).toContainText('Nothing is kept while it is busy.');
    await lab.answer('Interrupt and keep them');
  };
  await whileBusy(0, RESTART);
  await lab.expectBlocking('on');
  expect(await lab.evaluate('kept')).toBe('7');
  await whileBusy(1, 'Turn off debug mode');
  await lab.button('Restart without them').click();
  await lab.expectBlocking('off');
  expect(await lab.evaluate('"kept" in globals()')).toBe('False');
});

test(
  'without the server extension, a reload loses nothing, and the choice is remembered',
  OWN_PAGE,
  async ({ lab, page, useServer }) => {
    await useServer({ args: NO_SERVER_EXTENSION });
    lab.server.write(
      'contents/witness.py',
      'import os\nsaw = os.environ.get("CUDA_LAUNCH_BLOCKING")'
    );
    await lab.open(['import witness\nkept = 7', RAISE_ASSERT]);
    await lab.runAll();
    // The server restarts the kernel, and this page never hears of it.
    const restarted = new Promise(
      resolve => void page.route('**/restart?*', route => route.fetch().then(resolve))
    );
    await lab.button(RESTART).click();
    await restarted;
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    await lab.reload();
    await lab.command('cuda-triage:open');
    await expect(lab.heading(BACK)).toBeVisible();
    expect(await lab.evaluate('kept, witness.saw')).toBe("(7, '1')");

    await lab.button('Turn off debug mode').click();
    await lab.dialog.getByRole('checkbox', { name: KEEP }).uncheck();
    await lab.answer('Restart now');
    await lab.expectBlocking('off');
    expect(await lab.evaluate('"kept" in globals()')).toBe('False');
    await expect(lab.panel.getByRole('checkbox', { name: KEEP })).not.toBeChecked();
    await lab.expectText('Variables are lost.');
    const saved = () => lab.server.call('GET', 'lab/api/settings/jupyterlab-cuda-triage:plugin');
    await expect
      .poll(async () => (await (await saved()).json()).settings)
      .toEqual({ keepVariables: false });
  }
);

test(
  'a new tab that saw no cell run keeps the variables all the same',
  OWN_PAGE,
  async ({ lab, page }) => {
    await lab.open([`kept = 7\n${RAISE_MEMORY}`]);
    await lab.runAll();
    await lab.button('Dismiss').click();
    await lab.command('docmanager:save');
    await page.evaluate(() => addEventListener('pagehide', () => sessionStorage.clear()));
    await lab.reload();
    await lab.command('cuda-triage:open');
    await expect(lab.heading('No CUDA failure is open')).toBeVisible();
    await lab.button(RESTART).click();
    await lab.answer('Restart');
    await lab.expectBlocking('on');
    expect(await lab.evaluate('kept')).toBe('7');
  }
);
