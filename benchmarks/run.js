// Runs the benchmarks that are named, or all of them.
import { spawnSync } from 'node:child_process';
import { ensureChromium, PLAYWRIGHT } from '../scripts/browser.js';
import { fail, python, root, setUp } from '../scripts/setup.js';

const BENCHMARKS = {
  scan: [process.execPath, 'benchmarks/scan.js'],
  command: [process.execPath, 'benchmarks/command.js'],
  guards: [python, 'benchmarks/guards.py'],
  nan: [python, 'benchmarks/first_nan.py'],
  cause: [python, 'benchmarks/cause.py'],
  files: [python, 'benchmarks/files.py'],
  carry: [python, 'benchmarks/carry.py'],
  browser: [
    process.execPath,
    PLAYWRIGHT,
    'test',
    '--config=ui-tests',
    '--project=benchmarks',
    '--workers=1'
  ]
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
await setUp();
if (names.includes('browser')) {
  ensureChromium();
}
for (const name of names) {
  const [program, ...args] =
    BENCHMARKS[name] ?? fail(`Choose from: ${Object.keys(BENCHMARKS).join(', ')}`);
  console.log(`\n== ${name}`);
  process.exitCode ||= 0;
  process.exitCode |= spawnSync(program, args, { cwd: root, stdio: 'inherit' }).status ?? 1;
}
