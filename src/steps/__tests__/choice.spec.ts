import { describe, expect, it } from 'vitest';
import { CLEAN, CULPRIT, FOUND, searched } from '../../model/__tests__/searches.js';
import { ASSERT, Story } from '../../model/__tests__/story.js';
import type { Replay } from '../../model/investigation.js';
import { launchFor } from '../../model/modes.js';
import { WITHOUT_SERVER } from '../../model/state.js';
import { modeNamed, proposedSteps } from '../catalogue.js';
import { REPLAYS } from '../replays.js';

const RESTART = 'Restart with CUDA_LAUNCH_BLOCKING=1';
const GUARD = 'CUDA Triage guard (class-label): In nll_loss, `target[0]` is 3, but no. Mend it.';
const JAX = 'RESOURCE_EXHAUSTED: Out of memory while trying to allocate 4000000000 bytes.';

const withServer = () =>
  new Story().send({ type: 'launch-read', launch: { ...WITHOUT_SERVER, supported: true } });
const failed = (raises = ASSERT, source = 'step()') => withServer().run(source, { raises });
const proposed = (story: Story) =>
  proposedSteps(story.kernel, story.incident).map(({ label }) => label);

/** Takes the replay with this label. It fails as before, unless `ending` says otherwise. */
function replayed(
  story: Story,
  label: string,
  ending: Partial<Replay> = {},
  raises: string | null = ASSERT
) {
  const { incident: before } = story;
  const modes = REPLAYS.find(step => step.label === label)!.modes.map(({ name }) => name);
  story
    .restart()
    .send(
      { type: 'attempt-began', restarts: true, replays: true },
      { type: 'modes-entered', modes, before },
      { type: 'replay-began', replay: { total: 1, edited: false } }
    );
  story.run(before.execution.source, { raises: raises ?? undefined });
  const after = raises && story.incident.id;
  return story.send(
    { type: 'replay-judged', blocking: 'on', ending: { verdict: 'same-line', after, ...ending } },
    { type: 'attempt-ended', problem: null, refused: null }
  );
}

function climb(story: Story): string[] {
  const [main] = proposed(story);
  return main === 'Copy report' ? proposed(story) : [main!, ...climb(replayed(story, main!))];
}

