import type { Diagnosis, Frame } from '../diagnosis/rule.js';
import { failedLine, isInFunction } from '../diagnosis/traceback/blocks.js';
import { lineInSource } from '../diagnosis/traceback/lineInSource.js';
import { baseName, isInMagic, isTopLevel } from '../diagnosis/traceback/stack.js';
import { startOf } from './cellNames.js';
import type { Execution, Place } from './investigation.js';

interface Found {
  execution: Execution;
  line: number;
}

function placeIn({ session, cellId, source }: Execution, line: number | null): Place {
  return { session, cellId, source, line };
}

function firstWith(frame: Frame, cells: readonly Execution[]): Found | undefined {
  for (const execution of cells) {
    const line = lineInSource(frame, execution.source, startOf(frame.codeName, execution));
    if (line) {
      return { execution, line };
    }
  }
}

/** The one cell that has a function of the frame's name around the frame's line. */
function byFunction(frame: Frame, cells: readonly Execution[]): Found | undefined {
  const [newest, ...older] = cells
    .flatMap(cell => firstWith(frame, [cell]) ?? [])
    .filter(({ execution, line }) => isInFunction(execution.source, line, frame.function ?? ''));
  return older.every(({ execution }) => execution.source === newest!.execution.source)
    ? newest
    : undefined;
}

/**
 * Finds the cell of a frame, by the surest sign that it has. `caller` is the cell of the frame
 * above it, or the running cell for the first.
 */
function find(
  frame: Frame,
  caller: Execution | null,
  isFirst: boolean,
  newestFirst: readonly Execution[]
): Found | undefined {
  const callers = caller ? [caller] : [];
  const named = [...callers, ...newestFirst].filter(
    cell => startOf(frame.codeName, cell) !== undefined
  );
  if (named.length) {
    return firstWith({ ...frame, source: '' }, named);
  }
  // The outermost frame is the running cell, whatever count it shows.
  const inCaller = isTopLevel(frame) ? isFirst || isInMagic(frame) : /comp>$/.test(frame.function!);
  if (inCaller) {
    return firstWith(frame, callers);
  }
  // A count can be out of date, so a cell is accepted only if it has the line that is quoted.
  const counted = newestFirst.filter(({ count }) => count !== null && count === frame.count);
  return frame.source && !frame.source.includes('get_ipython()')
    ? firstWith(frame, [...counted, ...newestFirst])
    : (firstWith(frame, counted) ?? byFunction(frame, newestFirst));
}

/** The deepest line in a cell among these frames. `running` is the cell that they began in. */
export function deepestPlace(
  frames: readonly Frame[],
  running: Execution | null,
  ran: readonly Execution[]
): Place | null {
  const newestFirst = [...(running ? [running] : []), ...ran.toReversed()];
  let [caller, inBody] = [running, false];
  let place: Place | null = null;
  for (const [index, frame] of frames.entries()) {
    const startsBody: boolean = isInMagic(frame) && isTopLevel(frame);
    // Inside a cell magic's body, the next such frame is that of a line magic such as `%time`.
    if (frame.file !== null || (startsBody && inBody)) {
      continue;
    }
    const found = find(frame, caller, index === 0, newestFirst);
    caller = found?.execution ?? null;
    if (found) {
      const { execution, line } = found;
      const isMagic = execution.source.split('\n')[line - 1]!.startsWith('%%');
      inBody = !isMagic;
      place = placeIn(execution, isMagic ? null : failedLine(frame, execution.source, line));
    }
  }
  return place;
}

/** `%run` prints the script's traceback by itself, with no frame of the cell. */
function lineOfRun([outermost]: readonly Frame[], source: string): number | null {
  const runs = source
    .split('\n')
    .flatMap((text, index) => (/^\s*%run\s/.test(text) ? [{ text, index }] : []));
  const script = outermost && baseName(outermost);
  const naming = runs.filter(({ text }) => text.split(/[\s"'\\/]/).includes(script!));
  const [only, ...others] = naming.length ? naming : runs;
  return outermost && only && !others.length ? only.index + 1 : null;
}

/** The deepest line in a cell that a traceback blames. `earlier` ran before `execution`. */
export function blamedPlace(
  { frames, subprocess }: Pick<Diagnosis, 'frames'> & Partial<Diagnosis>,
  execution: Execution,
  earlier: readonly Execution[]
): Place {
  return (
    deepestPlace(frames, execution, earlier) ??
    placeIn(execution, subprocess ? null : lineOfRun(frames, execution.source))
  );
}
