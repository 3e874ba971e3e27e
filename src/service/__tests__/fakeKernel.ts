import { Signal } from '@lumino/signaling';
import type { Output } from '../../diagnosis/types.js';
import type { IKernelLink, ISessionLink, OnProgress } from '../../kernel/ports.js';
import { READING } from '../../model/__tests__/story.js';
import { NOTHING_YET, type Cell, type Execution } from '../../model/investigation.js';
import { WITHOUT_SERVER } from '../../model/state.js';
import type { Restored, SaveOrder, SaveResult } from '../../protocol/carry.js';
import type { Search } from '../../protocol/cause.js';
import type { Armable } from '../../protocol/environment.js';
import type { ReplayAccount, ReplayOrder, StepOutcome } from '../../protocol/replay.js';
import type { LaunchRequest, LaunchState } from '../../protocol/routes.js';
import { KernelService } from '../kernelService.js';

/**
 * A stand-in for a kernel and its server, in which a test can hold up or fail any request. A cell
 * that reads "raise X" raises X, and one that reads "print X" prints it.
 */
export class FakeKernel implements IKernelLink, ISessionLink {
  readonly news = {
    executed: new Signal<this, Execution>(this),
    output: new Signal<this, { execution: Execution; output: Output }>(this),
    restarting: new Signal<this, void>(this),
    processChanged: new Signal<this, string>(this),
    reconnected: new Signal<this, void>(this),
    endMissed: new Signal<this, void>(this),
    changedElsewhere: new Signal<this, void>(this)
  };
  readonly service = new KernelService('kernel', this, NOTHING_YET);
  readonly isCallingAgent = false;
  readonly notebooks = { cells: () => this.cells, path: () => 'notebook.ipynb' };
  cells: Cell[] = [];
  /** The agent's record of the latest replay. */
  account: ReplayAccount | null = null;
  /** Why the files cannot be kept. */
  refusal: string | null = null;
  /** What a search for the cause answers, in turn. */
  searchAnswers: Search[] = [];
  order: ReplayOrder | null = null;
  /** What each save was asked, and what the next ones answer in place of `saved`. */
  readonly saves: SaveOrder[] = [];
  saveAnswers: SaveResult[] = [];
  restored: Restored = { names: ['data'], lost: [], movedToCpu: [], gaps: [] };
  /** The process that wrote the file of variables, while there is one. */
  savedBy: number | null = null;
  /** Whether the last restore was to replace what cells had made. */
  replaced?: boolean;
  /** Every request that has been made. */
  readonly requests: string[] = [];
  launch: LaunchState = { ...WITHOUT_SERVER, supported: true };
  armed: Armable[] = [];
  python = true;
  isKnownPython = false;
  catchesInterrupts = false;
  private readonly hooks = new Map<string, () => Promise<void>>();
  private processes = 0;
  private count = 0;
  private interruptCell = () => {};

  constructor() {
    this.startProcess();
  }

  /** Resolves when this request is next made. The request waits until the result is called. */
  hold(request: string): Promise<() => void> {
    return new Promise(reached =>
      this.hooks.set(request, () => new Promise(release => reached(release)))
    );
  }

  fail(request: string, error: Error): void {
    this.hooks.set(request, () => Promise.reject(error));
  }

  startProcess(): string {
    [this.armed, this.count] = [[], 0];
    this.account &&= { ...this.account, ended: true };
    this.launch = { ...this.launch, active: this.launch.requested };
    this.news.processChanged.emit(`process-${++this.processes}`);
    return `process-${this.processes}`;
  }

  async isPython() {
    return this.python;
  }

  async hasRunMoreThan(count: number) {
    return this.count > count;
  }

  async callAgent(
    call: string,
    args: object,
    _?: unknown,
    onProgress?: OnProgress
  ): Promise<never> {
    onProgress?.({ name: 'slow', done: 0, total: null });
    await this.receive(call);
    if (call.startsWith('carry.')) {
      return this.answerForCarry(call, args) as never;
    }
    if (call === 'replay.recall') {
      await this.carryOn();
    }
    if (call.startsWith('replay.')) {
      return this.answerForReplay(call, args) as never;
    }
    if (call.startsWith('cause.')) {
      return this.searchAnswers.shift() as never;
    }
    if (call === 'past_cells.read') {
      return { startedAt: 0, cells: [] } as never;
    }
    if (call.endsWith('.arm')) {
      this.armed = [...this.armed, call.split('.')[0] as Armable];
    }
    if (call === 'guards.disarm') {
      this.armed = this.armed.filter(name => name !== 'guards');
    }
    const value = this.launch.active.CUDA_LAUNCH_BLOCKING ?? null;
    return (
      call === 'environment.read'
        ? { ...READING, armed: this.armed, atLaunch: value, now: value }
        : null
    ) as never;
  }

