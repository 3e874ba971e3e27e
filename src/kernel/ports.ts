// All that the service needs from Jupyter. Its unit tests put fakes behind these interfaces.
import type { ISignal } from '@lumino/signaling';
import type { Output } from '../diagnosis/types.js';
import type { Cell, Execution } from '../model/investigation.js';
import type { AgentCall, AgentCalls } from '../protocol/agentCalls.js';
import type { CarryProgress } from '../protocol/carry.js';
import type { Route, Routes } from '../protocol/routes.js';

/** What a kernel's messages say. */
export interface IKernelNews {
  /** An execution has started, or its outcome has changed. */
  readonly executed: ISignal<unknown, Execution>;
  readonly output: ISignal<unknown, { execution: Execution; output: Output }>;
  /** JupyterLab knows that the process is gone. A restart in another tab skips this. */
  readonly restarting: ISignal<unknown, void>;
  readonly processChanged: ISignal<unknown, string>;
  readonly reconnected: ISignal<unknown, void>;
  /** A cell that was running has ended, and its last messages never came. */
  readonly endMissed: ISignal<unknown, void>;
  /** Another tab has announced that it changed what is in force. */
  readonly changedElsewhere: ISignal<unknown, void>;
}

/** Hears what a long call of the agent says while it runs. */
export type OnProgress = (progress: CarryProgress) => void;

export interface INotebooks {
  cells(): Cell[];
  path(): string;
}

/** One kernel, and the server's routes for it. */
export interface IKernelLink {
  readonly news: IKernelNews;
  /** Whether a busy kernel may be busy with nothing but a call of ours. */
  readonly isCallingAgent: boolean;
  /** The code cells of the open notebooks on this kernel, and the path of the first. */
  readonly notebooks: INotebooks;
  /** Whether it is known to be Python without asking, for a request that cannot wait. */
  readonly isKnownPython: boolean;
  isPython(): Promise<boolean>;
  /** Whether the kernel has run more cells than this. It runs no code, and waits while a cell runs. */
  hasRunMoreThan(count: number): Promise<boolean>;
  callAgent<C extends AgentCall>(
    call: C,
    args: AgentCalls[C]['args'],
    signal: AbortSignal,
    onProgress?: OnProgress
  ): Promise<AgentCalls[C]['result']>;
  /** The answer is null without the server extension. */
  callServer<R extends Route>(
    route: R,
    body: Routes[R]['body'],
    signal: AbortSignal
  ): Promise<Routes[R]['result'] | null>;
  interrupt(): void;
  /** Tells other tabs on this kernel to read back what is in force. It runs no code. */
  announceChange(): void;
}

/** What has to go through one notebook or console, so that its cells show it. */
export interface ISessionLink {
  /** Resolves to the process that answers afterwards, or to null if none does. */
  restart(mayBeRemote: boolean, signal: AbortSignal): Promise<string | null>;
  /**
   * Runs `code` if there is any, in place of the cell's source. Resolves when it has ended in any
   * way. After `stop`, it does not wait for a connection.
   */
  run(cell: Cell & { code?: string }, stop: AbortSignal): Promise<void>;
}
