import { python, run, runBeside, runTool, setUp } from './setup.js';

// The build type-checks the TypeScript source.
await setUp();
const pythonTypes = runBeside(python, '-m', 'mypy');
runTool('eslint/bin/eslint.js', '--max-warnings=0', '.');
runTool('prettier/bin/prettier.cjs', '--check', '.');
runTool('stylelint/bin/stylelint.mjs', 'style/*.css');
run(process.execPath, 'scripts/reference.js', '--check');
run(python, '-m', 'ruff', 'check');
run(python, '-m', 'ruff', 'format', '--check');
await pythonTypes;
