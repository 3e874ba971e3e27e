import { expect, it } from 'vitest';
import { composed } from '../../diagnosis/composed.js';
import type { Holders } from '../../protocol/gpuMemory.js';
import { nextStepAfter } from '../stillHeld.js';

const GIB = 2 ** 30;
const variable = (name: string, kind: string, gib: number, graph = false) => ({
  ...{ name, kind, graph },
  bytes: gib * GIB
});
const model = variable('model', 'Net', 8);

function advice(variables: Holders['variables'], { unnamed = 0, freed = 0 } = {}) {
  const allocated = variables.reduce((sum, { bytes }) => sum + bytes, unnamed * GIB);
  const holders = { variables, allocated, smaller: 0, traceback: 0, outputs: 0, complete: true };
  const next = nextStepAfter({ allocated: freed * GIB, reserved: freed * GIB }, holders);
  return next && { said: composed([next.text]).explanation.replace(/\s/g, ' '), code: next.code };
}

it('names the variable that holds the memory, also where a little was freed', () => {
  for (const freed of [0, 0.5]) {
    const next = advice([model], { freed });
    expect(next?.said).toContain('`model` still holds 8 GiB');
    expect(next?.code).toBe('del model');
  }
});

it('has nothing to add where the bulk was freed', () => {
  expect(advice([model], { freed: 9 })).toBeNull();
});

it('gives up large results before the model, but not small ones', () => {
  expect(advice([model, variable('outputs', 'list', 5)])?.code).toBe('del outputs');
  expect(advice([model, variable('batch', 'Tensor', 0.1)])?.code).toBe('del model');
});

it('blames a graph only where a variable keeps one and much has no name', () => {
  const losses = variable('losses', 'list', 2 ** -20, true);
  const next = advice([model, losses], { unnamed: 12 });
  expect(next?.said).toContain('`losses` keeps an autograd graph, which may hold up to 12 GiB');
  expect(next?.code).toBe('del losses');
  expect(advice([model, losses], { unnamed: 0.1 })?.code).toBe('del model');
});

it('offers a restart where no variable would help', () => {
  const next = advice([variable('batch', 'Tensor', 0.1)], { unnamed: 12 });
  expect(next).toEqual({ said: expect.stringMatching(/12.1 GiB.*A restart/), code: undefined });
});

it('points elsewhere where this kernel holds next to nothing', () => {
  expect(advice([])?.said).toContain('hold only 0 bytes');
  expect(advice([], { unnamed: 2 ** -6 })?.said).toContain('hold only 16 MiB');
});

it('writes code only for a whole Python name', () => {
  const codeFor = (name: string) => advice([variable(name, 'list', 4)])?.code;
  expect(['größe_2', 'x; print(1)', 'a\n', 'a'.repeat(80)].map(codeFor)).toEqual([
    'del größe_2',
    undefined,
    undefined,
    undefined
  ]);
});
