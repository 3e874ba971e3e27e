import { beforeEach, describe, expect, it, vi } from 'vitest';
import { ProcessEnded } from '../../kernel/problems.js';
import { ASSERT, ASSERTION, READING } from '../../model/__tests__/story.js';
import { carryInto, pendingCarry } from '../../model/carries.js';
import { bequest, isFromCpuRun, lineageOf } from '../../model/lineage.js';
import { hasGaps, makePlan } from '../../model/plan/plan.js';
import { canStartFromKept } from '../../model/plan/shortPlan.js';
import { wasReplayedWith } from '../../model/pastReplays.js';
import type { AttemptRequest, CarryRequest } from '../attempt/phase.js';
import { resumeAttempt, runAttempt, stopAttempt } from '../attempt/runAttempt.js';
import { restartWithoutVariables, skipVariable } from '../attempt/savePhase.js';
import { FakeKernel } from './fakeKernel.js';

const BLOCKING = { name: 'blocking', env: { CUDA_LAUNCH_BLOCKING: '1' } };
const FAILING = `raise ${ASSERT}`;
const NO_ROOM = { outcome: 'no-room', needs: 9, free: 1, folder: '/disk' } as const;

const cell = (source: string) => ({
  ...{ session: 's', cellId: source, source },
  ...{ duration: 1, error: null, hazards: [], run: true }
});

let fake: FakeKernel;
const investigation = () => fake.service.investigation;
const problem = () => fake.service.status.problem?.join(' ') ?? null;
const outcome = () => carryInto(investigation(), investigation().process)?.outcome;
const calls = () => fake.requests.filter(request => /^(carry|restart|interrupt)/.test(request));
const lineage = () => lineageOf(investigation(), investigation().process).map(run => run.source);
const fullPlan = () => makePlan('as-run', investigation(), investigation().incident!, []).cells;

async function run(...sources: string[]) {
  for (const source of sources) {
    await fake.run(cell(source));
  }
  await fake.service.settled();
}

function start(request: Partial<AttemptRequest> = {}, carry: Partial<CarryRequest> = {}) {
  const { service: kernel } = fake;
  return runAttempt(
    { kernel, session: fake, left: new AbortController().signal, before: investigation().incident },
    {
      ...{ modes: [BLOCKING], restart: true },
      carry: { gpu: false, onNoRoom: async () => null, ...carry },
      ...request
    }
  );
}

async function during(request: string, act: () => void, attempt = start) {
  const held = fake.hold(request);
  const ended = attempt();
  const release = await held;
  act();
  release();
  await ended;
}

beforeEach(async () => {
  fake = new FakeKernel();
  await run('slow', 'model', FAILING);
  fake.requests.length = 0;
});

describe('a restart', () => {
  it('saves, restarts and restores, and leaves its own variables to the launch', async () => {
    await start({ modes: [BLOCKING, { name: 'cpu', once: { HIDDEN: '-1' } }] });
    expect(calls()).toEqual(['carry.save', 'restart', 'carry.restore']);
    expect(fake.saves[0]!.settled).toEqual(['CUDA_LAUNCH_BLOCKING', 'HIDDEN']);
    expect([outcome(), problem()]).toEqual([fake.restored, null]);
  });

  it('that turns debug mode off does not carry its variables', async () => {
    await start();
    await start({ modes: [], variables: () => ({}) });
    expect(fake.saves[1]!.settled).toEqual(['CUDA_LAUNCH_BLOCKING']);
  });

  it('with nothing to keep asks the new process for nothing', async () => {
    fake.saveAnswers = [{ outcome: 'nothing' }];
    await start();
    expect([calls(), investigation().carries]).toEqual([['carry.save', 'restart'], []]);
  });

  it('restores after a mode that did not start, and after Stop', async () => {
    await during('restart', () => (fake.launch = { ...fake.launch, error: 'it exited' }));
    expect([outcome(), problem()]).toEqual([fake.restored, expect.stringContaining('it exited')]);
    fake.launch = { ...fake.launch, error: null };
    await during('restart', () => stopAttempt(fake.service));
    expect([investigation().process, outcome()]).toEqual(['process-3', fake.restored]);
  });

  it('that does not happen leaves no file', async () => {
    fake.restart = async () => 'process-1';
    await start();
    await vi.waitFor(() => expect(pendingCarry(investigation())).toBeUndefined());
    expect([fake.savedBy, investigation().process]).toEqual([null, 'process-1']);
  });

  it('remembers what an earlier one lost', async () => {
    const lost = (name: string) => ({
      name,
      type: 'Net',
      reason: 'on-gpu' as const,
      detail: '',
      hasWeights: true
    });
    fake.restored = { ...fake.restored, lost: [lost('model'), lost('rebuilt')] };
    await start();
    fake.restored = { ...fake.restored, names: ['rebuilt'], lost: [lost('loss')] };
    await start();
    expect(outcome()).toMatchObject({ lost: [{ name: 'loss' }, { name: 'model' }] });
  });

  it('knows that values come from a CPU run, until a replay has made them anew', async () => {
    const fromCpuRun = () => isFromCpuRun(investigation());
    await start({ modes: [{ name: 'cpu', arms: 'cpu_run' }] });
    expect(fromCpuRun()).toBe(false);
    await start();
    await start();
    expect(fromCpuRun()).toBe(true);
    await start({ cells: fullPlan() });
    expect(fromCpuRun()).toBe(false);
  });

  it('says so if the file is gone', async () => {
    await during('restart', () => (fake.savedBy = null));
    expect([outcome(), lineage()]).toEqual(['missing', []]);
  });
});

