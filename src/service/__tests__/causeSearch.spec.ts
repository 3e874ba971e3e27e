import { expect, it, vi } from 'vitest';
import { Problem } from '../../kernel/problems.js';
import { CLEAN, CULPRIT, FOUND, HALF_WAY } from '../../model/__tests__/searches.js';
import { ASSERT } from '../../model/__tests__/story.js';
import type { Search } from '../../protocol/cause.js';
import { searchForCause, stopSearch } from '../causeSearch.js';
import { FakeKernel } from './fakeKernel.js';

const STOPPED = { ...HALF_WAY, state: 'stopped' };
const cell = (source: string) => ({ session: 'session', cellId: source, source });

/** A kernel with an incident, whose search will give these answers in turn. */
async function failed(...answers: unknown[]) {
  const fake = new FakeKernel();
  await fake.run(cell(`raise ${ASSERT}`));
  await fake.service.settled();
  fake.searchAnswers = answers as Search[];
  const search = () => searchForCause(fake.service, fake.service.investigation.incident, ['x']);
  return { fake, kernel: fake.service, search };
}

const calls = (fake: FakeKernel) => fake.requests.filter(name => name.startsWith('cause.'));
const kept = ({ service }: FakeKernel) => service.investigation.incident?.search;

/** A search that has reported its progress once, and whose next poll has no answer yet. */
async function halfWay() {
  const { fake, kernel, search } = await failed(HALF_WAY, HALF_WAY);
  const polled = fake.hold('cause.poll');
  const ended = search();
  return { fake, kernel, search, ended, answer: await polled };
}

it('names the failure, shows its progress, and keeps the result on the incident', async () => {
  const { fake, kernel, search } = await failed(HALF_WAY, FOUND);
  const asked = vi.spyOn(fake, 'callAgent');
  const shown: unknown[] = [];
  kernel.changed.connect(() => shown.push(kernel.status.searching?.latest));
  await Promise.all([search(), search()]);
  expect(asked.mock.calls[0]![1]).toEqual({
    failure: { count: 1, error: `RuntimeError: ${ASSERT}`, cause: null },
    cells: ['x']
  });
  expect(calls(fake)).toEqual(['cause.begin', 'cause.poll']);
  expect([shown, kept(fake), kernel.status.check]).toEqual([
    [null, HALF_WAY, undefined],
    FOUND,
    null
  ]);
});

it('Stop keeps how far it got at once, and reaches a busy kernel later', async () => {
  const { fake, kernel, ended, answer } = await halfWay();
  stopSearch(kernel);
  await ended;
  expect([kept(fake), kernel.status.searching, kernel.status.problem]).toEqual([
    STOPPED,
    null,
    null
  ]);
  const stopped = fake.hold('cause.stop');
  answer();
  await stopped;
  expect(calls(fake)).toEqual(['cause.begin', 'cause.poll', 'cause.stop']);
});

it('a search that was stopped behind a cell does not stop the next one', async () => {
  const { fake, kernel, search } = await failed(HALF_WAY, HALF_WAY, FOUND);
  const queued = fake.hold('cause.begin');
  const first = search();
  const answerFirst = await queued;
  stopSearch(kernel);
  await first;
  expect(kept(fake)).toBeUndefined();
  const second = search();
  answerFirst();
  await second;
  expect([calls(fake).includes('cause.stop'), kept(fake)]).toEqual([false, FOUND]);
});

it('ends with its process, and asks nothing of the next', async () => {
  const { fake, kernel, ended, answer } = await halfWay();
  fake.startProcess();
  await ended;
  answer();
  await kernel.callAgent('past_cells.read', {});
  expect([kept(fake), kernel.status.searching, kernel.status.problem]).toEqual([
    STOPPED,
    null,
    null
  ]);
  expect(calls(fake)).toEqual(['cause.begin', 'cause.poll']);
});

it('gives way to an attempt', async () => {
  const { fake, kernel, ended } = await halfWay();
  kernel.dispatch({ type: 'attempt-began', restarts: true, replays: false });
  await ended;
  expect(kept(fake)).toEqual(STOPPED);
});

it('stops when its incident is dismissed', async () => {
  const { fake, kernel, ended, answer } = await halfWay();
  const incident = kernel.investigation.incident!;
  const stopped = fake.hold('cause.stop');
  kernel.dispatch({ type: 'incident-ended', how: 'dismissed', incident, outputs: [] });
  answer();
  await Promise.all([ended, stopped]);
  expect([kernel.status.searching, kernel.status.check]).toEqual([null, null]);
});

it.each([
  ['KeyboardInterrupt: ', null],
  ['OSError: Cannot allocate memory', ['OSError: Cannot allocate memory']]
])('after %s it has stopped, and the problem is %j', async (error, problem) => {
  const { fake, kernel, search } = await failed(HALF_WAY);
  fake.fail('cause.poll', new Problem(error));
  await search();
  expect([kept(fake), kernel.status.problem]).toEqual([STOPPED, problem]);
});

it('an answer in another shape is a problem, and is not kept', async () => {
  const { fake, kernel, search } = await failed({ ...FOUND, culprits: [{ ...CULPRIT, rows: 3 }] });
  await search();
  expect([kept(fake), kernel.status.problem]).toEqual([
    undefined,
    ['The kernel’s answer could not be read.']
  ]);
});

it('another language’s kernel is sent nothing', async () => {
  const { fake, kernel, search } = await failed();
  fake.python = false;
  await search();
  expect([calls(fake), kernel.status.problem]).toEqual([
    [],
    ['Only a Python kernel can be asked.']
  ]);
});

it('a check with no failure is about one process, and is not stored', async () => {
  const fake = new FakeKernel();
  const asked = vi.spyOn(fake, 'callAgent');
  await fake.run(cell('import torch'));
  const { investigation } = fake.service;
  fake.searchAnswers = [CLEAN];
  await searchForCause(fake.service, null, ['train()']);
  expect(asked.mock.calls[0]![1]).toEqual({ failure: null, cells: ['train()'] });
  expect(fake.service.status.check).toEqual({ search: CLEAN, count: 1 });
  expect(fake.service.investigation).toBe(investigation);
  fake.startProcess();
  expect(fake.service.status.check).toBeNull();
});
