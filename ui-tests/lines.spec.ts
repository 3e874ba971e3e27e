// The table of forms is in src/model/__tests__/blamedLine.spec.ts. These take the whole path.
import { RAISE_MEMORY, SIMULATED_GPU } from './support/cells.js';
import { expect, test } from './support/fixtures.js';

test('the blamed line is the kernel’s own', async ({ lab }) => {
  lab.server.write('contents/script.py', `def step():\n    ${RAISE_MEMORY}\nstep()`);
  const forms: [cell: string, line: number][] = [
    [`try:\n    x = 1\n    ${RAISE_MEMORY}\nexcept KeyboardInterrupt:\n    pass`, 3],
    [`%%time\n\ntry:\n    ${RAISE_MEMORY}\nfinally:\n    x = 2`, 4],
    [
      `%%capture\ntry:\n    ${RAISE_MEMORY}\nexcept Exception as e:\n    raise ValueError() from e`,
      3
    ],
    [
      `import threading\ndef work():\n    ${RAISE_MEMORY}\nt = threading.Thread(target=work)\nt.start(); t.join()`,
      3
    ],
    ['x = 1\n%run script.py', 2]
  ];
  await lab.open(forms.map(([cell]) => cell));
  for (const [index, [, line]] of forms.entries()) {
    await lab.run(index);
    await expect(lab.button(`cell ${index + 1}, line ${line}`)).toBeVisible();
  }
  await lab.expectText('In script.py, line 2, in step');
});

test('a fault that moves inside a module shows both frames, and the main button', async ({
  lab
}) => {
  lab.server.write(
    'contents/tagger.py',
    `import torch
def tag(ids):
    rows = torch.nn.Embedding(5, 2).cuda()(ids)
    return rows.sum().item()`
  );
  await lab.open([
    `${SIMULATED_GPU}\nimport tagger`,
    'try:\n    tagger.tag(torch.tensor([7]).cuda())\nfinally:\n    done = True'
  ]);
  await lab.runAll();
  await lab.expectText('Reported at cell 2, line 2', 'In tagger.py, line 4, in tag');
  await expect(lab.panel.locator('.jp-mod-main')).toBeInViewport({ ratio: 1 });
  await lab.replay();
  await lab.expectText(
    'The error moved to its real line.',
    /Before: cell 2, line 2\s*In tagger.py, line 4/,
    'The fault is at cell 2, line 2',
    'In tagger.py, line 3, in tag',
    /In sparse.py \(torch\), line \d+, in forward/
  );
  await expect(lab.panel.locator('.jp-mod-main')).toBeInViewport({ ratio: 1 });
});