describe('while the variables are saved', () => {
  it('Stop leaves the kernel and its launch as they were', async () => {
    await during('carry.save', () => stopAttempt(fake.service));
    await vi.waitFor(() => expect(pendingCarry(investigation())).toBeUndefined());
    expect([investigation().process, fake.launch.requested, problem()]).toEqual([
      'process-1',
      {},
      null
    ]);
    expect([fake.requests.includes('interrupt'), fake.savedBy]).toEqual([true, null]);
  });

  it.each([
    ['slow', ['slow']],
    ['the next one', []]
  ])('Skip interrupts, and leaves out %s only if it was the one shown', async (name, skipped) => {
    fake.saveAnswers = [{ outcome: 'interrupted', name }];
    await during('carry.save', () => skipVariable(fake.service));
    expect(calls()).toEqual(['carry.save', 'interrupt', 'carry.save', 'restart', 'carry.restore']);
    expect(fake.saves[1]!.skipped).toEqual(skipped);
  });

  it('JupyterLab’s own interrupt calls the restart off', async () => {
    fake.saveAnswers = [{ outcome: 'interrupted', name: 'slow' }];
    await start();
    expect([investigation().process, problem()]).toEqual([
      'process-1',
      expect.stringContaining('interrupted')
    ]);
  });

  it('a hung kernel can be restarted without them', async () => {
    const held = fake.hold('carry.save');
    const ended = start();
    await held;
    restartWithoutVariables(fake.service);
    await ended;
    expect([calls(), outcome(), problem()]).toEqual([
      ['carry.save', 'restart', 'carry.discard'],
      undefined,
      null
    ]);
  });

  it('a death is named', async () => {
    fake.fail('carry.save', new ProcessEnded());
    await start();
    expect(problem()).toContain('ended while its variables were being saved');
  });

  it.each([
    [null, ['carry.save'], 'process-1'],
    ['without', ['carry.save', 'restart'], 'process-2'],
    ['fit', ['carry.save', 'carry.save', 'restart', 'carry.restore'], 'process-2']
  ] as const)('a short disk and the answer %s', async (answer, expected, process) => {
    fake.saveAnswers = [NO_ROOM];
    await start({}, { onNoRoom: async () => answer });
    expect([calls().slice(0, expected.length), investigation().process]).toEqual([
      expected,
      process
    ]);
    expect(fake.saves.at(-1)!.fit).toBe(answer === 'fit');
  });
});

describe('a page that comes back', () => {
  const leaveAfterTheSave = async () => {
    const carry = { id: 'c', from: 'process-1', into: null, past: [], whole: true, outcome: null };
    fake.service.dispatch({ type: 'saving-began', carry });
    fake.savedBy = 1;
  };

  it('restores into the next process', async () => {
    await leaveAfterTheSave();
    fake.startProcess();
    await resumeAttempt(fake.service);
    expect(outcome()).toEqual(fake.restored);
  });

  it('leaves the file to a tab that is about to restart', async () => {
    await leaveAfterTheSave();
    await resumeAttempt(fake.service);
    expect([calls(), fake.savedBy]).toEqual([[], 1]);
  });

  it('never restores into a later one', async () => {
    await leaveAfterTheSave();
    fake.startProcess();
    fake.startProcess();
    await resumeAttempt(fake.service);
    expect([calls(), investigation().carries]).toEqual([['carry.discard'], []]);
  });
});

