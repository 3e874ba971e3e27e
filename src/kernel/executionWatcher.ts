import type { Kernel, KernelMessage } from '@jupyterlab/services';
import { Signal } from '@lumino/signaling';
import type { Output } from '../diagnosis/types.js';
import type { Cell, Execution } from '../model/investigation.js';
import type { IKernelNews } from './ports.js';

/** How many ended requests are remembered, because output can still arrive for them. */
const REMEMBERED = 16;
const OUTPUTS = new Set(['stream', 'error', 'display_data']);
const FROM_THE_KERNEL = new Set([
  'execute_input',
  'execute_reply',
  'kernel_info_reply',
  'stream',
  'error'
]);

/** Kernels take these one at a time, so the start of one proves that those before it have ended. */
const IN_TURN = new Set(['execute_request', 'history_request']);

/** The metadata key under which a replay names the cell that a request stands for. */
export const STANDS_FOR = 'cudaTriageCell';

/** Starts the id of a request that only says that what is in force has changed. */
export const ANNOUNCEMENT = 'cuda-triage-changed-';

interface Sent {
  connection: Kernel.IKernelConnection;
  origin: Pick<Execution, 'session' | 'cellId' | 'detached'> & Partial<Cell>;
  recorded: boolean;
  source: string;
  /** The latest process when it was sent. */
  process: string | null;
  reply?: { aborted: boolean; date: string };
}

interface Run {
  execution: Execution;
  sent: Sent | undefined;
  errors: Set<string>;
}

type Content = Record<string, unknown>;

/** Whether a message's session names the process that sent it. */
function isSignedByProcess({ header, parent_header: parent }: KernelMessage.IMessage): boolean {
  // Status messages are the only sign of a restart that another tab made. Two kinds must not
  // count: the server's own, which have no parent, and those of kernels that copy the client's
  // session.
  return header.msg_type === 'status'
    ? 'session' in parent && parent.session !== header.session
    : FROM_THE_KERNEL.has(header.msg_type);
}

/** Turns the messages of one kernel, over any number of connections, into executions. */
export class ExecutionWatcher implements IKernelNews {
  readonly executed = new Signal<this, Execution>(this);
  readonly output = new Signal<this, { execution: Execution; output: Output }>(this);
  readonly restarting = new Signal<this, void>(this);
  readonly processChanged = new Signal<this, string>(this);
  readonly reconnected = new Signal<this, void>(this);
  readonly endMissed = new Signal<this, void>(this);
  readonly changedElsewhere = new Signal<this, void>(this);
  private readonly _sessions = new Map<Kernel.IKernelConnection, string>();
  private readonly _queued = new Map<string, Sent>();
  private readonly _runs = new Map<string, Run>();
  private readonly _formerProcesses: string[] = [];

  /**
   * `cellWith` finds the cell that holds some source. `running` is a cell that had not ended when
   * the page was last closed.
   */
  constructor(
    private _process: string | null,
    private readonly _cellWith: (source: string) => Partial<Execution> | undefined = () =>
      undefined,
    running?: Execution
  ) {
    if (running) {
      this._runs.set(running.id, { execution: running, sent: undefined, errors: new Set() });
    }
  }

  add(connection: Kernel.IKernelConnection, sessionId: string): void {
    this._sessions.set(connection, sessionId);
    connection.anyMessage.connect(this._onMessage, this);
    connection.statusChanged.connect(this._onStatus, this);
    connection.connectionStatusChanged.connect(this._onConnection, this);
  }

  remove(connection: Kernel.IKernelConnection): void {
    this._sessions.delete(connection);
    connection.anyMessage.disconnect(this._onMessage, this);
    connection.statusChanged.disconnect(this._onStatus, this);
    connection.connectionStatusChanged.disconnect(this._onConnection, this);
  }

  private _onStatus(_: unknown, status: Kernel.Status): void {
    if (status === 'restarting') {
      this.restarting.emit();
    }
  }

