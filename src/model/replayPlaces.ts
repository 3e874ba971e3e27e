// The places that a replayed cell's own output and error point to.
import { readLines } from '../diagnosis/scan/line.js';
import { chainedFrames, userFrames } from '../diagnosis/traceback/frames.js';
import { lineInSource } from '../diagnosis/traceback/lineInSource.js';
import { blamedPlace, deepestPlace } from './blamedPlace.js';
import type { Execution, Place, Replay } from './investigation.js';

/** Anomaly detection prints the forward call's stack in a warning. */
export function forwardPlace(stderr: string, ran: readonly Execution[]): Place | null {
  const stack = stderr.split('Traceback of forward call that caused the error:')[1] ?? '';
  return deepestPlace(userFrames(readLines(stack)), ran.toReversed());
}

export function ordinaryError(
  execution: Execution,
  traceback: string,
  ran: readonly Execution[]
): Replay['error'] {
  const frames = chainedFrames(readLines(traceback), execution.error ?? '');
  const line = frames[0]?.file === null ? lineInSource(frames[0], execution.source) : null;
  return { message: execution.error ?? '', place: blamedPlace({ frames, line }, execution, ran) };
}
