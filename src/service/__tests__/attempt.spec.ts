import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { ConnectionLost, Problem, ProcessEnded, Refusal } from '../../kernel/problems.js';
import { ASSERT, ASSERTION } from '../../model/__tests__/story.js';
import { isArmed } from '../../model/inForce.js';
import { needsRestart } from '../../model/investigation.js';
import type { Mode } from '../../model/modes.js';
import type { AttemptRequest } from '../attempt/phase.js';
import { DEADLINES_MS, resumeAttempt, runAttempt, stopAttempt } from '../attempt/runAttempt.js';
import { FakeKernel } from './fakeKernel.js';

const BLOCKING: Mode = { name: 'blocking', env: { CUDA_LAUNCH_BLOCKING: '1' } };
const GUARDS: Mode = { name: 'guards', arms: 'guards' };
const CPU: Mode = { name: 'cpu', arms: 'cpu_run' };
const LOG: Mode = { name: 'kernel-log', tools: ['kernel-log'] };
const FAILING = `raise ${ASSERT}`;
const LATE = ['There was no answer in time. Check the connection to the server.'];

const cell = (source: string) => ({
  session: 's',
  cellId: source,
  source,
  duration: 1,
  error: null,
  hazards: [],
  run: true
});

let fake: FakeKernel;
let leaving: AbortController;
let phases: string[];
const status = () => fake.service.status;
const lastAttempt = () => fake.service.investigation.attempts.at(-1);
/** Lets all that can happen without a timer happen. */
const settle = () => vi.advanceTimersByTimeAsync(0);

function start(request: Partial<AttemptRequest> = {}, deadlines = DEADLINES_MS) {
  const { service: kernel } = fake;
  const whole = {
    modes: [BLOCKING, GUARDS, CPU, LOG],
    restart: true,
    cells: [cell('first'), cell(FAILING)],
    ...request
  };
  return runAttempt(
    { kernel, session: fake, left: leaving.signal, before: kernel.investigation.incident },
    whole,
    deadlines
  );
}

beforeEach(async () => {
  fake = new FakeKernel();
  leaving = new AbortController();
  await fake.run(cell(FAILING));
  await fake.service.settled();
  fake.requests.length = 0;
  phases = [];
  fake.service.changed.connect(({ status: { progress } }) => {
    if (progress && progress.phase !== phases.at(-1)) {
      phases.push(progress.phase);
    }
  });
  vi.useFakeTimers();
});

afterEach(() => {
  expect(fake.service.isDisposed || status().progress === null).toBe(true);
  vi.useRealTimers();
});

describe('the phases that run', () => {
  it('a replay has them all, and ends in a verdict', async () => {
    await start();
    expect(phases).toEqual(['prepare', 'restart', 'arm', 'keep', 'replay', 'follow', 'judge']);
    expect(lastAttempt()).toMatchObject({
      process: 'process-2',
      replay: { verdict: 'same-line', log: { path: 'log' } }
    });
    expect(status()).toMatchObject({
      blocking: 'at-launch',
      problem: null,
      environment: { armed: ['guards', 'cpu_run'] }
    });
    expect(fake.requests.lastIndexOf('announce')).toBeGreaterThan(
      fake.requests.indexOf('cpu_run.arm')
    );
  });

  it('a plain restart replays and records nothing', async () => {
    await start({ modes: [], cells: undefined });
    expect([phases, lastAttempt()]).toEqual([['prepare', 'restart', 'arm'], undefined]);
  });

  it('without a restart, the running process is armed and replayed in', async () => {
    await start({ modes: [GUARDS], restart: false, cells: [cell('first')] });
    expect(fake.requests.filter(request => /restart|PUT/.test(request))).toEqual([]);
    expect(lastAttempt()).toMatchObject({
      process: 'process-1',
      modes: ['guards'],
      replay: { start: 1 }
    });
    expect(isArmed(fake.service, 'guards')).toBe(true);
  });

  it('a cell that ran clean in a replay with no restart was not mended by the user', async () => {
    fake.startProcess();
    await fake.run(cell('earlier'));
    const mended = { ...cell('mended'), cellId: FAILING };
    await start({ modes: [GUARDS], restart: false, cells: [mended] });
    const over = () => fake.service.investigation.incident === null;
    expect([lastAttempt()!.replay!.verdict, over()]).toEqual(['not-reproduced', false]);
    await fake.run(mended);
    expect(over()).toBe(true);
  });

  it('a mode that needs a new process is not claimed without one', async () => {
    await start({ restart: false });
    expect([status().problem, lastAttempt(), fake.armed]).toEqual([
      ['That needs a restart of the kernel.'],
      undefined,
      []
    ]);
  });

  it('a kernel that is not Python gets only the modes that need no agent', async () => {
    fake.python = false;
    await start({ modes: [BLOCKING, GUARDS], unprotected: true });
    expect([lastAttempt()!.modes, fake.armed]).toEqual([['blocking'], []]);
    expect(lastAttempt()!.replay!.verdict).toBe('same-line');
  });

  it('a second attempt does nothing while one is under way', async () => {
    await Promise.all([start(), start()]);
    expect(fake.requests.filter(request => request === 'restart')).toHaveLength(1);
  });
});