describe('Find the cause', () => {
  const CUBLAS = 'CUDA error: CUBLAS_STATUS_NOT_INITIALIZED when calling `cublasCreate(handle)`';
  const ILLEGAL = 'CUDA error: an illegal memory access was encountered';
  const [FIND, FIX] = ['Find the cause', 'Make the fix, then run the cells again.'];
  const unsearched = (raises = ASSERT) => failed(raises, 'import torch\nstep()');
  const LADDER = ['Find the real line', RESTART];

  it.each([ASSERT, CUBLAS, 'cuDNN error: CUDNN_STATUS_EXECUTION_FAILED'])(
    'leads for %s, with the real line and the restart under it',
    raises => {
      expect(proposed(unsearched(raises))).toEqual([FIND, ...LADDER]);
      expect(proposed(failed(raises).reads({ frameworks: ['torch'] }))[0]).toBe(FIND);
    }
  );

  it.each<[string, Story]>([
    ['an illegal access', unsearched(ILLEGAL)],
    ['a process that has ended', unsearched().restart()],
    ['a kernel without PyTorch', failed().reads({ frameworks: ['jax'] })],
    ['Windows', unsearched().reads({ frameworks: ['torch'], windows: true })],
    ['another language', unsearched().reads({ frameworks: ['torch'] }, 'not-python')],
    ['clean data', searched(unsearched(), CLEAN)],
    ['data that could not be checked', searched(unsearched(), { ...CLEAN, checked: [] })],
    [
      'a culprit that is only likely',
      searched(unsearched(), { ...FOUND, culprits: [{ ...CULPRIT, confirmed: false }] })
    ]
  ])('gives way to the real line for %s', (_, story) => {
    expect(proposed(story)[0]).toBe('Find the real line');
    expect(proposed(story)).not.toContain(FIND);
  });

  it('leads again after it was stopped', () => {
    expect(proposed(searched(unsearched(), { ...CLEAN, state: 'stopped' }))[0]).toBe(FIND);
  });

  it.each([ASSERT, CUBLAS])(
    'a confirmed cause of %s leads to the restart, then the fix',
    raises => {
      const story = searched(unsearched(raises), FOUND);
      expect(proposed(story)).toEqual(['Restart the kernel', ...LADDER]);
      expect(proposed(story.restart())).toEqual([FIX, ...LADDER]);
    }
  );

  it('follows the line that a guard has found, and then needs no restart', () => {
    const story = replayed(unsearched(), 'Find the real line', { verdict: 'moved' }, GUARD);
    expect(proposed(story)).toEqual(['Go to the line', FIND]);
    expect(proposed(searched(story, FOUND))).toEqual([FIX, 'Go to the line']);
  });

  it('offers the cell where a guard’s error was caught, and so has no line', () => {
    const story = withServer().run('a()\nb()', { prints: `ERROR:root:${GUARD}\n` });
    expect(proposed(story)[0]).toBe('Go to the cell');
  });

  it('is not proposed again for the incident that a replay ends in', () => {
    const story = replayed(searched(unsearched(), CLEAN), 'Find the real line');
    expect(proposed(story)).toEqual(['Replay on the CPU']);
  });

  it('comes before a second replay, which would lose the data again', () => {
    expect(proposed(replayed(unsearched(), 'Find the real line'))).toEqual([
      FIND,
      'Replay on the CPU'
    ]);
  });
});

describe('the ladder', () => {
  it('starts with the real line, and the plain restart while blocking mode is off', () => {
    expect(proposed(failed())).toEqual(['Find the real line', RESTART]);
    expect(proposed(failed().reads({}, 'at-launch'))).toEqual([
      'Find the real line',
      'Restart the kernel'
    ]);
  });

  it('proposes each rung once, and ends in the report and a restart', () => {
    expect(climb(failed())).toEqual([
      'Find the real line',
      'Replay on the CPU',
      'Replay under compute-sanitizer',
      'Replay with a core dump',
      'Copy report',
      'Restart the kernel'
    ]);
  });

  it('passes over what needs the server where there is none', () => {
    expect(climb(new Story().run('step()', { raises: ASSERT }))).toEqual([
      'Find the real line',
      'Replay on the CPU',
      'Copy report',
      'Restart the kernel'
    ]);
  });

  it('passes over a rung that the server refused', () => {
    const story = failed().send({ type: 'attempt-ended', problem: ['no'], refused: 'sanitizer' });
    expect(climb(story)).not.toContain('Replay under compute-sanitizer');
  });

  it('looks for the forward line of a fault in backward()', () => {
    const story = replayed(failed(ASSERT, 'loss.backward()'), 'Find the real line', {
      verdict: 'moved'
    });
    expect(proposed(story)).toEqual(['Find the forward line']);
  });

  it('does not count a replay that was stopped', () => {
    expect(
      proposed(replayed(failed(), 'Find the real line', { verdict: 'stopped' }, null))[0]
    ).toBe('Find the real line');
  });

  it('ends once the sanitizer has named the GPU kernel', () => {
    const log = { tail: '', path: '', dumps: [], reports: [{ kernel: 'scale' }] } as Replay['log'];
    expect(proposed(replayed(failed(), 'Replay under compute-sanitizer', { log }))[0]).toBe(
      'Copy report'
    );
  });

  it('sends a death to the kernel log, or without a server to the report', () => {
    const died = (story: Story) => {
      const execution = story.run('x.cuda()', { outcome: 'died' }).state.history.at(-1)!;
      return story
        .restart()
        .send({ type: 'death-examined', execution, exit: -11, gpuInvolved: true });
    };
    expect(proposed(died(withServer()))).toEqual(['Replay with the kernel log']);
    expect(proposed(died(new Story()))).toEqual(['Copy report']);
  });
});

