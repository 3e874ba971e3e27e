import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { ConnectionLost, Problem } from '../../kernel/problems.js';
import { areGuardsOn, areGuardsPending } from '../../model/inForce.js';
import { turnOffGuards, turnOnGuards } from '../actions.js';
import { runAttempt } from '../attempt/runAttempt.js';
import { GuardChoices } from '../guardChoices.js';
import { keepGuards } from '../lastingGuards.js';
import { readBackAfter } from '../readBack.js';
import { FakeKernel } from './fakeKernel.js';

/** Like a browser's, its items are its enumerable keys. */
function newStorage(): Storage {
  const items: Record<string, string> = {};
  return Object.setPrototypeOf(items, {
    getItem: (key: string) => items[key] ?? null,
    setItem: (key: string, value: string) => (items[key] = value),
    removeItem: (key: string) => delete items[key]
  });
}

let storage: Storage;
let choices: GuardChoices;
let fake: FakeKernel;

function openPage({ python = true, setting = false, known = python } = {}): void {
  choices = new GuardChoices('/', storage);
  choices.applySetting(setting);
  fake = Object.assign(new FakeKernel(), { python, isKnownPython: known });
  keepGuards(fake.service, choices);
}

async function settle(): Promise<void> {
  await vi.advanceTimersByTimeAsync(0);
  await vi.dynamicImportSettled();
  await vi.advanceTimersByTimeAsync(0);
}

async function restart(): Promise<void> {
  fake.news.restarting.emit();
  fake.startProcess();
  fake.news.reconnected.emit();
  await settle();
}

const turnOn = () => turnOnGuards(fake.service, choices);
const turnOff = () => turnOffGuards(fake.service, choices);
const armings = () => fake.requests.filter(request => request === 'guards.arm').length;
const shown = () =>
  areGuardsOn(fake.service) ? 'on' : areGuardsPending(fake.service) ? 'pending' : 'off';

beforeEach(() => {
  vi.useFakeTimers();
  storage = newStorage();
  openPage();
});
afterEach(() => void vi.useRealTimers());

describe('a click', () => {
  it('is needed before anything is sent', async () => {
    await restart();
    fake.news.changedElsewhere.emit();
    await settle();
    expect([fake.requests, choices.isInUse]).toEqual([[], false]);
  });

  it('shows as on only by the kernel’s answer, which need not wait for a reading', async () => {
    const [arming, reading] = [fake.hold('guards.arm'), fake.hold('environment.read')];
    void turnOn();
    const answer = await arming;
    expect(shown()).toBe('pending');
    answer();
    const read = await reading;
    expect(shown()).toBe('on');
    fake.armed = [];
    read();
    await settle();
    expect(shown()).toBe('off');
  });

  it('lasts across restarts, with one request for each process, until it is taken back', async () => {
    await turnOn();
    await restart();
    expect([shown(), fake.armed, armings()]).toEqual(['on', ['guards'], 2]);
    await turnOff();
    expect([shown(), fake.armed]).toEqual(['off', []]);
    await restart();
    expect([shown(), armings()]).toEqual(['off', 2]);
  });

  it('is sent again as a restart begins, and at once by a reloaded page', async () => {
    await turnOn();
    fake.news.restarting.emit();
    await Promise.resolve();
    expect(armings()).toBe(2);
    openPage();
    expect([fake.requests, choices.isInUse]).toEqual([['guards.arm'], true]);
  });

  it('can be taken back while the kernel is busy', async () => {
    const arming = fake.hold('guards.arm');
    void turnOn();
    const answer = await arming;
    const disarming = fake.hold('guards.disarm');
    void turnOff();
    const disarm = await disarming;
    expect(shown()).toBe('off');
    answer();
    await settle();
    disarm();
    await settle();
    expect([shown(), fake.armed]).toEqual(['off', []]);
  });

  it('in another tab is followed', async () => {
    new GuardChoices('/', storage).choose('kernel', true);
    fake.news.changedElsewhere.emit();
    await restart();
    expect(shown()).toBe('on');
  });

  it('is refused for a kernel that is not Python', async () => {
    openPage({ python: false, setting: true });
    await turnOn();
    await settle();
    expect(fake.service.status.problem).toEqual(['Guards need a Python kernel.']);
    expect([fake.requests, shown()]).toEqual([[], 'off']);
  });

  it('is repeated if it was dropped, and says why if it failed', async () => {
    fake.fail('guards.arm', new ConnectionLost());
    await turnOn();
    expect(shown()).toBe('on');
    fake.fail('guards.arm', new Problem('MemoryError'));
    fake.startProcess();
    await settle();
    expect([shown(), fake.service.status.failedProbes]).toEqual([
      'off',
      { guards: ['MemoryError'] }
    ]);
    await turnOn();
    expect([shown(), fake.service.status.failedProbes]).toEqual(['on', {}]);
  });
});

it('the IPython extension’s guards are read back, and do not last', async () => {
  fake.news.executed.connect((_, execution) => readBackAfter(fake.service, execution));
  const run = (source: string) => fake.run({ session: null, cellId: null, source }).then(settle);
  fake.armed = ['guards'];
  await run('# %load_ext jupyterlab_cuda_triage');
  expect(shown()).toBe('off');
  await run('%load_ext jupyterlab_cuda_triage');
  expect(shown()).toBe('on');
  await restart();
  expect([shown(), armings()]).toEqual(['off', 0]);
});

describe('the setting', () => {
  it.each([true, false])('applies to a running kernel (known to be Python: %s)', async known => {
    openPage({ known });
    choices.applySetting(true);
    await settle();
    expect(shown()).toBe('on');
    choices.applySetting(false);
    await settle();
    expect([shown(), fake.armed]).toEqual(['off', []]);
  });

  it('gives way to a click, also after a reload', async () => {
    openPage({ setting: true });
    await turnOff();
    openPage({ setting: true });
    await restart();
    expect(fake.requests).toEqual([]);
    await turnOn();
    choices.applySetting(false);
    await restart();
    expect(shown()).toBe('on');
  });

  it('neither ends a replay’s guards, nor is held back by their end', async () => {
    openPage({ setting: true });
    await runAttempt(
      { kernel: fake.service, session: fake, left: fake.service.closed, before: null },
      { modes: [{ name: 'guards', arms: 'guards' }], restart: false }
    );
    choices.applySetting(false);
    await settle();
    expect([shown(), fake.service.status.guardsLast]).toEqual(['on', false]);
    await turnOff();
    choices.applySetting(true);
    await settle();
    expect(shown()).toBe('on');
  });

  it('counts in a tab that has not heard of its change', async () => {
    openPage({ setting: true });
    new GuardChoices('/', storage).applySetting(false);
    await restart();
    expect(armings()).toBe(1);
  });
});

describe('the choices', () => {
  it('are forgotten with their kernel, by its own server only', () => {
    choices.choose('kernel', true);
    new GuardChoices('/other/', storage).keepOnly([]);
    choices.keepOnly(['kernel']);
    expect(choices.wants('kernel')).toBe(true);
    choices.keepOnly([]);
    expect(Object.keys(storage)).toEqual([]);
  });

  it('last for the page where storage is blocked', () => {
    const blocked = new GuardChoices('/', null);
    blocked.applySetting(true);
    blocked.choose('kernel', false);
    expect([blocked.wants('kernel'), blocked.wants('another')]).toEqual([false, true]);
  });
});
