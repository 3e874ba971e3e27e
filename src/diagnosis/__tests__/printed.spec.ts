import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { python, root } from '../../../scripts/setup.js';
import { arrange } from '../arrange.js';
import { diagnose } from '../index.js';
import { scanOutputs } from '../notebook.js';
import type { Output } from '../types.js';
import { EXAMPLES } from './examples.js';
import { FAILING, HARMLESS, SET_UP } from './printedCells.js';

const errorsIn = (outputs: Output[], source: string) =>
  arrange(scanOutputs(outputs, source)).filter(({ severity }) => severity === 'error');
const stream = (name: string, text: string) => ({ output_type: 'stream', name, text });

describe('in a real kernel', () => {
  const cells = [
    SET_UP,
    ...Object.values(HARMLESS),
    ...Object.values(FAILING).map(([cell]) => cell)
  ];
  let all: Output[][];

  beforeAll(() => {
    const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'cuda-triage-'));
    const env = { ...process.env, PYTHONPATH: path.join(root, 'examples'), IPYTHONDIR: cwd };
    try {
      const answer = execFileSync(python, [path.join(import.meta.dirname, 'run_cells.py')], {
        ...{ cwd, env, input: JSON.stringify(cells) },
        ...{ stdio: 'pipe', encoding: 'utf8', maxBuffer: 2 ** 26 }
      });
      all = JSON.parse(answer) as Output[][];
    } finally {
      fs.rmSync(cwd, { recursive: true });
    }
  }, 180_000);

  function outputsOf(source: string): Output[] {
    const outputs = all[cells.indexOf(source)]!;
    expect(outputs.filter(({ output_type }) => output_type === 'error')).toEqual([]);
    return outputs;
  }

  test.each(Object.entries(HARMLESS))('%s is no failure', (_, source) => {
    const outputs = outputsOf(source);
    // Help for `?` goes to the pager, and not to the cell.
    expect(source.endsWith('?') || /cuda|gpu|assert/i.test(JSON.stringify(outputs))).toBe(true);
    expect(errorsIn(outputs, source).map(({ evidence }) => evidence)).toEqual([]);
  });

  test.each(Object.entries(FAILING))('%s is a failure', (_, [source, family, broke = false]) => {
    const [first] = errorsIn(outputsOf(source), source);
    expect([first?.family, first?.sticky && !first.unproven]).toEqual([family, broke]);
  });
});

test.each([
  ['a handler', 'stdout', 'try:\n    step()\nexcept Exception as e:\n    print(e)', ''],
  ['a logger', 'stderr', 'train()', 'ERROR:root:Training failed: '],
  ['a script', 'stdout', '!python train.py', '']
])('no example is lost when %s prints it', (_, name, source, prefix) => {
  for (const [message] of Object.values(EXAMPLES).flat()) {
    const outputs = [stream(name, `${prefix}${message}\n`)];
    const [inLog] = diagnose(outputs);
    if (inLog?.severity === 'error') {
      expect.soft(errorsIn(outputs, source)[0]?.family, message).toBe(inLog.family);
    }
  }
});

test('in a log, printed text is all there is', () => {
  const outputs = [stream('stdout', 'No CUDA device found, falling back to CPU\n')];
  expect(diagnose(outputs)).toMatchObject([{ family: 'no-device' }]);
  expect(diagnose({ cells: [{ outputs }] })).toMatchObject([{ family: 'no-device' }]);
});
