import type { TranslationBundle } from '@jupyterlab/translation';
import { expect, test } from 'vitest';
import { composed } from '../../diagnosis/composed.js';
import { diagnoseText } from '../../diagnosis/plainText.js';
import type { Versions } from '../../protocol/setupFacts.js';
import { liveChecks } from '../liveChecks.js';

const trans = {
  __: (text: string, ...values: string[]) => composed([[text, ...values]]).explanation
} as TranslationBundle;

const OLD_VISION: Versions = {
  executable: '/env/bin/python',
  python: '3.11.9',
  system: 'Linux x86_64',
  packages: { torch: '2.6.0+cu124', torchvision: '0.19.0+cu124' },
  wheels: {
    torch: { tag: 'cu124', cuda: ['12.4'] },
    torchvision: { tag: 'cu124', cuda: ['12.4'], requires: { torch: '==2.4.0' } }
  }
};
const NO_OPERATOR = 'RuntimeError: operator torchvision::nms does not exist';

function advice(message: string, versions?: Versions, subprocess = false): string[] {
  const found = { ...diagnoseText(message)[0]!, subprocess };
  const snapshot = { errors: [], frames: [], torchVersion: null, libraries: null, versions };
  return liveChecks({ findings: [found], snapshot }, trans).map(
    ({ text, snippet }) => `${text} ${snippet?.code ?? ''}`
  );
}

test('the package that does not match leads, with its command', () => {
  const checks = advice(NO_OPERATOR, OLD_VISION);
  expect(checks[0]).toMatch(/torchvision 0\.19\.0.*2\.6\.0.*pip install/s);
  expect(checks.length).toBeLessThanOrEqual(3);
});

test.each([
  'ImportError: libcudnn.so.8: cannot open shared object file: No such file or directory',
  'RuntimeError: CUDA out of memory in torchvision'
])('it has no part in %s', message => {
  expect(advice(message, OLD_VISION).join()).not.toContain('0.19.0');
});

test('a script is not judged by the kernel’s packages', () => {
  expect(advice(NO_OPERATOR, OLD_VISION, true)).toEqual(advice(NO_OPERATOR));
});

test('a CPU-only build explains a missing GPU', () => {
  const cpu = { ...OLD_VISION, packages: { torch: '2.6.0' }, wheels: { torch: { tag: 'cpu' } } };
  const message = 'RuntimeError: No CUDA GPUs are available';
  expect(advice(message, cpu)[0]).toContain('PyTorch 2.6.0 is a CPU-only build');
  expect(advice(message, OLD_VISION)[0]).not.toContain('PyTorch 2.6.0');
});

test.each([
  ['RuntimeError: Cannot find a working triton installation.', /triton-windows/],
  ['OSError: CUDA_HOME environment variable is not set.', /CPU-only/]
])('a CUDA build on Linux rules out a guess about %s', (message, guess) => {
  expect(advice(message).join()).toMatch(guess);
  expect(advice(message, OLD_VISION).join()).not.toMatch(guess);
});

test('a kernel on Windows gets no advice for Linux', () => {
  const windows = { ...OLD_VISION, system: 'Windows AMD64' };
  const message =
    'RuntimeError: cuDNN version incompatibility: PyTorch was compiled against (9, 1, 0)';
  expect(advice(message).join()).toMatch(/LD_LIBRARY_PATH|\/proc/);
  expect(advice(message, windows).join()).not.toMatch(/LD_LIBRARY_PATH|\/proc/);
});

test.each([
  'AssertionError: Torch not compiled with CUDA enabled',
  'RuntimeError: No CUDA GPUs are available'
])('no check pins the CPU-only PyTorch that is behind %s', message => {
  const checks = advice(`${message} (torchvision)`, {
    ...OLD_VISION,
    packages: { torch: '2.6.0+cpu', torchvision: '0.19.0' },
    wheels: { torch: { tag: 'cpu' }, torchvision: { requires: { torch: '==2.4.0' } } }
  }).join('\n');
  expect(checks).toContain('torchvision is for another PyTorch. Replace PyTorch first.');
  expect(checks).not.toContain('torch==2.6.0+cpu');
});
