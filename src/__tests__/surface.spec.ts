// Programs and saved settings rely on these names. Add to the lists, and never take from them.
import fs from 'node:fs';
import { expect, it } from 'vitest';
import { Command } from '../ui/commandIds.js';
import * as library from '../diagnosis/index.js';

const json = (file: string) => JSON.parse(fs.readFileSync(file, 'utf8'));

it('the package', () => {
  expect(json('package.json')).toMatchObject({
    name: 'jupyterlab-cuda-triage',
    bin: { 'cuda-triage': 'lib/cli.js' },
    exports: { './diagnosis': './lib/diagnosis/index.js' }
  });
});

it('the commands', () => {
  const names =
    'open restart-blocking find-line replay-on-cpu turn-off check-setup show-gpus restart-with-variables report diagnose-text find-cause turn-on-guards turn-off-guards';
  expect(Object.values(Command)).toEqual(names.split(' ').map(name => `cuda-triage:${name}`));
});

it('the settings', () => {
  expect(Object.keys(json('schema/plugin.json').properties)).toEqual([
    'openOnFailure',
    'keepVariables',
    'guardEveryKernel'
  ]);
});

it('the library', () => {
  expect(Object.keys(library)).toEqual(['diagnose']);
  expect(Object.keys(library.diagnose('CUDA error: out of memory')[0]!).join(' ')).toBe(
    'family cause sticky cell line rank severity asynchronous headline explanation evidence checks notes'
  );
});
