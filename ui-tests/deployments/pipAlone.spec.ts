// The wheel in a kernel's environment, where no page has our extension.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { python as testPython, root } from '../../scripts/setup.js';
import { datasetOf, SIMULATED_GPU, training } from '../support/cells.js';
import { expect } from '../support/fixtures.js';
import { run, test, type Installer } from './installing.js';

const LOAD = '%load_ext jupyterlab_cuda_triage';
const ANSWER = 'Row 1,234 of `train_ds`';
const DATA = datasetOf('labels[1234] = 3');
const SITE = 'import sysconfig; print(sysconfig.get_path("purelib"), end="")';

/** As docs/ipython.md installs it. Only PyTorch and what it needs come from the tests' own. */
function withWheel(installer: Installer, requirements: string[]): string {
  const python = installer.environment(requirements);
  installer.withoutNode(
    python,
    '-m',
    'pip',
    'install',
    '--no-deps',
    installer.distribution('.whl')
  );
  const borrowed = [run(testPython, ['-c', SITE]), path.join(root, 'examples')];
  fs.writeFileSync(path.join(run(python, ['-c', SITE]), 'borrowed.pth'), borrowed.join('\n'));
  return python;
}

for (const [name, requirements] of Object.entries({
  '7.34': ['ipython==7.34.0', 'ipykernel==6.17.1'],
  '8': ['ipython<9', 'ipykernel<7']
})) {
  test(`IPython ${name} in a page without our extension`, async ({ lab, useServer, installer }) => {
    const server = await useServer({ python: installer.environment(['jupyterlab']) });
    const kernel = server.addKernelspec({ python: withWheel(installer, requirements) });
    const cells: [string, string][] = [
      [LOAD, 'Guards are on'],
      [
        `${SIMULATED_GPU}\n${DATA}\nprint("IPython", __import__("IPython").__version__)`,
        `IPython ${name}.`
      ],
      [`%%find_cause\n${training()}`, ANSWER],
      [training(), 'CUDA Triage guard (class-label)'],
      ['%find_cause', ANSWER],
      ['%unload_ext jupyterlab_cuda_triage', 'Guards are off'],
      [training(), 'device-side assert triggered'],
      [LOAD, 'A restart is needed'],
      ['1 / 0', 'ZeroDivisionError'],
      ['%find_cause', 'Looking for the cause of the error in cell 7'],
      ['%find_cause', ANSWER]
    ];
    await lab.visit(
      lab.write(
        cells.map(([source]) => source),
        kernel
      )
    );
    expect(await lab.page.evaluate(() => jupyterapp.commands.hasCommand('cuda-triage:open'))).toBe(
      false
    );
    for (const [index, [, expected]] of cells.entries()) {
      await lab.run(index);
      await expect(lab.cell(index).locator('.jp-OutputArea')).toContainText(expected);
    }
  });
}

test('the source distribution installs the command with no Node', ({ installer }) => {
  const python = installer.environment(['pip']);
  const sdist = installer.distribution('.tar.gz');
  installer.withoutNode(python, '-m', 'pip', 'install', '--no-deps', sdist);
  const command = path.join(path.dirname(python), 'cuda-triage');
  const options = { input: 'CUDA error: out of memory', encoding: 'utf8' } as const;
  expect(spawnSync(command, ['-'], options)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('[out-of-memory]')
  });
  const env = { PATH: path.dirname(python) };
  expect(spawnSync(command, ['-'], { ...options, env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('https://nodejs.org')
  });
});
