import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from '../../scripts/setup.js';
import { RAISE_ASSERT } from '../support/cells.js';
import { expect } from '../support/fixtures.js';
import { run, test } from './installing.js';

const NAME = 'jupyterlab-cuda-triage';
const OLDEST_LAB = '4.2.0';

for (const way of ['wheel', 'source distribution', 'git']) {
  test(`from the ${way}: the main job, then nothing left`, async ({
    lab,
    useServer,
    installer
  }) => {
    const python = installer.environment(['jupyterlab']);
    const install = ['-m', 'pip', 'install'];
    if (way === 'git') {
      run(python, [...install, `git+${pathToFileURL(root)}`]);
    } else {
      const file = installer.distribution(way === 'wheel' ? '.whl' : '.tar.gz');
      installer.withoutNode(python, ...install, file);
    }
    const server = await useServer({ python });
    await lab.open([RAISE_ASSERT]);
    await lab.expectMainJob();
    expect(await lab.launchValue()).toBe("'1'");
    await server.stop();

    run(python, ['-m', 'pip', 'uninstall', '--yes', NAME]);
    const everything = fs.readdirSync(path.join(python, '../..'), { recursive: true });
    expect(everything.filter(name => /cuda.triage/.test(String(name)))).toEqual([]);
  });
}

test(`JupyterLab ${OLDEST_LAB}`, async ({ lab, useServer, installer }) => {
  const declared = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
  expect(declared.peerDependencies['@jupyterlab/application']).toBe(`^${OLDEST_LAB}`);
  // That release of JupyterLab cannot start with a later httpx.
  const old = [`jupyterlab==${OLDEST_LAB}`, 'jupyter_server==2.4.0', 'httpx<0.28', 'ipykernel<7'];
  await useServer({ python: installer.environment([...old, installer.distribution('.whl')]) });
  await lab.open(['x = 1', RAISE_ASSERT]);
  await lab.expectMainJob();
  await expect(lab.badge).toHaveText('on');
  await lab.replay();
  await lab.expectText('It failed at the same line.');
  await lab.button('cell 2, line 1').click();
  await expect.poll(() => lab.selection()).toEqual([1, RAISE_ASSERT]);
});

test('the npm tarball gives the command and the library, without JupyterLab', ({ installer }) => {
  const cwd = fs.mkdtempSync(path.join(installer.folder, 'npm-'));
  const tarball = run('npm', ['pack', '--silent', '--pack-destination', cwd], { cwd: root });
  fs.writeFileSync(path.join(cwd, 'package.json'), '{}');
  run('npm', ['install', `./${tarball.trim()}`], { cwd });
  const error = 'RuntimeError: CUDA error: out of memory';
  const command = `echo '${error}' | node_modules/.bin/cuda-triage --json - || echo "status $?"`;
  expect(run('sh', ['-c', command], { cwd })).toMatch(/"family": ?"out-of-memory".*\nstatus 1/);
  const program = `import { diagnose } from '${NAME}/diagnosis'; console.log(diagnose('${error}')[0].family)`;
  expect(run('node', ['--input-type=module', '-e', program], { cwd })).toBe('out-of-memory\n');

  const kilobytes = parseInt(run('du', ['-sk', 'node_modules'], { cwd }));
  console.log(`The npm tarball installs ${kilobytes} KB.`);
  expect(kilobytes).toBeLessThan(15_000);
  const installed = fs.readdirSync(path.join(cwd, 'node_modules'));
  expect(installed.filter(name => /^(@jupyterlab|@lumino|react)/.test(name))).toEqual([]);

  const typed = `import { diagnose, type Finding } from '${NAME}/diagnosis';
    export const found: Finding[] = diagnose([{ output_type: 'stream', text: '' }]);
    // @ts-expect-error A number is no input.
    diagnose(1);`;
  fs.writeFileSync(path.join(cwd, 'typed.mts'), typed);
  const tsc = path.join(root, 'node_modules/typescript/bin/tsc');
  const options = ['--noEmit', '--strict', '--module', 'nodenext'];
  expect(run('node', [tsc, ...options, 'typed.mts'], { cwd })).toBe('');
});
