import fs from 'node:fs';
import path from 'node:path';
import { root } from '../scripts/setup.js';
import {
  ASSERTION,
  LABEL_HEADLINE,
  RAISE_ASSERT,
  raises,
  sanitizerReport
} from './support/cells.js';
import { expect, OWN_PAGE, test } from './support/fixtures.js';
import type { Lab } from './support/lab.js';

// With the GIL held, ipykernel forwards nothing: neither the words, nor even that the cell began.
const aborts = (words: string) =>
  `import ctypes\ndef launch():\n    c = ctypes.PyDLL(None)\n    c.dprintf(2, b"${words}\\n"); c.abort()`;

/** JupyterLab's own notice that the kernel has died. */
const dismiss = (lab: Lab) => lab.dialog.getByRole('button').last().click();

test('a kernel that aborts is diagnosed on the replay, with its line', async ({ lab }) => {
  await lab.open([
    aborts('CUDA error: an illegal memory access was encountered').replace('CUDA', 'CU" + b"DA'),
    'launch()',
    '%%time\nclass Other:\n    def launch(self):\n        return "cuda"\ndevice = "cuda"\nlaunch()'
  ]);
  await lab.run(0, 1);
  await dismiss(lab);
  await lab.pid();
  await lab.openPanel();
  await lab.expectBlocking('off');
  await expect(lab.heading('No CUDA failure so far')).toBeVisible();

  await lab.run(0, 2);
  await dismiss(lab);
  await lab.expectText('signal SIGABRT', 'It was running cell 3', 'CUDA is to blame is unknown');
  await expect(lab.bar).toContainText('The kernel died');
  await lab.pid();
  await lab.button('Replay with the kernel log').click();
  await lab.expectText('For this one run, what subprocesses and C code print goes to the log');
  await lab.button('Restart and replay').click();
  await dismiss(lab);
  await expect(lab.heading('GPU code touched memory that it does not own')).toBeVisible();
  await lab.expectText('Reported at cell 1, line 4', 'this line can be trusted');
  await expect(lab.panel.getByText(/encountered\s+Fatal Python error: Aborted/)).toBeVisible();
});

test(
  'the ladder: a flood in the log, the sanitizer, a core dump, the report',
  OWN_PAGE,
  async ({ lab, useServer, page }) => {
    const server = await useServer({
      args: [`--CudaTriage.sanitizer=${path.join(root, 'tests/stand_in_launcher.py')}`],
      env: { USER: 'planted_user' }
    });
    server.write('contents/sanitizer.txt', sanitizerReport(17) + sanitizerReport(21));
    server.write('contents/flood.txt', ASSERTION.repeat(50_000));
    // A stand-in for what each tool would leave.
    server.write(
      'contents/tools.py',
      `from os import environ as env, write
if "CUDA_COREDUMP_FILE" in env: open(env["CUDA_COREDUMP_FILE"], "w")
elif "PYTORCH_NO_CUDA_MEMORY_CACHING" in env and "armed" in __import__("os").listdir(): write(1, open("sanitizer.txt", "rb").read())
elif "CUDA_LOG_FILE" in env: write(2, open("flood.txt", "rb").read())`
    );
    await lab.open([
      `import tools\n\n\n\nhidden = 1`,
      `${RAISE_ASSERT}  # planted_user, ${server.token}`
    ]);
    await lab.runAll();
    const main = lab.panel.locator('.jp-mod-main');
    const rungs = ['Find the real line', 'Replay on the CPU', 'Replay under compute-sanitizer'];
    for (const [index, rung] of [...rungs, 'Replay with a core dump'].entries()) {
      await expect(main).toHaveText(rung);
      await lab.replayEverything(rung);
      await lab.expectText('It failed at the same line.', `What was tried (${index + 1})`);
    }
    await lab.expectText(/cuda-gdb -ex 'target cudacore \S+core-dumps/);
    await expect(main).toHaveText('Copy report');

    const other = async (name: string) => {
      await lab.panel.getByText('Other ways to look').click();
      await lab.replayEverything(name);
    };
    await other('Replay with the driver’s log');
    await expect(lab.heading(LABEL_HEADLINE)).toBeVisible();
    await lab.expectText(/failed\.\s\[\d{4,} more like it\]/);
    expect((await lab.panel.textContent())!.length).toBeLessThan(10_000);

    server.write('contents/armed', '');
    await other('Replay under compute-sanitizer');
    await lab.expectText(
      'Invalid __global__ write of size 4 bytes (2 times)',
      'scale scale.cu:12',
      '17 bytes after the nearest allocation at 0x7f00 of size 1,024 bytes'
    );

    await lab.button('Copy report').click();
    const preview = lab.panel.getByLabel('Preview');
    await expect(preview).toHaveValue(
      /sanitizer: .*scale.cu:12.*# <user>, <secret>|<user>, <secret>.*scale.cu:12.*Python 3/s
    );
    await expect(preview).not.toHaveValue(/hidden = 1/);
    await lab.panel.getByLabel('Include the cells’ source').check();
    await expect(preview).toHaveValue(/hidden = 1/);
    const download = page.waitForEvent('download');
    await lab.button('Download').click();
    const markdown = await preview.inputValue();
    expect(fs.readFileSync(await (await download).path(), 'utf8')).toBe(markdown);
    await page.context().grantPermissions(['clipboard-read']);
    await lab.button('Copy to clipboard').click();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(markdown);
  }
);

test(
  'C++ stack traces last one run, and a missing sanitizer changes nothing',
  OWN_PAGE,
  async ({ lab, useServer }) => {
    await useServer({ args: ['--CudaTriage.sanitizer=no-such-program'] });
    await lab.open([raises('CUDA error: unspecified launch failure')]);
    await lab.runAll();
    const pid = await lab.pid();
    await lab.panel.getByText('Other ways to look').click();
    await lab.button('Replay under compute-sanitizer').click();
    await lab.expectText('conda install -c conda-forge cuda-sanitizer-api');
    await expect(lab.button('Restart and replay')).toHaveCount(0);
    await lab.button('Cancel').click();
    expect(await lab.pid()).toBe(pid);
    await expect(lab.badge).toHaveText('');
    await expect(lab.panel.getByRole('alert')).toHaveCount(0);
    await lab.panel.getByText('Other ways to look').click();
    await lab.replay('Replay with C++ stack traces');
    await lab.expectText('It failed at the same line.');
    expect(await lab.launchValue('TORCH_SHOW_CPP_STACKTRACES')).toBe("'1'");
    await lab.page.evaluate(() => jupyterapp.shell.currentWidget.sessionContext.restartKernel());
    expect(await lab.launchValue('TORCH_SHOW_CPP_STACKTRACES')).toBe("'unset'");
  }
);
