import { KernelMessage, type Kernel, type ServerConnection } from '@jupyterlab/services';
import { UUID } from '@lumino/coreutils';
import { cellWith } from '../model/history.js';
import type { Investigation } from '../model/investigation.js';
import type { AgentCall, AgentCalls } from '../protocol/agentCalls.js';
import type { Route, Routes } from '../protocol/routes.js';
import { abortable } from './abortable.js';
import type { Installed } from './agentClient.js';
import { ANNOUNCEMENT, ExecutionWatcher } from './executionWatcher.js';
import type { IKernelLink, INotebooks, OnProgress } from './ports.js';
import { ConnectionLost } from './problems.js';
import { callServer } from './serverClient.js';

let agentClient: typeof import('./agentClient.js') | undefined;

/** Once this has resolved, a call of the agent is sent before `callAgent` returns. */
export async function loadAgent(): Promise<NonNullable<typeof agentClient>> {
  return (agentClient = await import('./agentClient.js'));
}

const namesPython = (language: string) => language.toLowerCase().startsWith('python');

/** One kernel, over the connections of all the notebooks and consoles that use it. */
export class KernelLink implements IKernelLink {
  readonly news: ExecutionWatcher;
  /** With repeats, because two views of one notebook share a connection. */
  private readonly _connections: Kernel.IKernelConnection[] = [];
  /** The connection that holds its requests back until a restart has ended. */
  private _restarting: Kernel.IKernelConnection | null = null;
  private _language = '';
  private _agentCalls = 0;
  private _installed: Installed = {};

  constructor(
    private readonly _id: string,
    private readonly _settings: ServerConnection.ISettings,
    { process, history }: Investigation,
    readonly notebooks: INotebooks
  ) {
    this.news = new ExecutionWatcher(
      process,
      source => cellWith(source, notebooks.cells()),
      history.slice(-1).find(run => run.outcome === 'running')
    );
    // The first call to a new process must work at once, since cells may be queued behind it.
    const forget = () => (this._installed = {});
    this.news.restarting.connect(forget);
    this.news.processChanged.connect(forget);
  }

  get isCallingAgent(): boolean {
    return this._agentCalls > 0;
  }

  get isInUse(): boolean {
    return this._connections.length > 0;
  }

  get isKnownPython(): boolean {
    return namesPython(this._language);
  }

  /** `language` is that of its kernelspec, if the page has it. */
  connect(connection: Kernel.IKernelConnection, sessionId: string, language = ''): void {
    this._language ||= language;
    this._connections.push(connection);
    connection.statusChanged.connect(this._onStatus, this);
    connection.connectionStatusChanged.connect(this._onConnection, this);
    this.news.add(connection, sessionId);
  }

  disconnect(connection: Kernel.IKernelConnection): void {
    this._connections.splice(this._connections.indexOf(connection), 1);
    if (!this._connections.includes(connection)) {
      this.news.remove(connection);
      connection.statusChanged.disconnect(this._onStatus, this);
      connection.connectionStatusChanged.disconnect(this._onConnection, this);
    }
  }

  /**
   * After a restart that failed, JupyterLab goes on holding a request that was made meanwhile, and
   * every cell behind it, until it connects again.
   */
  afterRestart(connection: Kernel.IKernelConnection): void {
    if (this._restarting === connection && this.isCallingAgent) {
      connection.reconnect().catch(() => undefined);
    }
  }

  async isPython(): Promise<boolean> {
    const connection = this._connectionOrThrow();
    // The spec comes from the server, so this works even while the kernel cannot answer.
    const spec = await connection.spec.catch(() => undefined);
    return namesPython(spec?.language ?? (await connection.info).language_info.name);
  }

  async hasRunMoreThan(count: number): Promise<boolean> {
    const { content } = await this._connectionOrThrow().requestHistory({
      ...{ output: false, raw: true, hist_access_type: 'range' },
      ...{ session: 0, start: count + 1, stop: count + 2 }
    });
    return content.status === 'ok' && content.history.length > 0;
  }

  async callAgent<C extends AgentCall>(
    call: C,
    args: AgentCalls[C]['args'],
    signal: AbortSignal,
    onProgress?: OnProgress
  ): Promise<AgentCalls[C]['result']> {
    const { callAgent } = agentClient ?? (await loadAgent());
    this._agentCalls++;
    try {
      return await abortable(signal, () =>
        callAgent(this._connectionOrThrow(), this._installed, call, args, signal, onProgress)
      );
    } finally {
      this._agentCalls--;
    }
  }

  callServer<R extends Route>(
    route: R,
    body: Routes[R]['body'],
    signal: AbortSignal
  ): Promise<Routes[R]['result'] | null> {
    return callServer(this._settings, this._id, route, body, signal);
  }

  interrupt(): void {
    // Without a server there is nothing to interrupt, and the lost connection is reported.
    this._connection?.interrupt().catch(() => undefined);
  }

  /** A kernel tells all its clients which request it is busy with, so the id is the message. */
  announceChange(): void {
    const connection = this._connection;
    if (connection?.connectionStatus === 'connected' && connection.status !== 'dead') {
      const request = KernelMessage.createMessage({
        msgType: 'kernel_info_request',
        msgId: ANNOUNCEMENT + UUID.uuid4(),
        channel: 'shell',
        session: connection.clientId,
        content: {}
      });
      connection.sendShellMessage(request, true);
    }
  }

  private _onStatus(connection: Kernel.IKernelConnection, status: Kernel.Status): void {
    if (status === 'restarting') {
      this._restarting = connection;
    }
  }

  private _onConnection(
    connection: Kernel.IKernelConnection,
    status: Kernel.ConnectionStatus
  ): void {
    if (status === 'connected' && connection === this._restarting) {
      this._restarting = null;
    }
  }

  /** During a restart, any other connection would still reach the old process. */
  private get _connection(): Kernel.IKernelConnection | undefined {
    const open = this._connections.filter(connection => !connection.isDisposed);
    return open.find(connection => connection === this._restarting) ?? open[0];
  }

  private _connectionOrThrow(): Kernel.IKernelConnection {
    if (!this._connection) {
      throw new ConnectionLost();
    }
    return this._connection;
  }
}
