// What a kernel does while no page is open.
import fs from 'node:fs';
import path from 'node:path';
import {
  ASSERT_HEADLINE,
  BAD_LABEL,
  LABEL_HEADLINE,
  RAISE_ASSERT,
  RAISE_MEMORY,
  MEMORY_HEADLINE,
  SIMULATED_GPU,
  waitsFor,
  whenBlocking
} from './support/cells.js';
import { expect, test } from './support/fixtures.js';
import { Lab } from './support/lab.js';

const UNWATCHED = 'This kernel ran while this page was not watching';

/** One bad row in 50,000, three embeddings, and a shuffled loader. */
const overnight = (gate: string) => [
  SIMULATED_GPU,
  'rows = torch.randint(0, 50, (50_000, 3))\nrows[31_337, 2] = 200\n\n',
  'embs = torch.nn.ModuleList(torch.nn.Embedding(n, 4) for n in (50, 200, 200)).cuda()',
  waitsFor(gate),
  [
    'for batch in torch.utils.data.DataLoader(rows, batch_size=5000, shuffle=True):',
    '    batch = batch.cuda()',
    '    parts = [emb(batch[:, column]) for column, emb in enumerate(embs)]',
    '    total = torch.cat(parts, 1).sum().item()'
  ].join('\n'),
  'print("never")'
];

/** Leaves the page, lets the kernel go on, and waits until it has nothing left to do. */
async function whileAway(lab: Lab, gate: string, leave: () => Promise<unknown>, done?: string) {
  const id = await lab.kernelId();
  const model = async () =>
    (await (await lab.server.call('GET', `api/kernels/${id}`)).json()) as Record<string, unknown>;
  await leave();
  await expect.poll(model).toMatchObject({ connections: 0 });
  lab.server.write(`contents/${gate}`, '');
  if (done) {
    await expect.poll(() => fs.existsSync(path.join(lab.server.contents, done))).toBe(true);
  }
  await expect.poll(model).toMatchObject({ execution_state: 'idle' });
}

test('a failure overnight, with the browser closed, is there as if it had been watched', async ({
  lab,
  browser
}) => {
  const evening = new Lab(await browser.newPage(), lab.server);
  await evening.open(overnight('night'));
  await evening.startCommand('notebook:run-all-cells');
  await expect(evening.cell(3).locator('.jp-OutputArea')).toContainText('waiting');
  await whileAway(evening, 'night', () => evening.page.close());

  await lab.visit(evening.file);
  expect(lab.requests).toEqual([]);
  await lab.openPanel();
  await lab.expectText('CUDA is unusable', 'Reported at cell 5, line 4', 'cannot be trusted');
  await expect(lab.bar).toBeVisible();
  await lab.button('Find the real line').click();
  await lab.planEverything();
  await expect(lab.panel.getByRole('listitem').locator('b')).toHaveText(
    [1, 2, 3, 4, 5].map(number => `Cell ${number}`)
  );
  await lab.button('Restart and replay').click();
  await lab.expectText('The fault is at cell 5, line 3', 'is 200');
});

test('an open panel says what it has missed, and asks only after a click', async ({
  lab,
  page
}) => {
  await lab.open([waitsFor('reloading'), RAISE_MEMORY]);
  await lab.openPanel();
  await expect(lab.heading('No CUDA failure so far')).toBeVisible();
  await lab.startCommand('notebook:run-all-cells');
  await expect(lab.cell(0).locator('.jp-OutputArea')).toContainText('waiting');
  await lab.untilLayoutIsSaved();
  await whileAway(lab, 'reloading', () => page.goto('about:blank'));
  lab.requests.length = 0;
  await page.goBack();
  await expect(lab.heading(UNWATCHED)).toBeVisible();
  expect(lab.requests).toEqual([]);
  await lab.button('See what happened').click();
  await expect(lab.heading(MEMORY_HEADLINE)).toBeVisible();
  await lab.expectText('cell 2, line 1');
});

test('a saved error shows in a panel that is already open', async ({ lab }) => {
  await lab.open(['1']);
  await lab.openPanel();
  const evalue = 'CUDA error: device-side assert triggered';
  const error = { output_type: 'error', ename: 'RuntimeError', evalue, traceback: [] };
  await lab.openAnother(lab.write([{ source: 'train()', outputs: [error] }]));
  await expect(lab.heading(ASSERT_HEADLINE)).toBeVisible();
  await lab.button('Dismiss').click();
  await lab.closePanel();
  await lab.openPanel();
  await expect(lab.heading('No CUDA failure is open')).toBeVisible();
});

test('a replay goes on when its tab closes, and another browser gets its result', async ({
  lab,
  browser
}) => {
  const first = new Lab(await browser.newPage(), lab.server);
  const saves = `${whenBlocking(waitsFor('closed'))}\nopen("closed.pt", "w").write("untrained")`;
  const marks = whenBlocking('open("went-on", "w").close()');
  await first.open([saves, marks, ...BAD_LABEL]);
  await first.runAll();
  const file = lab.server.write('contents/closed.pt', 'trained');
  await first.replayEverything();
  await first.expectText('Replaying step 1 of 5', /Running for \d.* It took .* last time/);
  await whileAway(first, 'closed', () => first.page.close(), 'went-on');
  await expect.poll(() => fs.readFileSync(file, 'utf8')).toBe('trained');

  await lab.visit(first.file);
  await expect(lab.bar).toBeVisible();
  await lab.openPanel();
  await expect(lab.heading(LABEL_HEADLINE)).toBeVisible();
  await lab.expectText('The error moved to its real line.', 'Before: cell 5', 'cell 4, line 2');
  await lab.expectText('Files: 1 put back, 2 new');
});

test('after a reload in mid-replay, the blamed cell is told from its twin', async ({ lab }) => {
  const twin = `if "bad" in globals(): ${RAISE_ASSERT}`;
  await lab.open([whenBlocking(waitsFor('twins')), twin, 'bad = 1', twin]);
  await lab.runAll();
  await lab.command('docmanager:save');
  await lab.replayEverything();
  await expect(lab.cell(0).locator('.jp-OutputArea')).toContainText('waiting');
  await lab.reload(null);
  await lab.openPanel();
  lab.server.write('contents/twins', '');
  await lab.expectText('It failed at the same line.', 'cell 4, line 1');
  await expect(lab.bar).toBeVisible();
});
