import type { Output } from '../diagnosis/types.js';
import type { FilesReport } from './keptFiles.js';
import type { RaisedError } from './snapshot.js';

/** All that the kernel needs to finish a replay with no page. */
export interface ReplayOrder {
  id: string;
  /** The kernel's id and the notebook's path, by either of which a later page finds it. */
  kernel: string;
  notebook: string;
  /**
   * `error` is the one that the step had the first time, which does not end the replay. It is
   * `unsure` if the kernel did not keep how the step ended. After the step, each name in `rebinds`
   * gets back the value that it had when the replay began.
   */
  steps: { code: string; error: string | null; unsure?: boolean; rebinds?: string[] }[];
  /** It runs on kept variables, which a stop leaves as they were. It begins in the kernel's first folder. */
  short?: boolean;
  /** Names that get their values back at the end, unless the last step to run has bound them. */
  givenBack?: string[];
  /** The processes that its one step starts get blocking mode and guards. */
  children?: boolean;
  /** The failure was a thread's, so the last step waits for the user's threads. */
  awaitThreads: boolean;
  /** Text that the kernel keeps for a later page, and never reads. With none, no page takes it over. */
  note: string;
}

export interface Keeping {
  /** When the first run began, in seconds since 1970. */
  since: number | null;
  scope: object | null;
}

/** How sure it is that an error comes from running on the CPU, and not from the user's fault. */
export type Certainty = 'certainly' | 'probably' | 'possibly';

/** What a step's child processes have said of themselves. */
export interface ChildrenOutcome {
  /** How many Python processes ran our start-up code. */
  reached: number;
  /** None of them had turned blocking mode off. */
  blocking: boolean;
  /** The files that they had loaded, less those of libraries. */
  files: string[];
  /** The exit status of the step's last `!` command. */
  exit: number | null;
}

/** One step, by the kernel's account. Times are in milliseconds. */
export interface StepOutcome {
  count: number;
  startedAt: number;
  duration: number | null;
  /** `interrupted` also where the cell caught the interrupt. */
  outcome: 'running' | 'ok' | 'failed' | 'interrupted';
  /** It ran to its end, or had the error that it had the first time. */
  asBefore: boolean;
  raised: Output | null;
  errors: RaisedError[];
  /** For an error in the CPU run. It is null for a bad value, which a GPU would fault on. */
  cpuRunsOwn?: Certainty | null;
  /** In the CPU run, a bad value that this step or an earlier one caught and went on after. */
  caught?: RaisedError;
  children?: ChildrenOutcome;
}

export interface ReplayAccount {
  id: string;
  note: string;
  /** Those that have begun. The last is still `running` if its process ended in it. */
  steps: StepOutcome[];
  ended: boolean;
  /** Null until the end, and where no files were kept. */
  files: FilesReport | null;
}

/** What the running process has run. Before IPython 9, only the last error is among the outputs. */
export interface PastCells {
  startedAt: number;
  /** `unsure` where the cell may have had an error that is lost, or its error may be an earlier run's. */
  cells: { count: number; source: string; outputs: Output[]; unsure: boolean }[];
}
