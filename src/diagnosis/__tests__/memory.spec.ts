import { describe, expect, it } from 'vitest';
import { shortageOf, sharesOf } from '../memoryFigures.js';
import { diagnoseText } from '../plainText.js';

const GIB = 2 ** 30;
const figuresOf = (text: string) => diagnoseText(`RuntimeError: ${text}`)[0]!.memory!;

const old = (request: string, inside: string) =>
  `CUDA out of memory. Tried to allocate ${request} (GPU 0; 16.00 GiB total capacity; ${inside})`;
const recent = (request: number, free: number, holders: string, live: number, cached: number) =>
  `CUDA out of memory. Tried to allocate ${request}.00 GiB. GPU 0 has a total capacity of 16.00 GiB of which ${free}.00 GiB is free. ${holders}Of the allocated memory ${live}.00 GiB is allocated by PyTorch, and ${cached}.00 GiB is reserved by PyTorch but unallocated. If reserved but unallocated memory is large try setting PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True to avoid fragmentation.`;
const own = (size: number) =>
  `Including non-PyTorch memory, this process has ${size}.00 GiB memory in use. `;
const other = (size: number) => `Process 4242 has ${size}.00 GiB memory in use. `;

describe('every generation of the message gives the same shares', () => {
  const messages = {
    cached: old('3.00 GiB', '13.00 GiB already allocated; 1.00 GiB free; 1024.00 MiB cached'),
    reserved: old(
      '3.00 GiB',
      '13.00 GiB already allocated; 1.00 GiB free; 14.00 GiB reserved in total by PyTorch'
    ),
    typo: recent(3, 1, '', 13, 1).replace('capacity', 'capacty'),
    pools: recent(3, 1, '', 13, 1).replace(
      'PyTorch, and',
      'PyTorch, with 2.00 GiB allocated in private pools (e.g., CUDA Graphs), and'
    ),
    wrapped: recent(3, 1, '', 13, 1).replace(/.{61}/g, '$&\n'),
    long: recent(3, 1, 'Process 1 has 0 bytes memory in use. '.repeat(25), 13, 1)
  };
  it.each(Object.entries(messages))('%s', (_, message) => {
    const figures = figuresOf(message);
    expect(figures.request).toBe(3 * GIB);
    expect(sharesOf(figures)).toEqual({
      live: 13 * GIB,
      cached: GIB,
      overhead: GIB,
      others: null,
      free: GIB
    });
  });
});

it.each([
  ['absurd', 'CUDA out of memory. Tried to allocate more than 1EB memory.'],
  ['never-fits', recent(40, 15, own(1), 0, 0)],
  ['filled', recent(2, 0, own(16), 14, 1)],
  ['filled', old('2.00 GiB', '20.00 GiB already allocated; 0 bytes free; 1.00 MiB cached')],
  ['fragmentation', recent(2, 1, own(15), 10, 4)],
  ['other-process', recent(2, 1, other(12) + own(3), 2, 0)],
  // In a container this process is listed among the others.
  ['filled', recent(2, 0, other(16), 14, 1)],
  ['other-process', recent(2, 1, other(12) + other(3), 2, 0)],
  ['other-process', recent(14, 12, other(3) + own(1), 0, 0)],
  ['too-large', recent(15, 14, own(2), 1, 0)],
  ['other-library', recent(2, 1, own(15), 2, 0)],
  ['outside-pytorch', recent(2, 1, '', 2, 0)],
  ['cap', recent(2, 11, `${own(5)}4.00 GiB allowed; `, 3, 1)],
  ['unexplained', recent(1, 11, own(5), 3, 1)],
  ['unknown', 'CUDA out of memory. Tried to allocate 2.00 GiB. GPU'],
  ['unknown', 'CUDA error: out of memory']
])('%s: %s', (shortage, message) => {
  expect(shortageOf(figuresOf(message))).toBe(shortage);
});

describe('a size that cannot be true is unknown', () => {
  const PLACEHOLDER = 17179869184;
  it.each([
    ['WSL’s placeholder', own(PLACEHOLDER)],
    ['the placeholder in the list', other(PLACEHOLDER)],
    ['the placeholder beside another process', other(12) + own(PLACEHOLDER)],
    ['more than the card', own(17)],
    ['less than its own tensors', own(0)]
  ])('%s', (_, holders) => {
    const figures = figuresOf(recent(2, 1, holders, 2, 0));
    expect([figures.process, sharesOf(figures)?.others, shortageOf(figures)]).toEqual([
      null,
      null,
      'outside-pytorch'
    ]);
  });

  it('tensors that fill the card are still blamed', () => {
    expect(shortageOf(figuresOf(recent(2, 0, own(PLACEHOLDER), 14, 1)))).toBe('filled');
  });

  it.each([
    recent(2, PLACEHOLDER, '', 14, 1),
    old('2.00 GiB', `14.00 GiB already allocated; ${PLACEHOLDER}.00 GiB free; 1.00 GiB cached`)
  ])('more is free than the card has: %s', message => {
    const { memory, explanation } = diagnoseText(`RuntimeError: ${message}`)[0]!;
    expect([memory!.free, shortageOf(memory!)]).toEqual([null, 'unknown']);
    expect(explanation).not.toContain(String(PLACEHOLDER));
  });
});

it.each([
  [0, recent(2, 0, '', 14, 1)],
  [12, recent(2, 0, '', 14, 1).replace('GPU 0', 'GPU 1\n2')],
  [3, old('2.00 GiB', '14.00 GiB already allocated; 0 bytes free').replace('GPU 0', 'GPU 3')],
  [1, 'Allocation on device 1 would exceed allowed memory. (out of memory)'],
  [undefined, 'CUDA out of memory. Tried to allocate 2.00 GiB. GPU']
])('the card is GPU %s', (gpu, message) => {
  expect(figuresOf(message).gpu).toBe(gpu);
});

it('reads the request of other libraries, and of cudaMallocAsync', () => {
  expect(figuresOf('Out of memory allocating 25,600,000 bytes').request).toBe(25_600_000);
  expect(
    figuresOf(
      'Allocation on device 0 would exceed allowed memory. (out of memory)\nCurrently allocated     : 7.00 GiB\nRequested               : 2.00 GiB\nDevice limit            : 8.00 GiB\nFree (according to CUDA): 0 bytes'
    )
  ).toMatchObject({ request: 2 * GIB, live: 7 * GIB, total: 8 * GIB, free: 0 });
});

it('does not mix the figures of two messages', () => {
  const text = `CUDA out of memory. Tried to allocate 2.00 GiB. GPU\nRuntimeError: ${recent(9, 1, '', 2, 0)}`;
  expect(figuresOf(text)).toMatchObject({ request: 2 * GIB, total: null });
});
