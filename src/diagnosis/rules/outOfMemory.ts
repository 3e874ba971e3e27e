import { LIBRARY_STATUSES, python, type Rule } from '../rule.js';
import { GPU_PROCESSES } from './checks.js';

const OTHER_PROCESS = {
  text: 'Another notebook or program may hold the memory.',
  snippet: GPU_PROCESSES
};
const SMALLER_BATCH = { text: 'Use a smaller batch, image size or sequence length.' };
const NOT_A_GPU = /allocator cpu|allocator mklcpu|CPUAllocator|\bhbm\b|\bTPU\b|\bvmem\b/i;

export const outOfMemory: Rule = {
  family: 'out-of-memory',
  headline: 'The GPU ran out of memory',
  details: [
    [
      /(?:tried|trying|failed) to allocate ((?:more than )?[\d.,]+ ?(?:[KMGTE]i?B?|bytes))/i,
      'The request was for %1.'
    ],
    // A free size of five digits or more is the driver's placeholder.
    [
      /total capac\w+ of ([\d.]+ \w+) of which (\d{1,4}(?:\.\d+)? \w+) is free/,
      'The GPU has %1, of which %2 is free.'
    ],
    [
      /([\d.]+ \w+) total capacity; .{0,40}?; (\d{1,4}(?:\.\d+)? \w+) free/,
      'The GPU has %1, of which %2 is free.'
    ]
  ],
  explanation: 'The line is where memory ran out, which need not be what filled it.',
  action: 'reduce-memory',
  explains: [...LIBRARY_STATUSES, 'invalid-argument'],
  checks: [
    SMALLER_BATCH,
    {
      text: 'Evaluate without gradients, and keep loss.item() in place of loss.',
      snippet: python('with torch.no_grad():', '    out = model(x)')
    },
    OTHER_PROCESS
  ],
  notes: [
    'The last traceback keeps the failed cell’s tensors alive, so a second try has less room than the first.'
  ],
  variants: [
    {
      match: [/Tried to allocate (?:more than 1EB|\d{5,}\.\d+ GiB)/],
      headline: 'An absurd amount of GPU memory was requested',
      explanation: 'No GPU has that much, so a size is wrong. A smaller batch does not help.',
      action: 'edit-code',
      checks: [
        {
          text: 'An extension that was built for another PyTorch reads garbage sizes. Rebuild it.'
        },
        {
          text: 'Look for a broadcast that multiplies two large dimensions, or a size computed from bad data.'
        }
      ],
      notes: []
    },
    {
      match: [
        /CUDA:? out of memory/,
        /OutOfMemoryError: (?:CUDA|Allocation on device)/,
        /Allocation on device \d+ would exceed/,
        /Allocation was preemptively rejected/,
        /GiB total capacity; .{0,30}already allocated/
      ]
    },
    {
      match: [
        /OOM when allocating tensor/,
        /Allocator \(GPU\w*\) ran out of memory/,
        /Dst tensor is not initialized/,
        /Out of memory while trying to allocate/,
        /RESOURCE.?EXHAUSTED\w*:.{0,200}?(?:Out of memory|failed to allocate)/
      ],
      unless: NOT_A_GPU,
      checks: [
        SMALLER_BATCH,
        {
          text: 'TensorFlow and JAX take most of the GPU when they start, so a second notebook finds little left.',
          snippet: GPU_PROCESSES
        },
        {
          text: 'An array passed to fit() is copied to the GPU whole, whatever the batch size. Feed it in batches.'
        }
      ]
    },
    {
      match: [
        /No available memory for the cache blocks/,
        /Free memory on device .{0,60}is less than desired/,
        /larger than the (?:maximum number of tokens that can be stored in|available) KV cache/
      ],
      explanation:
        'vLLM reserves its share of the GPU for the weights and the KV cache, and that did not fit.',
      checks: [
        { text: 'Lower max_model_len, or adjust gpu_memory_utilization as the message says.' },
        OTHER_PROCESS
      ]
    },
    {
      match: [/NVML_SUCCESS == r INTERNAL ASSERT FAILED/],
      headline: 'The GPU probably ran out of memory',
      explanation:
        'On MIG slices and Jetson boards, PyTorch fails in this way while it writes its out-of-memory message.'
    },
    {
      codes: [2],
      match: [
        /Out of memory (?:allocating|to allocate) [\d,]+ bytes/,
        /Out of memory error on GPU/,
        /bad_alloc: (?:out_of_memory|CUDA error|RMM failure|cudaErrorMemory)/,
        /Maximum pool size exceeded/,
        /Failed to allocate memory for requested buffer/,
        /Cuda Runtime \(out of memory\)/,
        /Error Code \d+: OutOfMemory/,
        /(?:failed|unable) to allocate CUDA\d/,
        /cudaMalloc\w*(?:\(\))? (?:retry )?(?:failed|error)\b(?!:? (?:an |invalid |device-|unspec|no |CUDA driver|context|init|unknown))/,
        /cuMemAlloc\w* failed(?!: (?!out of))/,
        /(?:parallel_for|reduce|sort|copy|synchronize) failed\b.{0,40}?: out of memory/,
        /\bGPU (?:ran |is )?out of memory/,
        /(?:not enough|insufficient) GPU memory/
      ],
      checks: [OTHER_PROCESS, SMALLER_BATCH]
    }
  ]
};
