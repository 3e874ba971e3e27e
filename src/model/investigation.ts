import type { Diagnosis, Frame } from '../diagnosis/rule.js';
import type { SanitizerReport } from '../diagnosis/sanitizer.js';
import type { LostVariable, Restored } from '../protocol/carry.js';
import type { Search } from '../protocol/cause.js';
import type { FilesReport } from '../protocol/keptFiles.js';
import type { Certainty } from '../protocol/replay.js';
import type { Snapshot } from '../protocol/snapshot.js';
import { brokeKernel } from './brokeKernel.js';

/** One request that a kernel ran. */
export interface Execution {
  /** The request's message id. */
  id: string;
  /** Which of the kernel's processes ran it. */
  process: string;
  /** The notebook's session, which outlasts a rename. Null if another client sent it. */
  session: string | null;
  cellId: string | null;
  source: string;
  /** Null where it is no part of the user's history. */
  count: number | null;
  startedAt: number;
  duration: number | null;
  outcome: 'running' | 'ok' | 'failed' | 'interrupted' | 'died';
  /** The first line of its first error. */
  error: string | null;
  /** A replay ran it outside its cell, which had changed. */
  detached: boolean;
  /** No page saw it end. It is known from the kernel's own history. */
  recovered?: boolean;
  /** The kernel's history does not settle its outcome. */
  unsure?: boolean;
  /** Only its source is known, which several cells have. Any `cellId` is then a guess. */
  hasTwins?: boolean;
  /** It failed on the broken GPU of an earlier process, and would only break the next one. */
  spent?: boolean;
}

export type Cell = Pick<Execution, 'session' | 'cellId' | 'source'>;

/** A line of a cell as it was when it ran. */
export interface Place extends Cell {
  line: number | null;
}

/** A later error that only repeats the news of a broken CUDA context. */
export interface Echo {
  execution: string;
  place: Place;
  message: string;
}

export type BlockingState = 'off' | 'on' | 'too-late' | 'unknown';

/** One CUDA failure, with all that belongs to it. */
export interface Incident {
  id: string;
  /** The execution in which it was reported. */
  execution: Execution;
  /** The first explains the others. */
  findings: [Diagnosis, ...Diagnosis[]];
  /** The deepest line in a cell that the traceback blames. */
  place: Place;
  traceback: string;
  /** Whether blocking mode was in force when it happened. */
  blocking: BlockingState;
  /** The first later failures that it caused, and how many there were in all. */
  echoes: Echo[];
  echoCount: number;
  lastEcho: Echo | null;
  /** The first release stored no `errors`. */
  snapshot: (Omit<Snapshot, 'errors'> & Partial<Snapshot>) | null;
  /** How its latest search for the cause ended. Read it with `searchOf`, which checks its shape. */
  search?: Search;
  /** It ended a thread, and not the cell. */
  inThread?: boolean;
  /** If it ended the process: the exit status, which is negative for a signal. */
  death: { exit: number | null } | null;
}

export type Verdict =
  'moved' | 'same-line' | 'same-cell' | 'different' | 'not-reproduced' | 'stopped';

export interface Replay {
  total: number;
  /** How many cells had ended before the latest one. */
  done: number;
  /** Null while it runs. Without an `id`, for good if the page closed meanwhile. */
  verdict: Verdict | null;
  /** The id of the incident that it ended in, or else the ordinary error. */
  after: string | null;
  error: { message: string; place: Place; deepest?: Frame } | null;
  /** The code caught `error`, and went on. */
  caught?: boolean;
  /** In place of `error`: one that ended the CPU run, and is not the fault being looked for. */
  obstacle?: { message: string; own: Certainty };
  /** The incident that it ended in has no line, in a cell or in a file. */
  lineless?: boolean;
  /** The forward call of a fault in backward(). */
  forward: Place | null;
  log: LogSummary | null;
  /** Some cells ran with other code than they had before the failure. */
  edited?: boolean;
  /** How many steps the user left out, other than finished downloads and installs. */
  leftOut?: number;
  /** It ran only the cells that the failing one needs, on kept variables. */
  short?: boolean;
  /** The kept variables that its steps make again, and those that get their kept values back after it. */
  remade?: string[];
  givenBack?: string[];
  /** How many cells the process had run before. There are none after a restart. */
  start?: number;
  /** The name of the kernel's own record of it. Only a Python kernel has one. */
  id?: string;
  /** The path of its notebook. */
  notebook?: string;
  /** Why it is `stopped`, unless by an interrupt: the failing cell was left out, or the process ended. */
  cutBy?: 'skip' | 'process';
  /** The user has pressed Stop, which the kernel may not have heard yet. */
  stopAsked?: boolean;
  files?: FilesReport | null;
  /** In a run of a cell's scripts: what the one that failed had, and how the last `!` ended. */
  script?: { reach: 'guarded' | 'unblocked' | 'missed' | 'unknown'; exit: number | null };
  /** When the first run of these cells began, in seconds since 1970. */
  since?: number | null;
}

