import { expect, test } from 'vitest';
import { compare, hasLine, sameError } from '../verdict.js';
import { ASSERT, Story } from './story.js';

const failing = (source: string, raises: string, frames: string[] = []) =>
  new Story().run(source, { raises, frames }).incident;
const inFile = (line: number) => [`File /home/a/model.py:${line}, in forward()\n---> ${line} x`];

test('the same line, another line, and another error', () => {
  const before = failing('print(x)', ASSERT);
  expect(compare(before, failing('print(x)', ASSERT))).toBe('same-line');
  expect(compare(before, failing('loss(x)', ASSERT))).toBe('moved');
  expect(compare(before, failing('print(x)', 'CUDA out of memory'))).toBe('different');
});

test('a library status that turns into its cause has moved', () => {
  const before = failing('a @ b', 'CUDA error: CUBLAS_STATUS_NOT_INITIALIZED');
  expect(compare(before, failing('embed(x)', ASSERT))).toBe('moved');
});

test('it can move inside the user’s own file', () => {
  expect(compare(failing('f()', ASSERT, inFile(9)), failing('f()', ASSERT, inFile(4)))).toBe(
    'moved'
  );
});

test('it can move inside a library, but not inside PyTorch’s plumbing', () => {
  const at = (file: string, source: string) =>
    failing('f()', ASSERT, [
      `File /env/site-packages/${file}:5, in Bert.forward(x)\n---> 5 ${source}`
    ]);
  expect(compare(at('bert/model.py', 'mask.all()'), at('bert/model.py', 'embed(x)'))).toBe('moved');
  const plumbing = 'torch/nn/functional.py';
  expect(compare(at(plumbing, 'check(x)'), at(plumbing, 'embed(x)'))).toBe('same-line');
});

test('a line in a file is a known line', () => {
  const printed = (frame: string) =>
    new Story().run('!python train.py', { prints: `${frame}RuntimeError: ${ASSERT}\n` }).incident;
  const [first, second] = [14, 9].map(line => printed(`  File "train.py", line ${line}, in f\n`));
  expect([compare(first!, first!), compare(first!, second!)]).toEqual(['same-line', 'moved']);
  expect([compare(first!, printed('')), hasLine(printed(''))]).toEqual(['same-cell', false]);
});

test('an old error may come back with other numbers', () => {
  expect(sameError('KeyError: <A at 0x7f1>', 'KeyError: <A at 0x55e>')).toBe(true);
  expect(sameError('NameError: x', 'NameError: y')).toBe(false);
  expect(sameError(null, null)).toBe(false);
});
