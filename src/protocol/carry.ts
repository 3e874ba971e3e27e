// Carrying the user's variables from one process of a kernel to the next.

/** One name in the notebook's namespace, judged without running any of the user's code. */
export interface VariableFacts {
  name: string;
  /**
   * `imported`: a module, or a function or class of one. `defined`: a function or class of the
   * notebook. `constant`: nothing in it can change. `stateful`: any use changes it, as with an
   * iterator, an open file or a random generator.
   */
  kind: 'imported' | 'defined' | 'constant' | 'stateful' | 'data';
  /** False where it is seen to hold something that cannot be saved. True is a forecast. */
  savable: boolean;
  /** It is, or holds, a model or a tensor that training changes. */
  hasWeights: boolean;
  /**
   * The other variables whose own object, or whose array memory, it holds or is. What it holds
   * only through one of them is listed under that one.
   */
  holds: string[];
}

export interface VariablesSurvey {
  variables: VariableFacts[];
  /** About how much there is to save. */
  bytes: number;
}

export interface LostVariable {
  name: string;
  /** The name of its class. */
  type: string;
  reason: 'on-gpu' | 'unsavable' | 'unloadable' | 'skipped' | 'no-room';
  /** For `unsavable` and `unloadable`, the error in one line. Otherwise empty. */
  detail: string;
  /** It is, or holds, a model's parameters. */
  hasWeights: boolean;
}

export interface SaveOrder {
  kernel: string;
  /** Whether values on the GPU can still be read. */
  gpu: boolean;
  /** The environment variables that the restart is about. Changes to them are not carried. */
  settled: string[];
  /** Variables that the user has chosen to skip. */
  skipped: string[];
  /** If the disk is short, leave out the largest variables until the rest fit. */
  fit: boolean;
}

/** Only `saved` leaves a file. None of them changes the kernel. */
export type SaveResult =
  | { outcome: 'saved' }
  /** There is no variable, import or change to the process to carry or to report. */
  | { outcome: 'nothing' }
  /** `name` is the variable that was being saved, if any. */
  | { outcome: 'interrupted'; name: string | null }
  | { outcome: 'no-room'; needs: number; free: number; folder: string };

export interface Restored {
  /** Every name that came back, imports and definitions too. */
  names: string[];
  lost: LostVariable[];
  /** Those of `names` that were on a GPU which this process cannot use, and are on the CPU. */
  movedToCpu: string[];
  /** What else did not come back, such as the working folder or an import, with its error. */
  gaps: { what: 'folder' | 'import' | 'random'; name: string; detail: string }[];
}

export type RestoreResult =
  /** Asking the same process again gives the same answer, and loads nothing. */
  | ({ outcome: 'restored' } & Restored)
  /** This is the process that saved, so no restart came. The file has been removed. */
  | { outcome: 'same-process' }
  /** This process's disk has no such file. */
  | { outcome: 'missing' };

/** Sent a few times a second during a save or a restore, as a `cuda_triage_progress` message. */
export interface CarryProgress {
  /** The variable or the module that is being worked on. */
  name: string | null;
  /** In bytes. `total` is null while the variables are still being measured. */
  done: number;
  total: number | null;
}
