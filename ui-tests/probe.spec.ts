import { RAISE_ASSERT, waitsFor } from './support/cells.js';
import { expect, test } from './support/fixtures.js';
import { USER_STATE } from './support/lab.js';

test('asking the kernel leaves no trace, whatever the user has shadowed', async ({ lab }) => {
  await lab.open([
    'exec = eval = json = None\nget_ipython().display_formatter.active_types = ["text/plain"]\n1 / 0'
  ]);
  await lab.runAll();
  const before = await lab.evaluate(USER_STATE);
  expect(before).toContain('False)');
  await lab.openPanel();
  await lab.expectBlocking('off');
  expect(await lab.evaluate(USER_STATE)).toBe(before);
});

test('a probe that raises gives "unknown", and spares the last traceback', async ({ lab }) => {
  await lab.open([
    'import sys, types\nsys.modules["torch.cuda"] = types.SimpleNamespace(is_initialized=lambda: [][0])',
    RAISE_ASSERT
  ]);
  await lab.runAll();
  await expect(lab.panel).toContainText('The kernel did not answer.');
  await lab.expectText('variables could not be read: IndexError: list index out of range');
  await lab.expectBlocking('unknown');
  expect(await lab.evaluate('type(sys.last_value).__name__')).toBe("'RuntimeError'");
});

test('a probe that is aborted behind a failing cell is sent again', async ({ lab }) => {
  await lab.open([`${waitsFor('probed')}\n1 / 0`]);
  await lab.startCommand('notebook:run-cell');
  await expect(lab.cell(0).locator('.jp-OutputArea')).toContainText('waiting');
  await lab.openPanel();
  const probes = () => lab.requests.filter(({ call }) => call === 'environment.read').length;
  await expect.poll(probes).toBe(1);
  await lab.expectBlocking('unknown');
  lab.server.write('contents/probed', '');
  await lab.expectBlocking('off');
  expect(probes()).toBeGreaterThan(1);
});

test('the kernel’s own frames are kept with the incident, also for a cell of 2 MB', async ({
  lab,
  page
}) => {
  await lab.open([
    `def step():\n    try:\n        ${RAISE_ASSERT}\n    finally:\n        pass`,
    `step()\n# ${'x'.repeat(2_000_000)}`
  ]);
  await lab.runAll();
  const stored = () =>
    page.evaluate(
      () =>
        Object.entries(sessionStorage).find(([key]) => key.includes('cuda-triage:'))?.[1] ?? '{}'
    );
  await expect
    .poll(async () => JSON.parse(await stored()).incident?.snapshot?.errors[0].stack)
    .toMatchObject([
      { count: 2, line: 1, function: '<module>' },
      { count: 1, line: 3, function: 'step' }
    ]);
  expect((await stored()).length).toBeLessThan(100_000);
});

test('a kernel that holds another version of the agent is sent this one again', async ({ lab }) => {
  const version = '__import__("sys").modules["_cuda_triage_agent"].VERSION';
  await lab.open([`${version} = "other"`]);
  await lab.openPanel();
  await lab.expectBlocking('off');
  const ours = await lab.evaluate(version);
  await lab.runAll();
  await lab.command('cuda-triage:show-gpus');
  await lab.expectText('No PyTorch tensor is on a GPU.');
  expect(await lab.evaluate(version)).toBe(ours);
});
