import { SIMULATED_GPU } from './support/cells.js';
import { expect, test } from './support/fixtures.js';

const MODEL = [
  'class Noise(torch.nn.Module):',
  '    def __init__(self):',
  '        super().__init__()',
  '        self.variance = torch.nn.Parameter(torch.tensor(0.097))',
  '    def forward(self, x):',
  '        return x * self.variance.sqrt()',
  'model = torch.nn.Sequential(torch.nn.Linear(4, 1), Noise(), torch.nn.Sigmoid()).cuda()',
  'optimizer = torch.optim.SGD(model.parameters(), lr=0.01)'
].join('\n');

/** The penalty takes 0.01 off the variance in each step, so the third step of epoch 3 meets -0.003. */
const TRAINING = [
  'for epoch in range(1, 6):',
  '    for x, y in batches:',
  '        optimizer.zero_grad()',
  '        p = model(x.cuda())',
  '        loss = 1e-6 * F.binary_cross_entropy(p, y.cuda()) + model[1].variance',
  '        loss.backward()',
  '        optimizer.step()',
  '        last = loss.item()'
].join('\n');

test('a parameter drifts below 0, and its square root is the first NaN', async ({ lab, page }) => {
  await lab.open([
    SIMULATED_GPU,
    'batches = [(torch.randn(8, 4), torch.ones(8, 1)) for _ in range(4)]',
    MODEL,
    TRAINING
  ]);
  await lab.runAll();
  await lab.replay();
  await expect(lab.button('Find the first NaN')).toHaveClass(/jp-mod-main/);
  await lab.button('Find the first NaN').click();
  // Kept weights would hold the bad value from the start.
  await expect(lab.panel.getByLabel('Order')).toBeEnabled();
  await expect(lab.panel.locator('option[value="needed"]')).toHaveCount(0);
  await lab.button('Restart and replay').click();

  await expect(lab.heading('sqrt was given -0.003, and made NaN')).toBeVisible();
  await lab.expectText(
    'Its input is from model[1].variance. It happened in model[1], in training step 11.',
    'It comes from cell 3, line 6',
    'Keep its input above 0',
    'It failed at the same line.'
  );
  await expect(lab.button('Find the first NaN')).toBeHidden();
  await expect(lab.panel).not.toContainText('Every operation is checked for NaN');
  await lab.expectText('torch.compile runs eagerly');
  await expect(lab.button('Go to the line')).toHaveClass(/jp-mod-main/);
  await lab.button('Go to the line').click();
  await expect
    .poll(() => page.evaluate(() => getSelection()?.toString().trim()))
    .toBe('return x * self.variance.sqrt()');

  // The next cell runs at full speed, under the simulated GPU's mode alone.
  await lab.run(1);
  expect(await lab.evaluate('torch._C._len_torch_dispatch_stack()')).toBe('1');
});
