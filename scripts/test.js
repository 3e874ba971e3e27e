import { runBrowserTests } from './browser.js';
import { python, run, runTool, setUp } from './setup.js';

await setUp();
// Left to itself, Vitest leaves one core idle, which is half of CI's machine.
runTool('vitest/vitest.mjs', 'run', '--dir=src', '--testTimeout=120000', '--maxWorkers=100%');
run(python, '-m', 'pytest', '--numprocesses=2');
runBrowserTests('main');
