import { BAD_LABEL, LABEL_HEADLINE } from './support/cells.js';
import { expect, test } from './support/fixtures.js';
import { Lab } from './support/lab.js';

test('a second tab follows the first: its restart, its guards and its CPU run', async ({
  lab,
  page
}) => {
  await lab.open(BAD_LABEL);
  const second = new Lab(await page.context().newPage(), lab.server);
  try {
    await second.visit(lab.file);
    await lab.run(0, 1, 2);
    await expect(second.heading(LABEL_HEADLINE)).toBeVisible();
    await second.expectText('CUDA is unusable', 'Reported at cell 3, line 2');
    await second.expectBlocking('off');

    await lab.button('Restart with CUDA_LAUNCH_BLOCKING=1').click();
    await second.expectBlocking('on');
    await second.expectText('The kernel has restarted since.');
    await expect(second.panel).not.toContainText('CUDA is unusable');
    await expect(second.badge).toHaveText('on');

    await lab.replayEverything();
    await lab.expectText('A guard stopped the value');
    await second.panel.getByText('Guards are on').click();
    await second.button('Turn off guards').click();
    await expect(lab.panel).not.toContainText('Guards are on');

    await lab.button('Turn off debug mode').click();
    await lab.answer('At next restart');
    await expect(second.badge).toHaveText('on until restart');

    await lab.command('cuda-triage:replay-on-cpu');
    await lab.button('Restart and replay').click();
    await expect(second.badge).toHaveText('on the CPU');
    await second.expectText('“cuda” means the CPU');
  } finally {
    await second.page.close();
  }
});
