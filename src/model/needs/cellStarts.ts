// How much of each cell a rebuild may run.
import type { Past } from './past.js';
import type { Unit } from './units.js';

const OVER_LAYERS = /^for\b.*\.(?:(?:named_)?(?:parameters|modules|children)\(|layers?\b|blocks\b)/;
const SETS_UP =
  /^(?:[\w.]+\.(?:to|cuda|half|float|bfloat16|apply|load_state_dict|resize_token_embeddings|\w+_)\(|\w+[.[][\w.[\]-]+\s*=[^=])/;

export const isTraining = ({ trains, evaluates, loops }: Unit): boolean =>
  trains || (evaluates && loops);

/** A loop over a model's layers only sets them up. */
function isWorkLoop({ branches }: Unit): boolean {
  const { text } = branches[0]!.statement;
  return /^(?:for|while)\b/.test(text) && !OVER_LAYERS.test(text);
}

/** Whether its text shows that it only sets a value up. Any other call may be the one that failed. */
export function isPlainSetUp({ branches, trains, evaluates }: Unit): boolean {
  const { text } = branches[0]!.statement;
  return !trains && !evaluates && (SETS_UP.test(text) || OVER_LAYERS.test(text));
}

/** The units of a cell that come before any training, and before what may have failed. */
export function startOf(past: Past, cell: number, lost: readonly string[]): Unit[] {
  const { finished, repeatable, outdated } = past.cells[cell]!;
  const units = past.unitsByCell[cell]!;
  const cut = units.findIndex(unit => isTraining(unit) || (!finished && isWorkLoop(unit)));
  if (outdated || past.hasSyntaxError(cell)) {
    return [];
  }
  if (cut >= 0) {
    return units.slice(0, cut);
  }
  if (finished) {
    return repeatable ? units : [];
  }
  const lastBinder = units.findLastIndex(({ binds }) => lost.some(name => binds.has(name)));
  // After an ordinary error, the last line cannot have finished, and any other may be the faulty one.
  const sure = !repeatable ? units : lastBinder >= 0 ? units.slice(0, -1) : [];
  const ofLost = new Set(sure.length ? lost.flatMap(name => past.finalRead(name).reach) : []);
  const lastSetUp = sure.findLastIndex(
    unit => isPlainSetUp(unit) && [...unit.writes].some(thing => ofLost.has(thing))
  );
  return units.slice(0, Math.max(lastBinder, lastSetUp) + 1);
}