/** Starts an attempt, does `act` while it waits for `request`, and lets the answer come last. */
async function during(
  request: string,
  act: (release: () => void) => unknown,
  deadlines = DEADLINES_MS,
  cells?: string[]
) {
  const reached = fake.hold(request);
  const running = start(cells && { cells: cells.map(cell) }, deadlines);
  const release = await reached;
  await act(release);
  await running;
  release();
  await settle();
}

describe('stopped', () => {
  const stop = () => stopAttempt(fake.service);
  const stopThen = (release: () => void) => (stop(), release());

  it.each(['GET mode', 'PUT mode'])(
    'in prepare, at %s: no restart, and no mode lies in wait',
    async request => {
      await during(request, stopThen);
      expect(fake.requests).not.toContain('restart');
      expect([fake.launch.requested, status().problem, lastAttempt()]).toEqual([
        {},
        null,
        undefined
      ]);
    }
  );

  it('in restart: the restart ends, and nothing is armed or run', async () => {
    await during('restart', stopThen);
    await vi.waitFor(() => expect(status().blocking).toBe('at-launch'), 60_000);
    expect([phases, fake.armed, status().problem]).toEqual([['prepare', 'restart'], [], null]);
  });

  it('in arm: what was sent is on record, and nothing more is sent', async () => {
    await during('guards.arm', stop);
    expect([fake.armed, status().problem]).toEqual([['guards'], null]);
    expect(lastAttempt()).toMatchObject({ process: 'process-2', replay: null });
    expect(fake.requests).not.toContain('first');
  });

  it('in replay: the cell is interrupted, and no later one runs', async () => {
    await during('first', stop);
    expect(lastAttempt()!.replay).toMatchObject({ verdict: 'stopped', done: 0 });
    expect(fake.requests).not.toContain(FAILING);
  });

  it('in replay: each click interrupts a cell that catches it, whose end then proves nothing', async () => {
    fake.catchesInterrupts = true;
    await during('first', release => (stop(), stopThen(release)), DEADLINES_MS, ['first']);
    expect(fake.requests.filter(request => request === 'interrupt')).toHaveLength(2);
    expect(lastAttempt()!.replay!.verdict).toBe('stopped');
  });

  it('in replay: a cell that had already broken CUDA is still reported', async () => {
    await during(`print ${ASSERTION}`, stop, DEADLINES_MS, [`print ${ASSERTION}`, FAILING]);
    const { investigation } = fake.service;
    expect(needsRestart(investigation)).toBe(true);
    expect(lastAttempt()!.replay).toMatchObject({
      verdict: 'stopped',
      after: investigation.incident!.id
    });
  });

  it('in judge: the failure that came back keeps its verdict', async () => {
    await during('GET log', stopThen, DEADLINES_MS, [FAILING]);
    expect(lastAttempt()!.replay!.verdict).toBe('same-line');
    expect(fake.requests).not.toContain('interrupt');
  });

  it('in put-back: the request is still taken back', async () => {
    const reached = fake.hold('restart');
    const running = start();
    await reached;
    const puttingBack = fake.hold('PUT mode');
    await vi.advanceTimersByTimeAsync(DEADLINES_MS.restart!);
    stopThen(await puttingBack);
    await running;
    expect(status().launch.requested).toEqual({});
  });
});

