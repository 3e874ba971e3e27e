import type { ISessionLink } from '../../kernel/ports.js';
import type { Incident } from '../../model/investigation.js';
import type { Mode } from '../../model/modes.js';
import type { PlannedCell } from '../../model/plan/plan.js';
import type { ReplayBrief } from '../../model/replayBrief.js';
import type { ReplayedCell } from '../../model/replayEnding.js';
import type { PhaseName } from '../../model/state.js';
import type { SaveResult } from '../../protocol/carry.js';
import type { Variables } from '../../protocol/environment.js';
import type { FilesEstimate, FilesReport } from '../../protocol/keptFiles.js';
import type { KernelService } from '../kernelService.js';

/** How to carry the user's variables over the restart. */
export interface CarryRequest {
  /** Values on the GPU go too. */
  gpu: boolean;
  /** The user has agreed to stop the cell that is running. */
  interrupts?: boolean;
  /** Asks the user whether to keep what fits, if `mayFit`, or nothing. Null calls the restart off. */
  onNoRoom(
    shortage: Extract<SaveResult, { outcome: 'no-room' }>,
    mayFit: boolean
  ): Promise<'fit' | 'without' | null>;
}

export interface AttemptRequest {
  modes: readonly Mode[];
  /** Without a restart, the modes can only arm the agent. */
  restart: boolean;
  /** Given the variables that the new process would get, those that it is to get. */
  variables?: (planned: Variables) => Variables;
  carry?: CarryRequest;
  /** The cells to replay, if any. A replay needs an incident to compare with. */
  cells?: readonly PlannedCell[];
  /** Set where the cells are the short plan: the kept variables that it counts on. */
  needs?: readonly string[];
  /** What the cells do to kept variables. */
  remade?: string[];
  givenBack?: string[];
  /** In place of a replay: the cells that make lost variables again. */
  rebuild?: readonly PlannedCell[];
  /** How many steps of the plan the user has left out. */
  leftOut?: number;
  /** What the running process says that keeping the files takes. It is null if it cannot say. */
  estimate?: Promise<FilesEstimate | null>;
  /** The user has chosen to replay with no files kept. */
  unprotected?: boolean;
}

/** Where an attempt runs. */
export interface AttemptTarget {
  kernel: KernelService;
  session: ISessionLink;
  /** Aborted when that document closes or changes its kernel. Another may still use the kernel. */
  left: AbortSignal;
  /** The incident that it is about. */
  before: Incident | null;
}

/** A replay that has begun, in this tab or in another. */
export interface ReplayInHand {
  /** The kernel's name for it. A kernel that is not Python has none, and cannot go on by itself. */
  id?: string;
  /** Null until the kernel has said what another tab began. */
  brief: ReplayBrief | null;
  latest: ReplayedCell | null;
  /** This tab has seen enough, so the kernel must not go on by itself. */
  halted?: boolean;
  /** The user has stopped waiting for a connection. It is taken up again when there is one. */
  unreachable?: boolean;
  /** Set once the kernel has said that the replay is over. */
  over?: { files: FilesReport | null; processEnded: boolean };
}

/** What the phases share that follow a replay to its verdict. */
export interface ReplayContext {
  kernel: KernelService;
  /** Aborted when the user asks to stop. */
  stop: AbortSignal;
  /** Aborted when the process that the attempt is in has ended. A restart replaces it. */
  processEnded: AbortSignal;
  replay?: ReplayInHand;
}

/** What the phases of one attempt share. Each fills in what later ones need. */
export interface AttemptContext extends AttemptTarget, ReplayContext {
  request: AttemptRequest;
  scope?: object;
  /** The variables that were requested before, from the new request until a process has it. */
  formerVariables?: Variables;
  restartBegan?: boolean;
  /** The user did not wait for the save, which may still have left a file. */
  abandonedSave?: boolean;
}

export interface Phase<Context = AttemptContext> {
  name: PhaseName;
  /** Asked just before its turn. */
  isNeeded(context: Context): boolean;
  /** It runs even after an earlier phase has failed, or the attempt was stopped. */
  always?: boolean;
  /**
   * `signal` is aborted at the phase's deadline, and when the kernel's last document closes. Every
   * wait must end with it, so that a phase that was given up has no later effect.
   */
  run(context: Context, signal: AbortSignal): Promise<void>;
}