describe('Find the first NaN', () => {
  const NAN = 'Find the first NaN';
  const guardOn = (value: string) =>
    `CUDA Triage guard (bce-range): In binary_cross_entropy, \`input[0]\` is ${value}, but no. Mend it.`;
  const guarded = (value: string) => failed(guardOn(value), 'import torch\nstep()');

  it.each(['nan', 'inf', '-inf'])('leads when a guard has found %s', value => {
    expect(proposed(guarded(value))).toEqual([NAN, 'Go to the line', 'Find the cause']);
    const found = replayed(failed(), 'Find the real line', { verdict: 'moved' }, guardOn(value));
    expect(proposed(found)[0]).toBe(NAN);
  });

  it('is not proposed for a finite value, or once the data is known to be at fault', () => {
    expect(proposed(guarded('1.5'))).not.toContain(NAN);
    expect(proposed(searched(guarded('nan'), FOUND))).not.toContain(NAN);
  });

  it('is proposed again only if it was stopped', () => {
    const tried = (ending: Partial<Replay>, raises: string | null) =>
      proposed(replayed(guarded('nan'), NAN, ending, raises));
    expect(tried({}, guardOn('nan'))).not.toContain(NAN);
    expect(tried({ verdict: 'not-reproduced' }, null)).not.toContain(NAN);
    expect(tried({ verdict: 'stopped' }, guardOn('nan'))[0]).toBe(NAN);
  });
});

describe('after a replay', () => {
  it('a guard’s answer leads to the line', () => {
    expect(proposed(replayed(failed(), 'Find the real line', { verdict: 'moved' }, GUARD))).toEqual(
      ['Go to the line']
    );
  });

  it('"not reproduced" stands when the cell runs clean again', () => {
    const story = replayed(failed(), 'Find the real line', { verdict: 'not-reproduced' }, null);
    expect(proposed(story.run('step()'))).toEqual([
      'Go on working in debug mode.',
      'Replay on the CPU'
    ]);
  });

  it('a line that can be trusted has the restart that its fix needs', () => {
    const story = replayed(failed(), 'Find the real line', { verdict: 'moved' });
    expect(proposed(story.reads({}, 'at-launch'))).toEqual([
      'Go to the line',
      'Replay on the CPU',
      'Restart the kernel'
    ]);
  });

  it('an error of the CPU run’s own is no answer, and the sanitizer is next if it is there', () => {
    const story = replayed(failed(), 'Find the real line');
    const obstacle = { message: 'RuntimeError: x must be a CUDA tensor', own: 'probably' } as const;
    replayed(story, 'Replay on the CPU', { verdict: 'different', obstacle }, null);
    expect(proposed(story)[0]).toBe('Replay under compute-sanitizer');
    const { launch } = story.kernel.status;
    story.send({ type: 'launch-read', launch: { ...launch, missing: ['sanitizer'] } });
    expect(proposed(story)[0]).toBe('Replay with a core dump');
  });

  it('an error on the CPU is the answer, and no deeper tool is proposed', () => {
    const story = replayed(failed(), 'Find the real line');
    const error = { message: 'IndexError: index out of range', place: story.incident.place };
    replayed(story, 'Replay on the CPU', { verdict: 'different', error }, null);
    expect(proposed(story).filter(label => label.startsWith('Replay'))).toEqual([]);
    expect(proposed(story)[0]).toBe('Go to the line');
  });
});