describe('timed out', () => {
  const wait = (phase: keyof typeof DEADLINES_MS) => () =>
    vi.advanceTimersByTimeAsync(DEADLINES_MS[phase]!);

  it.each(['GET mode', 'PUT mode'])(
    'in prepare, at %s: a late answer restarts nothing',
    async request => {
      await during(request, wait('prepare'));
      expect(fake.requests).not.toContain('restart');
      expect([fake.launch.requested, status().problem]).toEqual([{}, LATE]);
    }
  );

  it('in restart: a kernel that comes back late is not armed', async () => {
    await during('restart', wait('restart'));
    expect(fake.service.investigation.process).toBe('process-2');
    expect([fake.armed, fake.launch.requested, lastAttempt(), status().problem]).toEqual([
      [],
      {},
      undefined,
      LATE
    ]);
  });

  it('in arm: the attempt is on record, and the CPU run is not armed late', async () => {
    await during('guards.arm', wait('arm'));
    expect([fake.armed, lastAttempt()!.replay, status().problem]).toEqual([['guards'], null, LATE]);
    expect(fake.requests.slice(-3)).toContain('environment.read');
  });

  it('in replay: only if it is given a deadline, and then the cell is interrupted', async () => {
    await during(
      'first',
      async release => (await vi.advanceTimersByTimeAsync(48 * 3600_000), release())
    );
    expect(lastAttempt()!.replay!.verdict).toBe('same-line');

    await during('first', () => vi.advanceTimersByTimeAsync(1000), {
      ...DEADLINES_MS,
      replay: 1000
    });
    expect([lastAttempt()!.replay!.verdict, status().problem]).toEqual(['stopped', LATE]);
    expect(fake.requests).toContain('interrupt');
  });

  it('in judge: the verdict is given, and the log is said to be unread', async () => {
    await during('GET log', wait('judge'), DEADLINES_MS, [FAILING]);
    expect(lastAttempt()!.replay).toMatchObject({ verdict: 'same-line', log: null });
    expect(status().failedProbes).toEqual({ log: LATE });
  });

  it('in put-back: the attempt ends with its first problem', async () => {
    const reached = fake.hold('PUT mode');
    fake.fail('restart', new Problem('No restart.'));
    const running = start();
    const release = await reached;
    const puttingBack = fake.hold('PUT mode');
    release();
    await puttingBack;
    await wait('put-back')();
    await running;
    expect(status().problem).toEqual(['No restart.']);
  });
});

describe('cut off', () => {
  it.each(['GET mode', 'PUT mode', 'restart', 'guards.arm', 'first', 'GET log'])(
    'closing the notebook at %s sends the kernel nothing more',
    async request => {
      let sent = 0;
      await during(request, () => ((sent = fake.requests.length), fake.service.dispose()));
      expect(fake.requests.slice(sent)).toEqual(request === 'PUT mode' ? ['PUT mode'] : []);
    }
  );

  it('closing one of two views before the restart ends the attempt', async () => {
    await during('PUT mode', release => (leaving.abort(), release()));
    expect([fake.requests.includes('restart'), lastAttempt()]).toEqual([false, undefined]);
  });

  it('closing one of two views in the replay leaves the rest to the kernel', async () => {
    await during('first', release => (leaving.abort(), release()));
    expect(fake.requests.filter(request => request === FAILING)).toHaveLength(1);
    expect(lastAttempt()!.replay).toMatchObject({ done: 1, after: expect.any(String) });
  });

  it.each(['restart', 'cpu_run.arm'])(
    'no cell runs if the process dies in the reading after %s',
    async request => {
      await during(
        request,
        release => (fake.fail('environment.read', new ProcessEnded()), release())
      );
      expect(fake.requests).not.toContain('first');
      expect(status().problem).toEqual(['The kernel restarted before it answered.']);
    }
  );

  it('no mode is claimed for a process that came after the one that was launched', async () => {
    await during('restart', async release => {
      const reading = fake.hold('GET mode');
      release();
      const answer = await reading;
      fake.startProcess();
      answer();
    });
    expect([fake.requests.includes('first'), lastAttempt()]).toEqual([false, undefined]);
  });

  it('a restart from elsewhere ends the replay, and the new process is left alone', async () => {
    await during('first', () => fake.startProcess());
    expect([lastAttempt()!.replay!.verdict, status().problem]).toEqual(['stopped', null]);
    expect(fake.requests.filter(request => [FAILING, 'interrupt'].includes(request))).toEqual([]);
    await vi.waitFor(() => expect(status().environment).toMatchObject({ armed: [] }), 60_000);
  });

  it('a restart from elsewhere while arming is reported', async () => {
    await during('guards.arm', () => fake.startProcess());
    expect(status().problem).toEqual(['The kernel restarted before it answered.']);
    expect(fake.requests).not.toContain('cpu_run.arm');
  });

  it('a lost connection gives no verdict until the kernel has been heard again', async () => {
    fake.fail(`send ${FAILING}`, new ConnectionLost());
    fake.fail('replay.recall', new ConnectionLost());
    await start();
    expect([lastAttempt()!.replay!.verdict, status().problem]).toEqual([
      null,
      ['The connection to the kernel was lost.']
    ]);
    await resumeAttempt(fake.service);
    expect([lastAttempt()!.replay!.verdict, status().problem]).toEqual(['same-line', null]);
  });

  it('a Stop that the kernel could not hear ends the replay once it can', async () => {
    fake.fail('replay.end', new ConnectionLost());
    fake.catchesInterrupts = true;
    await during('first', release => (stopAttempt(fake.service), release()));
    await resumeAttempt(fake.service);
    expect(lastAttempt()!.replay).toMatchObject({ verdict: 'stopped', done: 0 });
    expect(fake.requests).not.toContain(FAILING);
  });
});

