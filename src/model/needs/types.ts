/** A cell that has had its effect on the kernel's variables. They are listed in the order they ran. */
export interface PastCell {
  source: string;
  /** It ran to its end. If not, it may have stopped at any line. */
  finished: boolean;
  /** False where it must not run again. What it did to the variables still counts. */
  repeatable: boolean;
  /** The same for all runs of one cell of a notebook. */
  id?: string;
  /** It rises with each failure and each restart. */
  era?: number;
  /** The cell has run with another source since, so a rebuild must not run this one. */
  outdated?: boolean;
}

/** A past cell that has to run again. */
export interface NeededCell {
  /** Its place among the past cells. */
  index: number;
  /**
   * Set where only some of it runs. `set-up` is its set-up calls, and any imports, definitions and
   * constants that are needed. `start` is the lines before it trains or fails, or just those of
   * them that are needed. `code` has the lines at their own numbers.
   */
  part?: { kind: 'set-up' | 'start'; code: string };
  /** Names that get their kept value back once it has run, since it leaves them with an older one. */
  rebinds: string[];
}

export interface Needs {
  /** In the order to run in. */
  cells: NeededCell[];
  /** The kept variables that those cells read. */
  kept: string[];
}
