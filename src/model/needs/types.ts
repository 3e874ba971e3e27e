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
   * Set where only some of it runs: its set-up calls, or the lines before it trains. `code` has
   * those lines at their own numbers.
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
