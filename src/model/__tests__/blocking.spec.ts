import { describe, expect, test } from 'vitest';
import type { EnvironmentReading, VariableWatch } from '../../protocol/environment.js';
import { blockingAt, carriedTo, restartWouldBlock } from '../blocking.js';
import type { Execution } from '../investigation.js';
import { judgeBlocking } from '../judgeBlocking.js';
import { settingNotices } from '../settingNotices.js';
import { ASSERT, READING, Story } from './story.js';

const SET = 'os.environ["CUDA_LAUNCH_BLOCKING"] = "1"';
const CLEAR = 'os.environ["CUDA_LAUNCH_BLOCKING"] = "0"';
const USE = 'import torch\nx.cuda()';
const LAUNCHED = { atLaunch: '1' };

type Cells = (string | [string, Partial<Execution>])[];
const history = (cells: Cells) =>
  cells.reduce(
    (story, cell) => (typeof cell === 'string' ? story.run(cell) : story.run(...cell)),
    new Story()
  ).state.history;
const reading = (facts: Partial<EnvironmentReading>) => ({
  ...{ ...READING, now: '1', cudaStarted: true },
  ...facts
});
const change = (value: string | null, count = 1, line = 1) => ({
  value,
  cell: { count, line },
  file: null
});
/** The kernel was first asked while the variable had this value. */
const watched = (
  value: string | null,
  cudaStarted: boolean,
  seen: Partial<VariableWatch> = {}
) => ({
  watch: { first: { value, cudaStarted }, beforeStart: null, afterStart: null, ...seen }
});
const assigned = (variables: Record<string, string>) => ({
  assignment: { cudaStarted: false, frameworkLoaded: false, variables }
});

test.each<[Partial<EnvironmentReading>, boolean, string]>([
  [LAUNCHED, true, 'at-launch'],
  [{ launchKnown: false }, true, 'at-launch'],
  [{ atLaunch: '0', now: '0' }, true, 'overridden'],
  [{ now: '"1"' }, false, 'not-set'],
  [{ cudaStarted: false }, false, 'set-in-time'],
  [assigned({ CUDA_LAUNCH_BLOCKING: '1' }), false, 'assigned'],
  [assigned({ NCCL_DEBUG: 'INFO' }), false, 'set-at-unknown-time'],
  [{ ...assigned({ NCCL_DEBUG: 'INFO' }), now: null }, false, 'not-set'],
  [watched(null, false, { beforeStart: change('1') }), false, 'set-in-time'],
  [watched(null, false, { afterStart: change('1') }), false, 'set-late'],
  [watched(null, true, { afterStart: change('1') }), false, 'set-late'],
  [watched('1', false, { afterStart: change('0') }), false, 'changed'],
  // Native code has set it, which nothing sees.
  [watched(null, false), false, 'set-at-unknown-time'],
  [{ ...LAUNCHED, now: '0', cudaStarted: false }, true, 'cleared'],
  [{ ...LAUNCHED, now: '0' }, true, 'cleared-at-unknown-time'],
  [{ ...LAUNCHED, now: '0', ...watched('1', false) }, true, 'cleared-at-unknown-time'],
  [
    { ...LAUNCHED, ...watched('1', false, { afterStart: change('0') }) },
    true,
    'cleared-after-start'
  ],
  [
    { ...LAUNCHED, ...watched('1', false, { beforeStart: change(null), afterStart: change('1') }) },
    true,
    'cleared'
  ]
])('by the kernel’s account %j, asked: %s', (facts, asked, reason) => {
  expect(judgeBlocking(reading(facts), asked, [])).toBe(reason);
});