/** What is kept of a kernel log. */
export interface LogSummary {
  tail: string;
  path: string;
  dumps: string[];
  reports: SanitizerReport[];
  /** After a crash, the frames as Python's fault handler printed them, innermost first. */
  stack?: string[];
}

/** One try at a fault in some modes, with or without a replay. */
export interface Attempt {
  /** The names of its modes. The last is the one that sets it apart. */
  modes: string[];
  /** The process that it ran in. */
  process: string;
  /** What the incident was at the time. */
  before: Incident | null;
  replay: Replay | null;
  /** Part of the stored format, and no longer read: the kernel says which modes have ended. */
  ended: string[];
}

/** What is kept of the incident that ended last, so that it stays gone. */
export interface Closure {
  how: 'fixed' | 'dismissed' | 'deleted';
  /** The process at the time, how many cells it had run, and whether it was broken. */
  process: string | null;
  count: number;
  broken: boolean;
  /** The execution that failed, whose output may go on, and whether it had raised an error. */
  execution: string;
  raised: boolean;
  /** It was a bad value in the kernel itself, which guards are there to catch. */
  badValue?: boolean;
  /** The id of the latest replay. */
  replay: string | null;
  /** The outputs in the notebook that may still show it, by `outputKeys`. */
  outputs: string[];
}

/** The variables that one process has saved for the next. */
export interface Carry {
  id: string;
  from: string | null;
  /** The next process, once it has been heard from. */
  into: string | null;
  /** The cells that made the variables, in order, and whether those are all of them. */
  past: Execution[];
  whole: boolean;
  /** What earlier restarts lost, which may never have been made again. */
  lostBefore?: LostVariable[];
  /** Some were made in a CPU run, and are on the CPU where the cells meant the GPU. */
  fromCpuRun?: boolean;
  /** For each step of a replay in the next process, the place in `past` of the run that it repeats. */
  steps?: number[];
  /** Null until a process has been asked to load them. It is `unseen` if another page did all that. */
  outcome: Restored | 'missing' | 'unseen' | null;
}

/** The id of each code cell of a notebook, in order, with a hash of its source. */
export interface Layout {
  session: string | null;
  cells: [string, number][];
}

/** All that is known about one kernel's trouble. Plain data, stored across page reloads. */
export interface Investigation {
  version: 1;
  /** The kernel's latest process. */
  process: string | null;
  incident: Incident | null;
  /** Warnings of the latest process, kept in case they explain a failure. */
  warnings: Diagnosis[];
  history: Execution[];
  attempts: Attempt[];
  /** Variables that the browser must set after each restart, where the server cannot. */
  fallback: Record<string, string | null>;
  closure?: Closure;
  /** The latest process has run cells, or ended one, that this tab did not see. */
  missed?: boolean;
  /** An earlier kernel of this notebook was in a replay when the browser last saw it. */
  replayElsewhere?: boolean;
  /** The notebooks whose files hold no cell ids, as they were last saved or opened. */
  layouts?: Layout[];
  /** Those into the latest process and the incident's, and one that is under way. */
  carries?: Carry[];
}

export const NOTHING_YET: Investigation = {
  version: 1,
  process: null,
  incident: null,
  warnings: [],
  history: [],
  attempts: [],
  fallback: {}
};

/** The incident, if it happened in the process that is running now. */
export function liveIncident({ incident, process }: Investigation): Incident | null {
  return incident?.execution.process === process ? incident : null;
}

/** The replay that the kernel may still be running, or whose end this tab has not heard. */
export function unfinishedReplay({ attempts }: Investigation): Replay | null {
  const replay = attempts.findLast(attempt => attempt.replay)?.replay;
  return replay?.id && !replay.verdict ? replay : null;
}

export function needsRestart(investigation: Investigation): boolean {
  return brokeKernel(liveIncident(investigation));
}
