import { expect, it } from 'vitest';
import type { Gpu, GpuProcess } from '../../protocol/gpuSurvey.js';
import { cardRoles, ownersOf } from '../gpuOwners.js';

const process = (pid: number, used: number | null, kernel: string | null): GpuProcess => ({
  pid,
  used,
  kernel,
  name: 'python'
});

const card = (index: number, more: Partial<Gpu> = {}): Gpu => ({
  ...{ index, uuid: `GPU-${index}abc`, name: 'T4', capability: null, total: 16, used: 0 },
  ...{ mig: false, processes: [], unknown: null, ...more }
});

const rolesOf = (gpus: Gpu[], visible?: string) =>
  [...cardRoles(gpus, 'mine', visible)].map(([{ index }, role]) => `${index} ${role}`);

it('a kernel and its workers are one owner, and strangers stay apart', () => {
  const owners = ownersOf([
    process(1, 5, null),
    process(2, 4, 'a'),
    process(3, 3, null),
    process(4, 1, 'a'),
    process(5, 1, 'a')
  ]);
  expect(owners.map(({ pid, used, processCount }) => [pid, used, processCount])).toEqual([
    [2, 6, 3],
    [1, 5, 1],
    [3, 3, 1]
  ]);
});

it('a part of a sum is not given as the whole', () => {
  const owners = ownersOf([process(1, 4, 'a'), process(2, null, 'a'), process(3, 1, 'a')]);
  expect(owners).toMatchObject([{ used: null, processCount: 3 }]);
});

it('the driver’s word on the card in use beats the variable', () => {
  const gpus = [
    card(0, { processes: [process(1, 1, 'other')] }),
    card(1, { processes: [process(2, 1, 'mine')] })
  ];
  expect(rolesOf(gpus, '0')).toEqual(['1 in-use']);
});

it.each([
  ['GPU-1abc', ['1 assigned']],
  ['GPU-2', ['2 assigned']],
  ['2, 0', ['2 assigned', '0 assigned']],
  ['1,-1,2', ['1 assigned']],
  ['GPU-', []],
  ['7', []],
  ['', []],
  [undefined, []]
])('CUDA_VISIBLE_DEVICES=%s', (visible, roles) => {
  expect(rolesOf([card(0), card(1), card(2)], visible)).toEqual(roles);
});

it('a number says nothing among unequal cards, but a UUID does', () => {
  const gpus = [card(0), card(1, { name: 'A100' })];
  expect([rolesOf(gpus, '0'), rolesOf(gpus, 'GPU-0abc')]).toEqual([[], ['0 assigned']]);
});