describe('repairs', () => {
  const outOfMemory = ({ live = 22, cached = 0, others = 0, own = 1 }) =>
    `CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 24.00 GiB of which ${24 - live - cached - others - own}.00 GiB is free. Including non-PyTorch memory, this process has ${live + cached + own}.00 GiB memory in use. Of the allocated memory ${live}.00 GiB is allocated by PyTorch, and ${cached}.00 GiB is reserved by PyTorch but unallocated.`;
  const FRAGMENTED = outOfMemory({ live: 14, cached: 8 });

  it.each([
    [
      'NCCL error in: ProcessGroupNCCL.cpp:1, unhandled system error',
      [],
      ['Restart with NCCL_DEBUG=INFO']
    ],
    [
      'CUDA error: CUDA-capable device(s) is/are busy or unavailable',
      [],
      ['See who is on the GPU']
    ],
    [
      'CUDA error: no kernel image is available for execution on the device',
      [],
      ['Check my set-up']
    ],
    [JAX, [], ['Free memory', 'See who is on the GPU']],
    [JAX, ['jax'], ['Free memory', 'Restart without JAX’s preallocation']],
    [JAX, ['tensorflow'], ['Free memory', 'Restart with memory growth']],
    [outOfMemory({}), ['jax'], ['Free memory']],
    [outOfMemory({ live: 2, others: 20 }), [], ['See who is on the GPU', 'Free memory']],
    [
      outOfMemory({ live: 2, own: 21 }),
      ['jax'],
      ['Restart without JAX’s preallocation', 'Free memory']
    ],
    [FRAGMENTED, ['torch'], ['Restart with expandable segments', 'Free memory']],
    ['CUDA out of memory. Tried to allocate more than 1EB memory.', [], []]
  ])('%s with %j', (raises, frameworks, steps) => {
    expect(proposed(failed(raises).reads({ frameworks }))).toEqual(steps);
  });

  it('there is nothing to free in a process that has ended', () => {
    expect(proposed(failed(JAX).restart())).toEqual(['See who is on the GPU']);
  });

  it.each([
    { windows: true },
    { variables: { PYTORCH_CUDA_ALLOC_CONF: 'expandable_segments:True' } },
    { variables: { PYTORCH_CUDA_ALLOC_CONF: 'backend:cudaMallocAsync' } }
  ])('a remedy is not offered where it would change nothing: %j', reading => {
    expect(proposed(failed(FRAGMENTED).reads({ frameworks: ['torch'], ...reading }))).toEqual([
      'Free memory'
    ]);
  });

  it.each([
    ['2.0.1+cu118', 'Free memory'],
    ['2.10.0', 'Restart with expandable segments']
  ])('fragmentation in PyTorch %s', (torchVersion, first) => {
    const story = failed(FRAGMENTED).reads({ frameworks: ['torch'] });
    const snapshot = { errors: [], frames: [], torchVersion, libraries: null };
    story.send({ type: 'snapshot-taken', executionId: story.incident.execution.id, snapshot });
    expect(proposed(story)[0]).toBe(first);
  });

  it.each([
    [{}, ''],
    [{ PYTORCH_CUDA_ALLOC_CONF: 'expandable_segments:False, a:[1:2,3:4]' }, 'a:[1:2,3:4],'],
    [{ PYTORCH_ALLOC_CONF: 'a:1' }, 'a:1,'],
    [{ PYTORCH_CUDA_ALLOC_CONF: 'a:1', PYTORCH_ALLOC_CONF: 'b:1' }, 'a:1,']
  ])('expandable segments keep the user’s options: %o', (current, kept) => {
    expect(launchFor([modeNamed('expandable-segments')!], current).env).toEqual({
      PYTORCH_CUDA_ALLOC_CONF: `${kept}expandable_segments:True`
    });
  });
});

it('every mode that a release has stored is still known by its name', () => {
  const stored =
    'blocking guards anomaly cpu kernel-log sanitizer core-dump driver-log cpp-stack expandable-segments jax-on-demand tensorflow-on-demand cublas-workspace nccl-debug';
  expect(stored.split(' ').filter(name => !modeNamed(name))).toEqual([]);
});