  private _onConnection(_: unknown, status: Kernel.ConnectionStatus): void {
    if (status === 'connected') {
      this.reconnected.emit();
    }
  }

  private _onMessage(
    connection: Kernel.IKernelConnection,
    { msg, direction }: Kernel.IAnyMessageArgs
  ): void {
    const type = msg.header.msg_type;
    const content = msg.content as Content;
    if (direction === 'send') {
      if (type === 'execute_request') {
        const cellId = typeof msg.metadata.cellId === 'string' ? msg.metadata.cellId : null;
        const recorded = content.store_history !== false && !content.silent;
        const stoodFor = msg.metadata[STANDS_FOR] as Partial<Sent['origin']> | undefined;
        const session = this._sessions.get(connection) ?? null;
        const origin = { session, cellId, detached: false, ...stoodFor };
        this._queued.set(msg.header.msg_id, {
          connection,
          origin,
          recorded,
          source: String(content.code),
          process: this._process
        });
      }
      return;
    }
    if (isSignedByProcess(msg) && !this._noteProcess(msg.header.session, type)) {
      return;
    }
    const id = (msg.parent_header as Partial<KernelMessage.IHeader>).msg_id ?? '';
    if (connection !== this._listenerFor(id)) {
      return;
    }
    const sent = this._queued.get(id);
    if (sent && type === 'execute_reply') {
      sent.reply = { aborted: content.status === 'aborted', date: msg.header.date };
    }
    if (type === 'execute_input') {
      this._start(id, content, msg.header.date);
    } else if (OUTPUTS.has(type)) {
      this._emit(id, { ...content, output_type: type });
    } else if (type === 'execute_reply' && content.status === 'error' && this._runs.has(id)) {
      // The rate limit can drop the error from iopub. The reply always arrives.
      this._emit(id, { ...content, output_type: 'error' });
    } else if (type === 'status' && content.execution_state === 'idle') {
      this._end(id, msg.header.date);
      this._noteAnnouncement(id, msg.parent_header);
    } else if (type === 'status' && content.execution_state === 'busy') {
      this._dropEnded(msg.parent_header);
    } else if (type === 'status' && content.execution_state === 'restarting') {
      this._catchUp();
      this._endAll('died');
    }
  }

  /** A cell can end while the page is closed or has no connection. How it ended is then unknown. */
  private _dropEnded(request: Partial<KernelMessage.IHeader> & { subshell_id?: unknown }): void {
    if (IN_TURN.has(request.msg_type ?? '') && !request.subshell_id) {
      for (const [id, { execution }] of this._runs) {
        if (execution.outcome === 'running' && id !== request.msg_id) {
          this._runs.delete(id);
          this._queued.delete(id);
          this.endMissed.emit();
        }
      }
    }
  }

  private _noteAnnouncement(id: string, { session }: Partial<KernelMessage.IHeader>): void {
    if (
      id.startsWith(ANNOUNCEMENT) &&
      ![...this._sessions.keys()].some(({ clientId }) => clientId === session)
    ) {
      this.changedElsewhere.emit();
    }
  }

  /** Each connection gets a copy of every broadcast. Only one counts: the sender's, if it is here. */
  private _listenerFor(id: string): Kernel.IKernelConnection | undefined {
    const sender = (this._runs.get(id)?.sent ?? this._queued.get(id))?.connection;
    return sender && this._sessions.has(sender) ? sender : this._sessions.keys().next().value;
  }

  /** A kernel keeps its id across restarts, but each process signs with a session of its own. */
  private _noteProcess(process: string, type: string): boolean {
    if (this._formerProcesses.includes(process)) {
      return false;
    }
    if (process !== this._process && (this._process === null || type !== 'stream')) {
      this._endAll('interrupted');
      this._runs.clear();
      // A request that was sent to the former process may still reach the new one. Older ones
      // will never be answered.
      this._queued.forEach((sent, id) => sent.process !== this._process && this._queued.delete(id));
      this._formerProcesses.splice(0, this._formerProcesses.push(this._process ?? '') - REMEMBERED);
      this._process = process;
      this.processChanged.emit(process);
    }
    return true;
  }