describe('files', () => {
  const estimate = (enough: boolean) =>
    Promise.resolve({ needs: 2, free: 1, folder: '/disk', enough, scope: {} });

  it('without the room, the kernel is not even restarted', async () => {
    await start({ estimate: estimate(false) });
    expect([fake.requests.includes('restart'), status().problem![1]]).toEqual([false, '/disk']);
  });

  it('the user can choose to do without', async () => {
    await start({ estimate: estimate(false), unprotected: true });
    expect(lastAttempt()!.replay!.verdict).toBe('same-line');
  });

  it('a kernel that never says what it needs is restarted all the same', async () => {
    const running = start({ estimate: new Promise(() => undefined) });
    await vi.advanceTimersByTimeAsync(DEADLINES_MS.survey!);
    await running;
    expect([lastAttempt()!.replay!.verdict, status().problem]).toEqual(['same-line', null]);
  });

  it('no cell runs where the new process cannot keep them', async () => {
    fake.refusal = 'The disk is full.';
    await start();
    expect([fake.requests.includes('first'), lastAttempt()!.replay]).toEqual([false, null]);
    expect(status().problem![1]).toBe('The disk is full.');
  });

  it('nor in a kernel that is not Python, unless the user has chosen so', async () => {
    fake.python = false;
    await start({ modes: [BLOCKING] });
    expect(fake.requests).not.toContain('first');
  });
});

describe('a verdict rests on what ran', () => {
  it('there is none without the failing cell', async () => {
    await start({ cells: [cell('first')] });
    expect(lastAttempt()!.replay).toMatchObject({ verdict: 'stopped', cutBy: 'skip' });
  });

  it('an error that a step had the first time is passed over', async () => {
    const old = 'CUDA out of memory. Tried to allocate 2.00 GiB';
    const step = { ...cell(`raise ${old}`), error: `RuntimeError: ${old}` };
    const { id } = fake.service.investigation.incident!;
    await start({ cells: [step] });
    expect(lastAttempt()!.replay).toMatchObject({ verdict: 'stopped', after: null });
    expect(fake.service.investigation.incident!.id).toBe(id);
  });
});

describe('refused', () => {
  it('a refusal marks the mode, and a passing error does not', async () => {
    fake.fail('PUT mode', new Problem('Bad Gateway'));
    await start();
    expect(status()).toMatchObject({ problem: ['Bad Gateway'], refused: [] });
    fake.fail('PUT mode', new Refusal('No such tool.'));
    await start();
    expect(status().refused).toEqual(['kernel-log']);
    await start();
    expect(status()).toMatchObject({ problem: null, refused: [] });
  });

  it('guards are never what was refused', async () => {
    fake.fail('PUT mode', new Refusal('Not allowed.'));
    await start({ modes: [BLOCKING, GUARDS] });
    expect(status()).toMatchObject({ problem: ['Not allowed.'], refused: [] });
  });

  it('a rollback is a refusal, and arms nothing', async () => {
    await during(
      'restart',
      release => ((fake.launch = { ...fake.launch, error: 'it exited' }), release())
    );
    expect([status().problem![1], status().refused, fake.armed]).toEqual([
      'it exited',
      ['kernel-log'],
      []
    ]);
  });
});