describe('where nothing saw CUDA start', () => {
  const failed = (error: string) => ({ outcome: 'failed' as const, error });

  test.each<[Cells, string]>([
    [[`import os\n${SET}`, USE], 'set-in-time'],
    [
      ['!nvidia-smi\n%matplotlib inline\nimport numpy as np', '%env CUDA_LAUNCH_BLOCKING=1', USE],
      'set-in-time'
    ],
    [[[`${SET}\n${USE}`, failed(`AcceleratorError: ${ASSERT}`)]], 'set-in-time'],
    [['import torch', SET], 'set-after-import'],
    [['import my_model', SET], 'set-after-import'],
    [[USE, SET], 'set-late'],
    [[`def debug():\n    ${SET}`, USE, 'debug()'], 'set-late'],
    [
      [`class Debug:\n    def on(self):\n        ${SET}`, USE, 'Debug().on()'],
      'set-at-unknown-time'
    ],
    [['import torch\ntorch.ones(1, device=device)', SET], 'set-at-unknown-time'],
    [['import torch\ntrain()', SET], 'set-at-unknown-time'],
    [['%run setup.py', SET], 'set-at-unknown-time'],
    [['os.environ["CUDA_LAUNCH_BLOCKING"] = flag', USE, SET], 'set-at-unknown-time'],
    [[`if debug:\n    ${SET}`, USE, 'import my_settings'], 'set-at-unknown-time'],
    [[[SET, failed('NameError: os')], USE, SET], 'set-at-unknown-time'],
    // Recovered from the kernel, which may call a failed cell a success.
    [[[SET, { duration: null, cellId: null }], USE], 'set-at-unknown-time'],
    [[[SET, { count: 4 }], USE], 'set-at-unknown-time'],
    [['import my_settings'], 'set-at-unknown-time'],
    [[SET, CLEAR, USE, SET], 'changed']
  ])('%j', (cells, reason) => {
    expect(judgeBlocking(reading({}), false, history(cells))).toBe(reason);
  });

  test('a start-up file may have come before the first cell', () => {
    const judged = judgeBlocking(reading({ ranStartupCode: true }), false, history([SET, USE]));
    expect(judged).toBe('set-at-unknown-time');
  });

  test.each([CLEAR, 'del os.environ["CUDA_LAUNCH_BLOCKING"]', '%env CUDA_LAUNCH_BLOCKING=0'])(
    'a launch is in doubt after %s, even if the variable is 1 again',
    line => {
      const ran = history([`x = 1\n${line}`, USE, SET]);
      const judged = judgeBlocking(reading(LAUNCHED), true, ran);
      expect([judged, restartWouldBlock(judged)]).toEqual(['cleared-at-unknown-time', false]);
      expect(settingNotices(ran, judged, reading(LAUNCHED))).toMatchObject([
        { mistake: 'clears', place: { cellId: ran[0]!.cellId, line: 2 } }
      ]);
    }
  );
});

describe('the kernel outranks the text', () => {
  test('it names a late line that the text does not show', () => {
    const ran = history([USE, '\nfor name in names:\n    os.environ[name] = "1"']);
    const facts = reading(watched(null, true, { afterStart: change('1', 2, 2) }));
    expect(settingNotices(ran, 'set-late', facts)).toMatchObject([
      { mistake: 'too-late', place: { cellId: ran[1]!.cellId, line: 3 } }
    ]);
  });

  test('nothing is late while CUDA has not started', () => {
    const ran = history(['x.to(device)', '%env CUDA_VISIBLE_DEVICES=1']);
    const after = (cellsRun: number) =>
      settingNotices(ran, 'not-set', reading({ now: null, cudaStarted: false, cellsRun }));
    expect([after(1).length, after(2).length]).toEqual([1, 0]);
  });
});

describe('at the moment of a failure', () => {
  const failure = (...before: string[]) =>
    before
      .reduce((story, cell) => story.run(cell), new Story())
      .run('x.item()', { raises: ASSERT });

  test('a variable that may have been set since vouches for nothing', () => {
    const facts = { now: '1', cellsRun: 2 };
    expect(failure(SET).reads(facts, 'set-in-time').incident.blocking).toBe('on');
    expect(failure().run(SET).reads(facts, 'set-in-time').incident.blocking).toBe('unknown');
  });

  test('a reading from before it does not count, and the next one does', () => {
    const story = failure(CLEAR).reads({ cellsRun: 0 }, 'at-launch');
    expect(blockingAt(story.incident, story.state, 'at-launch')).toBe('unknown');
    expect(story.reads({ cellsRun: 2 }, 'cleared').incident.blocking).toBe('off');
  });

  test('a launch in blocking mode needs no further answer', () => {
    const story = failure();
    const { incident } = story;
    expect(blockingAt(incident, story.state, 'at-launch')).toBe('on');
    expect(blockingAt(incident, story.state, 'set-in-time')).toBe('unknown');
    expect(blockingAt(incident, story.restart().state, 'at-launch')).toBe('unknown');
  });

  test.each([
    [SET, 'on'],
    ['%env CUDA_LAUNCH_BLOCKING=1', 'on'],
    ['if os.environ.get("CUDA_LAUNCH_BLOCKING"): pass', 'on'],
    [CLEAR, 'unknown'],
    ['%env CUDA_LAUNCH_BLOCKING=1  # why', 'unknown'],
    ['os.environ["CUDA_LAUNCH_BLOCKING"] = "1" if debug else "0"', 'unknown'],
    ['os.environ.pop("CUDA_LAUNCH_BLOCKING")', 'unknown']
  ])('with no reading after it, %s leaves a launch as %s', (cell, state) => {
    const story = failure(cell);
    expect(carriedTo(story.incident, story.state, 'on')).toBe(state);
  });

  test('PyTorch’s hint shows that something has undone the launch', () => {
    const raises = `${ASSERT}\nCUDA kernel errors might be asynchronously reported at some other API call`;
    const story = new Story().run('import fast_mode').run('x.item()', { raises });
    expect(blockingAt(story.incident, story.state, 'at-launch')).toBe('unknown');
  });
});