it('a page that did not see the restart knows that its history has gaps', async () => {
  const environment = { ...READING, restored: true };
  fake.service.dispatch({ type: 'environment-read', blocking: 'not-asked', environment });
  const { incident } = investigation();
  expect([
    hasGaps(investigation(), incident!),
    canStartFromKept(investigation(), incident!)
  ]).toEqual([true, false]);
});

it('a new tab that knows only how an incident ended does not claim to know the cells', () => {
  const incident = investigation().incident!;
  fake.service.dispatch({ type: 'incident-ended', how: 'dismissed', incident, outputs: [] });
  const inNewTab = { ...investigation(), history: [] };
  expect([bequest(investigation()).whole, bequest(inNewTab).whole]).toEqual([true, false]);
});

describe('a replay', () => {
  const short = () => ({ cells: fullPlan().slice(1), needs: ['data'] });
  const order = () => fake.requests.filter(request => /^(carry.restore|slow|model)/.test(request));

  it('that is short runs on the kept variables, and the full plan is still known after it', async () => {
    await start(short());
    expect([order(), fake.order!.short]).toEqual([['carry.restore', 'model'], true]);
    const { incident, attempts, process } = investigation();
    expect(attempts.at(-1)!.replay).toMatchObject({ short: true, verdict: 'same-line' });
    expect([incident!.execution.process, fullPlan().map(({ source }) => source)]).toEqual([
      process,
      ['slow', 'model', FAILING]
    ]);
    expect([
      hasGaps(investigation(), incident!),
      canStartFromKept(investigation(), incident!)
    ]).toEqual([false, true]);
  });

  it('that is full starts from a fresh process, and the rest comes back after it', async () => {
    await start({ cells: fullPlan() });
    expect([order(), outcome()]).toEqual([['slow', 'model', 'carry.restore'], fake.restored]);
    expect(lineage()).toEqual(['slow', 'model', FAILING]);
  });

  it.each([
    ['model', true],
    ['PUT mode', undefined],
    ['never', false]
  ])('that is full and is stopped at %s has its values replaced: %s', async (request, replaces) => {
    void fake.hold(request).then(release => (stopAttempt(fake.service), release()));
    await start({ cells: fullPlan() });
    expect(fake.replaced).toBe(replaces);
  });

  it.each([{ names: [] }, { movedToCpu: ['data'] }])(
    'runs no cell if what it needs is not back: %j',
    async change => {
      fake.restored = { ...fake.restored, ...change };
      await start(short());
      expect([order(), problem()]).toEqual([
        ['carry.restore'],
        expect.stringMatching(/did not come back.* data/)
      ]);
    }
  );

  it('that is short and ends clean has not had its try', async () => {
    const { cells, needs } = short();
    await start({ cells: [{ ...cells[1]!, source: 'mended' }], needs });
    const { attempts } = investigation();
    expect([attempts.at(-1)!.replay!.verdict, wasReplayedWith(attempts, 'blocking')]).toEqual([
      'not-reproduced',
      false
    ]);
  });

  it('whose incident is at an earlier step that raised nothing can be planned again', async () => {
    await start();
    await run(`print ${ASSERTION}`, FAILING);
    const cells = makePlan(
      'as-run',
      investigation(),
      { ...investigation().incident!, execution: investigation().history.at(-1)! },
      []
    ).cells;
    await start({ cells: cells.filter(({ run }) => run) });
    expect(fullPlan().at(-1)!.source).toBe(investigation().incident!.execution.source);
  });

  it('of a later failure knows the cells from before the restart, and leaves out the old fault', async () => {
    await start();
    await run('fix', `${FAILING} again`);
    expect(fullPlan().map(({ source, run }) => [source, run])).toEqual([
      ['slow', true],
      ['model', true],
      [FAILING, false],
      ['fix', true],
      [`${FAILING} again`, true]
    ]);
  });
});

describe('a rebuild', () => {
  const rebuild = (...sources: string[]) =>
    start({ modes: [], restart: false, carry: undefined, rebuild: sources.map(cell) });

  it('runs under the keeping of files, and is no attempt at the fault', async () => {
    await start();
    const { attempts } = investigation();
    await rebuild('model');
    expect([fake.order, investigation().attempts, problem()]).toMatchObject([
      { note: '', steps: [{ code: 'model' }] },
      attempts,
      null
    ]);
    expect([fake.account!.ended, lineage().at(-1)]).toEqual([true, 'model']);
  });

  it('ends at the first error, and names it', async () => {
    await start();
    await rebuild('raise no such file', 'later');
    expect([fake.requests.includes('later'), problem()]).toEqual([
      false,
      expect.stringContaining('no such file')
    ]);
  });
});