  async callServer(route: string, body: LaunchRequest | null): Promise<never> {
    if (body) {
      this.launch = { ...this.launch, requested: { ...body.env, ...body.once } };
    }
    await this.receive(route);
    return (route === 'GET log' ? { text: '', path: 'log', dumps: [] } : this.launch) as never;
  }

  interrupt(): void {
    this.requests.push('interrupt');
    if (!this.catchesInterrupts) {
      this.interruptCell();
    }
  }

  announceChange(): void {
    this.requests.push('announce');
  }

  async restart(): Promise<string> {
    await this.receive('restart');
    return this.startProcess();
  }

  async run(cell: Cell): Promise<void> {
    await this.receive(`send ${cell.source}`, false);
    const execution: Execution = {
      ...{ session: cell.session, cellId: cell.cellId, source: cell.source },
      ...{
        id: `${this.processes}-${++this.count}`,
        process: `process-${this.processes}`,
        count: this.count
      },
      ...{ startedAt: 0, duration: null, outcome: 'running', error: null, detached: false }
    };
    const [, verb, text] = /^(raise|print) (.*)/s.exec(cell.source) ?? [];
    const step: StepOutcome = {
      ...{ count: this.count, startedAt: 0, duration: null, outcome: 'running' },
      ...{ asBefore: false, raised: null, errors: [] }
    };
    const account = this.account?.ended ? null : this.account;
    account?.steps.push(step);
    this.news.executed.emit(execution);
    if (verb === 'print') {
      this.news.output.emit({ execution, output: { output_type: 'stream', name: 'stderr', text } });
    }
    const interrupted = await Promise.race([
      this.receive(cell.source).then(() => false),
      new Promise<boolean>(resolve => (this.interruptCell = () => resolve(true)))
    ]);
    const error = verb === 'raise' && !interrupted ? `RuntimeError: ${text}` : null;
    const ended: Execution = {
      ...execution,
      error,
      duration: 1,
      outcome: interrupted ? 'interrupted' : error ? 'failed' : 'ok'
    };
    if (account) {
      const earlier = this.order!.steps[account.steps.length - 1]!.error;
      Object.assign(step, { outcome: ended.outcome, asBefore: !interrupted && error === earlier });
      account.ended = !step.asBefore || account.steps.length === this.order!.steps.length;
    }
    this.news.executed.emit(ended);
    if (error) {
      const traceback = [`Cell In[${this.count}], line 1\n----> 1 ${cell.source}`, error];
      this.news.output.emit({
        execution: ended,
        output: { output_type: 'error', evalue: text, traceback }
      });
    }
  }

  /** Runs the steps that no page has sent. */
  private async carryOn(): Promise<void> {
    const { account, order } = this;
    while (account && !account.ended) {
      const { code } = order!.steps[account.steps.length]!;
      await this.run({ session: null, cellId: null, source: code });
    }
  }

  private answerForCarry(
    call: string,
    { order, replace }: { order?: SaveOrder; replace?: boolean }
  ): unknown {
    this.replaced = replace ?? this.replaced;
    const { savedBy } = this;
    this.savedBy = null;
    if (order) {
      this.saves.push({ ...order });
      const answer = this.saveAnswers.shift() ?? { outcome: 'saved' };
      this.savedBy = answer.outcome === 'saved' ? this.processes : null;
      return answer;
    }
    if (call === 'carry.discard' || savedBy === null) {
      return { outcome: 'missing' };
    }
    return savedBy === this.processes
      ? { outcome: 'same-process' }
      : { outcome: 'restored', ...this.restored };
  }

  private answerForReplay(call: string, { replay }: { replay?: ReplayOrder }): unknown {
    if (replay && this.refusal) {
      return this.refusal;
    }
    if (replay) {
      this.order = replay;
      this.account = { id: replay.id, note: replay.note, steps: [], ended: false, files: null };
    } else if (call === 'replay.claim') {
      return { granted: !this.account!.ended, previous: this.account!.steps.at(-1) ?? null };
    } else if (call === 'replay.end' && this.account) {
      this.account.ended = true;
    }
    return call === 'replay.recall' ? structuredClone(this.account) : null;
  }

  private async receive(request: string, listed = true): Promise<void> {
    this.requests.push(...(listed ? [request] : []));
    const hook = this.hooks.get(request);
    this.hooks.delete(request);
    await hook?.();
  }
}
