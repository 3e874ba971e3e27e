// Makes the pictures in docs/images. The GPU and the driver in them are stand-ins.
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/setup.js';
import { gpuOf, LABEL_HEADLINE } from '../support/cells.js';
import { expect, test } from '../support/fixtures.js';
import { RESTART } from '../support/lab.js';
import { withStandInDriver } from '../support/native.js';

const image = (name: string) => path.join(root, 'docs/images', `${name}.png`);

test('the example', async ({ lab, page, useServer }) => {
  // Tracebacks then show "~" in place of the checkout.
  const server = await useServer({ env: { HOME: path.resolve(root) } });
  server.write(
    'contents/wrong-line.ipynb',
    fs.readFileSync(path.join(root, 'examples/wrong-line.ipynb'))
  );
  await lab.visit('wrong-line.ipynb');
  await lab.command('application:toggle-left-area');
  await lab.runAll();
  await expect(lab.heading(LABEL_HEADLINE)).toBeVisible();
  await lab.expectBlocking('off');
  await lab.bar.scrollIntoViewIfNeeded();
  await lab.panel.screenshot({ path: image('failure') });
  await lab.button('Find the cause').click();
  await lab.expectText('row 12,345', 'then restart');
  await lab.bar.scrollIntoViewIfNeeded();
  await page.screenshot({ path: image('cause') });
  await lab.button('Find the real line').click();
  await lab.expectText('It starts from your variables', 'That needs');
  await lab.panel.screenshot({ path: image('plan') });
  await lab.button('Restart and replay').click();
  await lab.expectText('The error moved to its real line.');
  await lab.panel.screenshot({ path: image('verdict') });
});

test('a restart that keeps the variables', async ({ lab }) => {
  lab.server.write(
    'contents/kept.ipynb',
    fs.readFileSync(path.join(root, 'examples/wrong-line.ipynb'))
  );
  await lab.visit('kept.ipynb');
  await lab.runAll();
  await lab.button(RESTART).click();
  await expect(lab.button('Rebuild what was lost')).toBeVisible();
  await lab.panel.screenshot({ path: image('kept') });
});

test('a guard', async ({ lab }) => {
  lab.server.write(
    'contents/guarded.ipynb',
    fs.readFileSync(path.join(root, 'examples/wrong-line.ipynb'))
  );
  await lab.visit('guarded.ipynb');
  await lab.command('cuda-triage:turn-on-guards');
  await lab.runAll();
  await lab.expectText('Row 12,345', 'The kernel is still usable.');
  await lab.panel.screenshot({ path: image('guard') });
});

test('memory and set-up', async ({ lab }) => {
  const kernel = withStandInDriver(lab.server, { STAND_IN_CAPABILITY: '120' });
  lab.server.write(
    'contents/site-packages/stand_in.py',
    'def attention(x):\n    __tracebackhide__ = True\n    return x.new_empty(2**30)'
  );
  await lab.visit(
    lab.write(
      [
        `${gpuOf(24)}\nmodel = layer_on_gpu(2**16, 2**15)\noutputs = [on_gpu(2**28) for _ in range(5)]`,
        'import sys; sys.path.append("site-packages")\nfrom stand_in import attention\ndef step():\n    hidden = on_gpu(2**30, 2)\n    scores = attention(hidden)\nstep()'
      ],
      kernel,
      'stand-in.ipynb'
    )
  );
  await lab.runAll();
  await lab.expectText('The last traceback 8');
  await lab.panel.screenshot({ path: image('memory') });
  await lab.button('Check my set-up').click();
  await lab.expectText('CPU-only build');
  await lab.panel.screenshot({ path: image('setup') });
});
