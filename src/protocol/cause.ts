import type { Cause } from '../diagnosis/types.js';

/** What the kernel has found out about a failure. It is English, and backticks mark code. */
export interface Explanation {
  /** One short sentence with no full stop, in the user's own names. */
  headline: string;
  /** The evidence, in a sentence or two. */
  detail: string;
  /** The one change to make. `code` is ready to copy. */
  fix: { text: string; code: string | null };
  /** False for what is only likely. The texts are then worded so too. */
  confirmed: boolean;
}

/** How many values lie between two bounds, both included. */
export interface Bin {
  low: number;
  high: number;
  count: number;
  bad: boolean;
}

/** Data that a layer or a loss cannot take. */
export interface Culprit extends Explanation {
  kind: 'label' | 'id' | 'index' | 'length' | 'probability' | 'not-finite' | 'logits';
  /** The expression that holds the rows, and the key or the number of the column in it. */
  variable: string | null;
  column: string | null;
  /** The first bad value, or the length of the first row that is too long. */
  value: string | null;
  /** The first bad rows, as `variable` is indexed. Empty where no row is at fault. */
  rows: number[];
  /** How many rows are bad, out of how many. Unless `counted`, there may be more. */
  count: number;
  total: number;
  counted: boolean;
  /** As in `model.embs[2]`. For a label it is the layer that gives the classes. */
  layer: string | null;
  histogram: Bin[];
}

/** How far one source of rows has been checked. */
export interface Coverage {
  variable: string;
  rows: number;
  total: number;
  /** The layers and losses that it was checked against. */
  against: string[];
  /** Rows that could not be read, with the first few and the error of the first. */
  raised: { count: number; rows: number[]; error: string } | null;
}

export interface Search {
  state: 'running' | 'done' | 'stopped';
  /** The likeliest first. */
  culprits: Culprit[];
  checked: Coverage[];
  /** English sentences that say what could not be checked, and why. */
  gaps: string[];
}

/** The failure that a search is to explain. */
export interface SearchedFailure {
  /** The execution count of the cell, and the first line of its error. */
  count: number | null;
  error: string;
  cause: Cause | null;
}
