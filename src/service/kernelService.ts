import type { IDisposable } from '@lumino/disposable';
import { Signal, type ISignal } from '@lumino/signaling';
import type { Output } from '../diagnosis/types.js';
import { abortable } from '../kernel/abortable.js';
import type { IKernelLink, OnProgress } from '../kernel/ports.js';
import { ConnectionLost, ProcessEnded } from '../kernel/problems.js';
import type { KernelEvent } from '../model/events.js';
import type { Execution, Investigation } from '../model/investigation.js';
import { opensIncident, reduce } from '../model/reducer.js';
import { NOT_ASKED, type KernelState, type Status } from '../model/state.js';
import type { AgentCall, AgentCalls } from '../protocol/agentCalls.js';
import type { Route, Routes } from '../protocol/routes.js';
import type { FailureDetector } from './failureDetector.js';

/** Holds one kernel's state, for every notebook and console on it. */
export class KernelService implements KernelState, IDisposable {
  private readonly _changed = new Signal<this, void>(this);
  private readonly _failed = new Signal<this, void>(this);
  private readonly _lifetime = new AbortController();
  private _process = new AbortController();
  /** False until the process that `_process` belongs to has been heard from. */
  private _processIsKnown: boolean;
  private _state: KernelState;
  private _detector: Promise<FailureDetector> | undefined;

  constructor(
    readonly id: string,
    readonly link: IKernelLink,
    stored: Investigation
  ) {
    this._state = { investigation: stored, status: NOT_ASKED };
    const { executed, restarting, processChanged, output, reconnected, endMissed } = link.news;
    this._processIsKnown = stored.process !== null;
    restarting.connect(this._endProcess, this);
    reconnected.connect(() => this.dispatch({ type: 'reconnected' }), this);
    endMissed.connect(() => this.dispatch({ type: 'end-missed' }), this);
    executed.connect((_, execution) => this._onExecuted(execution), this);
    processChanged.connect((_, process) => this._onProcess(process), this);
    output.connect((_, shown) => this._onOutput(shown.execution, shown.output), this);
  }

  get investigation(): Investigation {
    return this._state.investigation;
  }

  get status(): Status {
    return this._state.status;
  }

  get changed(): ISignal<this, void> {
    return this._changed;
  }

  /** Emitted once for each incident. */
  get failed(): ISignal<this, void> {
    return this._failed;
  }

  get isDisposed(): boolean {
    return this.closed.aborted;
  }

  /** Aborted when the last document on this kernel closes, or loses it. */
  get closed(): AbortSignal {
    return this._lifetime.signal;
  }

  /** Aborted when the process that is running now has ended, or the service has. */
  get processEnded(): AbortSignal {
    return this._process.signal;
  }

  /** The only way to change the state. The linter keeps it within the service layer. */
  dispatch(event: KernelEvent): void {
    const before = this._state;
    const after = this.isDisposed ? before : reduce(before, event);
    if (after !== before) {
      this._state = after;
      this._changed.emit();
      if (opensIncident(before, after, event)) {
        this._failed.emit();
      }
    }
  }

  /** Calls the agent. The call ends with the process that it was meant for, or with `signal`. */
  callAgent<C extends AgentCall>(
    call: C,
    args: AgentCalls[C]['args'],
    signal = this.processEnded,
    onProgress?: OnProgress
  ): Promise<AgentCalls[C]['result']> {
    const either = AbortSignal.any([signal, this.processEnded]);
    return abortable(either, () => this.link.callAgent(call, args, either, onProgress));
  }

  callServer<R extends Route>(
    route: R,
    body: Routes[R]['body'],
    signal = this.closed
  ): Promise<Routes[R]['result'] | null> {
    return abortable(signal, () => this.link.callServer(route, body, signal));
  }

  /** Resolves once all output so far has been scanned for failures. */
  async settled(): Promise<void> {
    await (await this._detector)?.flush();
  }

  dispose(): void {
    const reason = new ConnectionLost();
    this._lifetime.abort(reason);
    this._process.abort(reason);
    void this._detector?.then(detector => detector.dispose());
    Signal.clearData(this);
    Signal.clearData(this.link.news);
  }

  private _endProcess(): void {
    this._process.abort(new ProcessEnded());
    this._process = new AbortController();
    this._processIsKnown = false;
  }

  private _onProcess(process: string): void {
    // What was asked during a start or a restart is meant for this new process, and still stands.
    if (this._processIsKnown) {
      this._endProcess();
    }
    this._processIsKnown = true;
    this.dispatch({ type: 'process-changed', process });
  }

  private _onExecuted(execution: Execution): void {
    // After a restart that failed, the same process goes on.
    this._processIsKnown ||= execution.outcome === 'running';
    this.dispatch({ type: 'execution-changed', execution });
    if (execution.duration !== null) {
      void this._detector?.then(detector => detector.end(execution));
    }
  }

  private _onOutput(execution: Execution, output: Output): void {
    // Kernels print notices of their own when they start, and those must not load the rules.
    if (this._detector || execution.source || /cuda|gpu|assert/i.test(JSON.stringify(output))) {
      void this._loadDetector().then(
        detector => this.isDisposed || detector.push(execution, output)
      );
    }
  }

  private _loadDetector(): Promise<FailureDetector> {
    return (this._detector ??= import('./failureDetector.js').then(
      ({ FailureDetector }) =>
        new FailureDetector(failure => this.dispatch({ type: 'failure-seen', failure })),
      (error: unknown) => {
        // The next output tries again.
        this._detector = undefined;
        throw error;
      }
    ));
  }
}
