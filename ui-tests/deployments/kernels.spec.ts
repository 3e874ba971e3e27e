import fs from 'node:fs';
import path from 'node:path';
import { ASSERT_HEADLINE, RAISE_ASSERT, waitsFor } from '../support/cells.js';
import { expect } from '../support/fixtures.js';
import { RESTART } from '../support/lab.js';
import { run, test } from './installing.js';

test('Python 3.8 with ipykernel 6, and nothing of ours', async ({ lab, installer }) => {
  const python = installer.environment(['ipykernel<7'], process.env.OLD_PYTHON ?? 'python3.8');
  const saves = '_ = open("old.pt", "w").write("untrained")';
  await lab.open([`kept = [7]\n${saves}\n${RAISE_ASSERT}`], lab.server.addKernelspec({ python }));
  expect(await lab.evaluate('__import__("sys").version_info[:2]')).toBe('(3, 8)');
  await lab.expectMainJob();
  expect(await lab.evaluate('kept')).toBe('[7]');
  const weights = lab.server.write('contents/old.pt', 'trained');
  await lab.replay();
  await lab.expectText('It failed at the same line.', 'Guards are on');
  expect(fs.readFileSync(weights, 'utf8')).toBe('trained');
  await lab.replay('Replay on the CPU');
  await lab.expectText('“cuda” means the CPU', 'What was tried (3)');
  await lab.command('cuda-triage:check-setup');
  await lab.expectText('Python 3.8');
  await lab.command('cuda-triage:report');
  await expect(lab.panel.getByLabel('Preview')).toHaveValue(/Python 3\.8/);
  await lab.page.evaluate(() => jupyterapp.shell.currentWidget.sessionContext.restartKernel());
  await lab.command('cuda-triage:show-gpus');
  await lab.expectText('No PyTorch tensor is on a GPU.');
  await lab.button('Free memory').click();
  await lab.expectText('The traceback and the output cache were dropped.');
});

test('Python 3.8 recovers an unwatched failure, and finishes a replay with no page', async ({
  lab,
  installer,
  page
}) => {
  const python = installer.environment(['ipykernel<7'], process.env.OLD_PYTHON ?? 'python3.8');
  const kernel = lab.server.addKernelspec({ python });
  const steps = [
    waitsFor('old'),
    'open("went-on", "w").close()',
    `def train():\n    ${RAISE_ASSERT}\ntrain()`
  ];
  await lab.open(steps, kernel);
  const leaveAndReturn = async () => {
    await expect(lab.cell(0).getByText('waiting', { exact: true }).last()).toBeVisible();
    await page.goto('about:blank');
    const gate = lab.server.write('contents/old', '');
    const marker = path.join(lab.server.contents, 'went-on');
    await expect.poll(() => fs.existsSync(marker)).toBe(true);
    await lab.visit(lab.file);
    await lab.openPanel();
    [gate, marker].forEach(file => fs.rmSync(file));
  };
  await lab.startCommand('notebook:run-all-cells');
  await leaveAndReturn();
  await lab.expectText('CUDA is unusable', 'Reported at cell 3, line 2');
  await lab.replayEverything();
  await lab.expectText('Replaying step 1 of 3', 'Running for');
  await leaveAndReturn();
  await lab.expectText('It failed at the same line.', 'cell 3, line 2');
});

test('a Bash kernel is diagnosed and restarted, and gets no agent', async ({ lab, installer }) => {
  const python = installer.environment(['bash_kernel']);
  const prefix = path.join(lab.server.folder, 'bash');
  run(python, ['-m', 'bash_kernel.install', '--prefix', prefix]);
  run('cp', ['-r', path.join(prefix, 'share/jupyter/kernels'), `${lab.server.folder}/data/`]);
  await lab.open([`python3 -c '${RAISE_ASSERT}'`, 'echo "is $CUDA_LAUNCH_BLOCKING."'], 'bash');
  await lab.run(0);
  await expect(lab.heading(ASSERT_HEADLINE)).toBeVisible();
  await lab.button(RESTART).click();
  await lab.answer('Restart');
  await expect(lab.badge).toHaveText('on');
  await lab.expectText('The kernel has restarted since.', 'Only a Python kernel can be asked.');
  await lab.run(1);
  await expect(lab.cell(1).locator('.jp-OutputArea')).toContainText('is 1.');
  await lab.command('cuda-triage:check-setup');
  await lab.expectText('Unknown: Only a Python kernel can be asked.');
  expect(lab.requests.filter(({ silent }) => silent)).toEqual([]);
});
