/** A cell that has had its effect on the kernel's variables. They are listed in the order they ran. */
export interface PastCell {
  source: string;
  /** It ran to its end. If not, it may have stopped at any line. */
  finished: boolean;
  /** False where it must not run again. What it did to the variables still counts. */
  repeatable: boolean;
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
  /** In the order they ran. */
  cells: NeededCell[];
  /** The kept variables that those cells read. */
  kept: string[];
}