  private _open(id: string, facts: Partial<Execution>): Run {
    const sent = this._queued.get(id);
    const execution: Execution = {
      id,
      process: this._process ?? '',
      ...(sent?.origin ?? { session: null, cellId: null, detached: false }),
      error: null,
      source: '',
      count: null,
      startedAt: Date.now(),
      duration: null,
      outcome: 'ok',
      ...facts
    };
    const run = { execution, sent, errors: new Set<string>() };
    this._runs.set(id, run);
    if (this._runs.size > REMEMBERED) {
      const oldest = [...this._runs.values()].find(other => other.execution.outcome !== 'running');
      this._runs.delete(oldest?.execution.id ?? this._runs.keys().next().value!);
    }
    return run;
  }

  private _start(id: string, content: Content, date: string): void {
    const sent = this._queued.get(id);
    const recorded = sent?.recorded ?? true;
    const source = String(content.code);
    const run = this._open(id, {
      // Another tab's request does not say which cell it is, so it is known by its source.
      ...(sent ? {} : this._cellWith(source)),
      source: sent?.origin.source ?? source,
      count: recorded ? Number(content.execution_count) : null,
      startedAt: Date.parse(date) || Date.now(),
      outcome: 'running'
    });
    this.executed.emit(run.execution);
  }

  /**
   * A kernel that crashes may never have said which cell it began. Replies travel by another
   * socket, so the cell that was running is the first one that was sent and got no reply.
   */
  private _catchUp(): void {
    const waiting = [...this._queued].filter(([, { process }]) => process === this._process);
    for (const [id, { recorded, source, reply }] of waiting) {
      const runs = [...this._runs.values()].map(run => run.execution);
      const idle = runs.every(run => run.outcome !== 'running');
      if (idle && recorded && !reply?.aborted && !this._runs.has(id)) {
        const count = (runs.findLast(run => run.count !== null)?.count ?? 0) + 1;
        this._start(id, { code: source, execution_count: count }, '');
      }
      if (!reply) {
        return;
      }
      this._end(id, reply.date);
    }
  }

  private _emit(id: string, output: Output): void {
    // Output of a widget's callback or of a thread can belong to a request that ran no cell.
    const run = this._runs.get(id) ?? this._open(id, {});
    if (output.output_type === 'error') {
      const key = `${String(output.ename)}: ${String(output.evalue)}`.slice(0, 500);
      if (run.errors.has(key) || run.errors.size > REMEMBERED) {
        return;
      }
      run.errors.add(key);
      const outcome = output.ename === 'KeyboardInterrupt' ? 'interrupted' : 'failed';
      this._change(run, { outcome, error: run.execution.error ?? key.split('\n')[0]! });
    }
    this.output.emit({ execution: run.execution, output });
  }

  private _end(id: string, date: string): void {
    this._queued.delete(id);
    const run = this._runs.get(id);
    if (run && run.execution.duration === null) {
      const { startedAt, outcome } = run.execution;
      const duration = Math.max(0, (Date.parse(date) || Date.now()) - startedAt);
      this._change(run, { duration, outcome: outcome === 'running' ? 'ok' : outcome });
    }
  }

  private _endAll(outcome: 'died' | 'interrupted'): void {
    for (const run of this._runs.values()) {
      if (run.execution.outcome === 'running') {
        this._change(run, { outcome, duration: Math.max(0, Date.now() - run.execution.startedAt) });
      }
    }
  }

  private _change(run: Run, change: Partial<Execution>): void {
    run.execution = { ...run.execution, ...change };
    this.executed.emit(run.execution);
  }
}
