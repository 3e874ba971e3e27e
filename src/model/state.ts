import type { Phrase } from '../diagnosis/phrase.js';
import type { CarryProgress } from '../protocol/carry.js';
import type { Search } from '../protocol/cause.js';
import { USUAL_VARIABLES, type EnvironmentReading } from '../protocol/environment.js';
import type { Freed } from '../protocol/gpuMemory.js';
import type { FilesReport } from '../protocol/keptFiles.js';
import type { LaunchState } from '../protocol/routes.js';
import type { BlockingReason } from './blocking.js';
import type { Execution, Investigation } from './investigation.js';

export type PhaseName =
  | 'survey'
  | 'prepare'
  | 'save'
  | 'restart'
  | 'restore'
  | 'arm'
  | 'keep'
  | 'replay'
  | 'follow'
  | 'judge'
  | 'rebuild'
  | 'put-back';

/** What is asked of the server or the kernel with no click. */
export type ProbeName =
  | 'launch'
  | 'environment'
  | 'assign'
  | 'snapshot'
  | 'death'
  | 'log'
  | 'history'
  | 'guards'
  | 'disarm';

/** How far the attempt that is under way has come. */
export interface Progress {
  restarts: boolean;
  replays: boolean;
  phase: PhaseName;
  stopping: boolean;
  /** The cell that is being replayed, if that is known. Its duration is from its earlier run. */
  cell: Pick<Execution, 'source' | 'duration' | 'startedAt'> | null;
  /** What the kernel last said while it saved or restored the variables. */
  carrying?: CarryProgress | null;
}

/** The search for a cause that is under way. */
export interface Searching {
  /** The id of the incident that it is to explain. Null for a check before a run. */
  incident: string | null;
  /** Null until the kernel has begun it. */
  latest: Search | null;
}

/** How a search with no failure ended, and how many cells the process had run when it began. */
export interface DataCheck {
  search: Search;
  count: number;
}

/** What is true of the kernel now. None of it is stored: the server and the kernel know it. */
export interface Status {
  launch: LaunchState;
  blocking: BlockingReason;
  /** What the running process said when it was last asked. */
  environment: EnvironmentReading | null;
  /** Whether it is known that `missed` is up to date. It is not after a time with no connection. */
  counted: boolean;
  progress: Progress | null;
  searching?: Searching | null;
  /** The latest check of the running process's data. */
  check?: DataCheck | null;
  /** What became of the files when lost variables were made again in this process. */
  rebuiltFiles?: FilesReport | null;
  /** Whether guards are to be armed in every process, by a click or by the setting. */
  guardsLast?: boolean;
  /** The request to arm them. Its answer counts until a reading, which may wait behind cells. */
  arming?: 'asked' | 'answered' | null;
  freeing: boolean;
  /** What "Free memory" has freed since a cell last ran. */
  freed: Freed | 'uncounted' | null;
  /** The names of modes that the server would not start. They are not proposed for this incident. */
  refused: string[];
  /** Why the user's last action failed. */
  problem: Phrase | null;
  /** Why a probe failed, until it succeeds or its process ends. */
  failedProbes: Partial<Record<ProbeName, Phrase>>;
}

export interface KernelState {
  readonly investigation: Investigation;
  readonly status: Status;
}

export const WITHOUT_SERVER: LaunchState = {
  supported: false,
  requested: {},
  active: {},
  tools: [],
  error: null,
  exit: null,
  allowed: USUAL_VARIABLES
};

export const NOT_ASKED: Status = {
  launch: WITHOUT_SERVER,
  blocking: 'not-asked',
  environment: null,
  counted: false,
  progress: null,
  freeing: false,
  freed: null,
  refused: [],
  problem: null,
  failedProbes: {}
};
