import { BAD_LABEL, RAISE_ASSERT, RAISE_MEMORY, waitsFor, whenBlocking } from './support/cells.js';
import { expect, test } from './support/fixtures.js';

test('cells run out of order, edited, deleted, or with an old NameError', async ({ lab }) => {
  await lab.open([
    'ran.append("top")',
    'ran = []',
    'ran.append("original")\nprint("old output")',
    'ran.append("deleted")',
    RAISE_ASSERT
  ]);
  await lab.run(0, 1, 2, 3, 0, 4);
  await lab.edit(2, 'ran.append("edited")');
  await lab.select(3);
  await lab.command('notebook:delete-cell');
  const edited = (await lab.cells())[2];
  await lab.button('Find the real line').click();
  await lab.planEverything();
  await expect(lab.panel.getByRole('listitem').locator('b')).toHaveText(
    ['Cell 1', 'Cell 2', 'Cell 3', 'Deleted cell', 'Cell 1', 'Cell 4'],
    { useInnerText: true }
  );
  await expect(lab.planStep('Cell 1').first()).toContainText('Failed last time: NameError');
  await expect(lab.planStep('Cell 3')).toContainText('Edited since. The old source runs.');
  await lab.planStep('Cell 2').getByRole('checkbox').uncheck();
  await expect(lab.planStep('Cell 2')).toContainText('Later steps use what it defines: ran');
  await lab.planStep('Cell 2').getByRole('checkbox').check();
  await lab.button('Restart and replay').click();
  await lab.expectText('It failed at the same line.');
  expect(await lab.evaluate('ran')).toBe("['original', 'deleted', 'top']");
  expect((await lab.cells())[2]).toEqual(edited);
});

test('an upload needs a choice, on the cell that calls it', async ({ lab }) => {
  await lab.open([
    'class Model:\n    def push_to_hub(self, name): pushed.append(name)\npushed = []',
    'Model().push_to_hub("me/model")',
    RAISE_ASSERT
  ]);
  await lab.runAll();
  await lab.button('Find the real line').click();
  await lab.planEverything();
  await expect(lab.planStep('Cell 2')).toContainText('Uploads');
  await expect(lab.button('Restart and replay')).toBeDisabled();
  await lab.planStep('Cell 2').getByRole('radio', { name: 'Skip' }).check();
  await lab.edit(0, 'edited = True');
  await expect(lab.planStep('Cell 1')).toContainText('Edited since.');
  await lab.button('Restart and replay').click();
  await lab.expectText('It failed at the same line.');
  expect(await lab.evaluate('pushed')).toBe('[]');
});

const CATCHES = `try:\n${waitsFor('never').replace(/^/gm, '    ')}\nexcept KeyboardInterrupt: pass`;

for (const way of ['Stop', 'Stop after a reload', 'JupyterLab’s Interrupt']) {
  test(`${way} ends a replay whose cell catches it, and no later step runs`, async ({ lab }) => {
    await lab.open([whenBlocking(CATCHES), 'later = 1', RAISE_ASSERT]);
    await lab.runAll();
    await lab.replayEverything();
    await expect(lab.cell(0).locator('.jp-OutputArea')).toContainText('waiting');
    await expect(lab.heading('Replaying step 1 of 3')).toBeVisible();
    if (way.endsWith('reload')) {
      await lab.reload(null);
      await lab.openPanel();
      await lab.expectText('A replay was under way');
    }
    await (way.startsWith('Stop')
      ? lab.button('Stop').click()
      : lab.command('notebook:interrupt-kernel'));
    await lab.expectText('The replay was stopped at step 1 of 3.', 'The kernel is half run');
    await expect(lab.button('Find the real line')).toBeEnabled();
    await expect(lab.badge).toHaveText('on');
    expect(await lab.evaluate('len(In)')).toBe('2');
  });
}

test('an old error on the CPU is not the answer, and a skipped cell gives no verdict', async ({
  lab
}) => {
  const old = 'F.cross_entropy(torch.zeros(1, 3), torch.tensor([7]))';
  await lab.open([BAD_LABEL[0]!, old, 'x = 1', RAISE_ASSERT]);
  await lab.run(0, 1, 2, 3);
  await lab.button('Find the real line').click();
  await lab.planEverything();
  await lab.planStep('Cell 4').getByRole('checkbox').uncheck();
  await lab.button('Restart and replay').click();
  await lab.expectText('No verdict: the cell that failed was not run', 'Reported at cell 4');
  await expect(lab.button('Find the real line')).toBeEnabled();
  expect(await lab.evaluate('In[-1]')).toBe("'x = 1'");
});

test('a failure in a thread that outlasts its cell gets a verdict', async ({ lab }) => {
  await lab.open([
    `import threading, time\ndef work():\n    time.sleep(1)\n    ${RAISE_ASSERT}\nthreading.Thread(target=work).start()`
  ]);
  await lab.runAll();
  await lab.replayEverything();
  await lab.expectText('It failed at the same line.', 'cell 1, line 4');
});

test('not reproduced is not called fixed', async ({ lab }) => {
  await lab.open([`import os\nif not os.environ.get("CUDA_LAUNCH_BLOCKING"): ${RAISE_ASSERT}`]);
  await lab.runAll();
  await lab.replayEverything();
  await lab.expectText('Not reproduced. That does not mean fixed', 'Go on working in debug mode.');

  await lab.edit(0, 'mended = True');
  await lab.command('cuda-triage:find-line');
  await lab.panel.getByLabel('Order').selectOption('Top to bottom');
  await lab.button('Restart and replay').click();
  await lab.expectText('Not reproduced with the cells as you have edited them.');
});

test('not reproduced says when a step was left out', async ({ lab }) => {
  await lab.open(['bad_row = 1', `if "bad_row" in globals(): ${RAISE_ASSERT}`]);
  await lab.runAll();
  await lab.button('Find the real line').click();
  await lab.planEverything();
  await lab.panel.getByRole('checkbox', { name: 'Cell 1' }).uncheck();
  await lab.button('Restart and replay').click();
  await lab.expectText('Not reproduced with 1 step left out.');
});

test('a different error halts it, even under %%capture', async ({ lab }) => {
  await lab.open([`%%capture\n${whenBlocking('1 / 0')}`, 'later = 1', RAISE_ASSERT]);
  await lab.runAll();
  await lab.replayEverything();
  await lab.expectText(
    'A different error came first.',
    'Before: cell 3',
    'It is at cell 1, line 4',
    'ZeroDivisionError'
  );
  expect(await lab.evaluate('len(In)')).toBe('2');

  await lab.edit(0, RAISE_MEMORY);
  await lab.button('Find the real line').click();
  await lab.panel.getByLabel('Order').selectOption('Top to bottom');
  await lab.button('Restart and replay').click();
  await lab.expectText('The GPU ran out of memory', 'A different error came first.');
});

test('input() pauses the replay visibly', async ({ lab }) => {
  await lab.open([whenBlocking('name = input("Name?")'), RAISE_ASSERT]);
  await lab.runAll();
  await lab.replayEverything();
  await lab.expectText('This step is waiting for your input.');
  await lab.cell(0).locator('.jp-Stdin-input').fill('given');
  await lab.page.keyboard.press('Enter');
  await lab.expectText('It failed at the same line.');
});
