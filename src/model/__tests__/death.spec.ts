import { expect, it } from 'vitest';
import { crashPlace } from '../crashPlace.js';
import { withDeath } from '../death.js';
import { ranGpuCode } from '../gpuUse.js';
import { ranIn } from '../history.js';
import { needsRestart, type Execution } from '../investigation.js';
import { readLog } from '../kernelLog.js';
import { withLog } from '../loggedFailure.js';
import { incidentFrames } from '../snapshot.js';
import { compare } from '../verdict.js';
import { ASSERT, ASSERTION, Story } from './story.js';

function died(source: string, exit: number | null, story = new Story()) {
  const execution = story.run(source, { outcome: 'died' }).state.history.at(-1)!;
  const gpuInvolved = ranGpuCode(ranIn(story.state, execution.process));
  return { execution, state: withDeath(story.restart().state, execution, exit, gpuInvolved) };
}

const logged = (execution: Execution, text: string, dumps: string[] = []) =>
  readLog({ text, dumps, path: '' }, execution, [execution]);

it('a death with no sign of CUDA is no incident', () => {
  expect(died('crash()  # not cuda', -11).state.incident).toBeNull();
});

it('a death after GPU code keeps the history', () => {
  const { state } = died('crash()', -11, new Story().run('x = x.cuda()'));
  expect(state.history.map(({ source }) => source)).toEqual(['x = x.cuda()', 'crash()']);
  expect(state.incident!.death).toEqual({ exit: -11 });
});

it.each([
  ['leave()', 0, false],
  ['import os\nos._exit(00)', null, false],
  ['exit()', null, false],
  ['import os; os.kill(os.getpid(), 9)', -9, false],
  ['os._exit(1)', 1, true],
  ['crash()\nos._exit(0)', -11, true],
  ['def leave():\n    os._exit(0)\ncrash()', null, true]
])('%j with exit status %s is a crash: %s', (source, exit, crash) => {
  expect(died(source, exit, new Story().run('x.cuda()')).state.incident !== null).toBe(crash);
});

it('leaving a broken kernel on purpose is no death of its incident', () => {
  const story = new Story().run('x.cuda()', { raises: ASSERT });
  expect(died('os._exit(0)', 0, story).state.incident!.death).toBeNull();
});

it('a library that prints its failure and exits with 0 has still ended the kernel', () => {
  const story = new Story().run('f()', { prints: 'CUDA Error: out of memory\n', outcome: 'died' });
  const { death } = withDeath(story.state, story.incident.execution, 0, true).incident!;
  expect(death).toEqual({ exit: 0 });
});

it('the kernel’s log proves a printed error', () => {
  const { state, incident } = new Story().run('f()', { prints: `${ASSERT}\n` });
  const proven = withLog(state, incident.execution, logged(incident.execution, ASSERTION));
  expect([state, proven].map(needsRestart)).toEqual([false, true]);
});

it('SIGKILL is put down to the machine’s memory', () => {
  expect(died('x.cuda()', -9).state.incident!.findings[0].explanation).toContain('not the GPU’s');
});

it('a log with no CUDA message blames nothing', () => {
  const { state, execution } = died('x.cuda()', -11);
  const { findings } = withLog(
    state,
    execution,
    logged(execution, 'Fatal Python error: Segmentation fault')
  ).incident!;
  expect(findings.map(({ headline }) => headline)).toEqual(['The kernel died']);
});

it('50,000 logged assertions and the cell’s error are one finding', () => {
  const story = new Story().run('loss.item()', { raises: ASSERT });
  const text = ASSERTION.repeat(50_000);
  const reading = logged(story.incident.execution, text);
  const { findings, place } = withLog(story.state, story.incident.execution, reading).incident!;
  expect(findings).toMatchObject([{ cause: 'class-label', raised: true }]);
  expect([findings[0].evidence[0]!.count, place.line]).toEqual([50_000, 1]);
  expect(reading.summary.tail).toBe(`${ASSERTION}[49998 more like it]\n${ASSERTION.trim()}`);
});

it('the crash’s line is the deepest that can be placed for sure', () => {
  const dump = `Fatal Python error: Aborted

Current thread 0x02 (most recent call first):
  File "/env/lib/python3.11/threading.py", line 9 in run

Thread 0x01 (most recent call first):
  File "/env/torch/nn.py", line 1 in linear
  File "/tmp/ipykernel_7/11.py", line 2 in step
  File "/tmp/ipykernel_7/22.py", line 1 in <module>`;
  const place = (...sources: string[]) => {
    const { history } = sources.reduce((story, source) => story.run(source), new Story()).state;
    return crashPlace(dump, history.at(-1)!, history);
  };
  const [first, second] = ['def step():\n    a()', 'def step():\n    b()'];
  expect(place(first, '\nstep()')).toMatchObject({ source: first, line: 2 });
  expect(place(first, second, '\nstep()')).toMatchObject({ source: '\nstep()', line: 2 });
});

it('an abort for a core dump keeps the diagnosis, and any other death is a different error', () => {
  const story = new Story().run('x.cuda()', { raises: ASSERT });
  const before = story.incident;
  const { state, execution } = died('x.cuda()', -6, story.restart());
  const attempts = [{ modes: [], process: execution.process, before, replay: null, ended: [] }];
  const after = (dumps: string[]) =>
    withLog({ ...state, attempts }, execution, logged(execution, '', dumps)).incident!;
  expect(after(['core_1']).findings[0].family).toBe('device-assert');
  expect([compare(before, after(['core_1'])), compare(before, after([]))]).toEqual([
    'same-cell',
    'different'
  ]);
});

it('a C++ abort keeps its message, however much is printed after it', () => {
  const { execution } = died('x.cuda()', -6);
  const words = (count: number, form: (word: string, index: number) => string) =>
    Array.from({ length: count }, (_, index) => form('f'.repeat(index + 1), index));
  const abort = [
    "terminate called after throwing an instance of 'c10::Error'",
    `  what():  ${ASSERT}`,
    ...words(19, (word, index) => `frame #${index}: c10::${word}() + 0x9c (0x7f in libc10.so)`)
  ];
  const tail = (lines: string[]) => logged(execution, lines.join('\n')).summary.tail.split('\n');
  expect(tail(abort)).toEqual([...abort.slice(0, 3), '[17 more like it]', abort.at(-1)]);
  expect(tail([...abort, ...words(20, word => word)]).slice(0, 2)).toEqual(abort.slice(0, 2));
});

it('a crash in the user’s module names that file, and keeps the stack', () => {
  const stack = [
    '  File "/home/a/ops.py", line 7 in launch',
    '  File "/tmp/ipykernel_7/22.py", line 1 in <module>',
    ...Array<string>(90).fill('  File "/env/site-packages/ipykernel/app.py", line 1 in start')
  ];
  const { state, execution } = died('ops.launch(x.cuda())', -6);
  const dump = ['Fatal Python error: Aborted\n', 'Current thread 0x01 (most recent call first):'];
  const reading = logged(execution, [...dump, ...stack].join('\n'));
  const incident = withLog(state, execution, reading).incident!;
  expect(incident.place.line).toBe(1);
  expect(incidentFrames(incident).at(-1)).toMatchObject({ file: '/home/a/ops.py', line: 7 });
  expect(reading.summary.stack).toEqual(stack.slice(0, 40));
});
