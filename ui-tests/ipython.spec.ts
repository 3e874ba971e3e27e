import { BAD_LABEL } from './support/cells.js';
import { expect, test } from './support/fixtures.js';

const VERSION = '__import__("_cuda_triage_agent").VERSION';

test('the panel and %load_ext share one agent and one set of guards', async ({ lab }) => {
  await lab.open([`%load_ext jupyterlab_cuda_triage\nloaded = ${VERSION}`, ...BAD_LABEL]);
  await lab.run(0);
  await expect(lab.guardsBadge).toBeVisible();
  await lab.run(1, 2);
  await expect(lab.cell(2)).toContainText('CUDA Triage guard (class-label)');
  await lab.expectText('Guards are on');
  expect(await lab.evaluate(`loaded == ${VERSION}`)).toBe('True');

  await lab.command('cuda-triage:turn-off-guards');
  await expect(lab.guardsBadge).toBeHidden();
  await lab.run(2, 3);
  await expect(lab.cell(3)).toContainText('A restart is needed');
  await lab.expectText('CUDA is unusable');
});
