// What the other scripts share. It uses Node alone, because it runs before anything is installed.
import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));
const windows = process.platform === 'win32';
const venv = path.join(root, '.venv');
/** @param {string} folder */
export const pythonIn = folder => path.join(folder, windows ? 'Scripts/python.exe' : 'bin/python');
export const python = pythonIn(venv);
const PIP_INSTALL = ['-m', 'pip', 'install', '--quiet'];
const labextension = path.join(root, 'jupyterlab_cuda_triage', 'labextension');

/** @param {string} message @returns {never} */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Runs a program and ends this script if it fails. @param {string} program @param {string[]} args */
export function run(program, ...args) {
  const shell = windows && program === 'npm';
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: 'inherit', shell });
  if (status !== 0) {
    fail(`Failed: ${[program, ...args].join(' ')}${error ? ` (${error.message})` : ''}`);
  }
}

/** Like `run`, but other programs can run until it is awaited. @param {string} program @param {string[]} args */
export async function runBeside(program, ...args) {
  const [status] = await once(spawn(program, args, { cwd: root, stdio: 'inherit' }), 'exit');
  if (status !== 0) {
    fail(`Failed: ${[program, ...args].join(' ')}`);
  }
}

/** Runs a script of an installed npm package. @param {string} script @param {string[]} args */
export function runTool(script, ...args) {
  run(process.execPath, path.join(root, 'node_modules', script), ...args);
}

/**
 * Null if `folder` was installed from these very `inputs`, and else a function that says it now is.
 * @param {string} folder @param {string[]} inputs
 */
function outdated(folder, inputs) {
  const hash = createHash('sha256').update(root);
  inputs.forEach(file => hash.update(fs.readFileSync(path.join(root, file))));
  const digest = hash.digest('hex');
  const stamp = path.join(folder, '.installed-from');
  const current = fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === digest;
  return current ? null : () => fs.writeFileSync(stamp, digest);
}

function systemPython() {
  const recent = 'import sys; sys.exit(sys.version_info < (3, 11))';
  const names = [process.env.PYTHON, 'python3', 'python', 'py'];
  return (
    names.find(name => name && spawnSync(name, ['-c', recent]).status === 0) ??
    fail('Python 3.11 or later is needed. Put it on PATH, or name it in the PYTHON variable.')
  );
}

export function installNodePackages() {
  const done = outdated(path.join(root, 'node_modules'), ['package-lock.json']);
  if (done) {
    run('npm', 'ci', '--include=dev');
    done();
  }
}

/** It runs beside the build, which about halves a first set-up. */
async function installRequirements() {
  if (!fs.existsSync(python)) {
    run(systemPython(), '-m', 'venv', venv);
  }
  // JupyterLab runs scripts of its own from here, and they are no ES modules.
  fs.writeFileSync(path.join(venv, 'package.json'), '{"type": "commonjs"}');
  console.log('Installing JupyterLab and PyTorch in .venv. That takes some minutes.');
  await runBeside(python, ...PIP_INSTALL, '-r', 'requirements-dev.txt');
  // Its tabular half needs neither spaCy nor torchvision, which would replace the pinned PyTorch.
  run(python, ...PIP_INSTALL, '--no-deps', 'fastai==2.8.12');
}

/**
 * JupyterLab reads `dependencies` to say whether an extension suits its version. In package.json
 * its packages are optional peers, so that npm does not install them with the command.
 */
function declareHostVersions() {
  const file = path.join(labextension, 'package.json');
  const manifest = JSON.parse(fs.readFileSync(file, 'utf8'));
  Object.assign(manifest.dependencies, manifest.peerDependencies);
  fs.writeFileSync(file, JSON.stringify(manifest, null, 2));
}

export function build() {
  fs.rmSync(path.join(root, 'lib'), { recursive: true, force: true });
  runTool('typescript/bin/tsc');
  runTool('rolldown/bin/cli.mjs', '--config=scripts/command.config.js');
  fs.copyFileSync(path.join(root, 'lib/cli.js'), path.join(labextension, '../cuda-triage.mjs'));
  runTool(
    '@jupyter/builder/lib/build-labextension.js',
    '--core-package-file=node_modules/@jupyterlab/core-meta/core.package.json',
    root
  );
  declareHostVersions();
}

/** Builds the extension and installs it, with JupyterLab and PyTorch, in `.venv`. */
export async function setUp() {
  const done = outdated(venv, ['requirements-dev.txt', 'pyproject.toml']);
  const installing = done && installRequirements();
  installNodePackages();
  build();
  if (done) {
    await installing;
    // An editable install copies the built extension. A link follows each rebuild instead.
    const link = path.join(venv, 'share/jupyter/labextensions/jupyterlab-cuda-triage');
    fs.rmSync(link, { recursive: true, force: true });
    run(python, ...PIP_INSTALL, '-e', '.');
    fs.rmSync(link, { recursive: true, force: true });
    fs.symlinkSync(labextension, link, 'junction');
    done();
  }
}

/**
 * The interpreter of a further environment, which is kept under `.venv` from run to run.
 * @param {string} name @param {string[]} requirements
 */
export function environment(name, requirements, base = python) {
  const folder = path.join(venv, 'others', name);
  if (!fs.existsSync(pythonIn(folder))) {
    run(base, '-m', 'venv', folder);
  }
  run(pythonIn(folder), ...PIP_INSTALL, ...requirements);
  return pythonIn(folder);
}
