import type { Frame } from '../rule.js';
import { failedLine } from './blocks.js';
import { isInMagic, magicOf } from './stack.js';

/** The kernel and the text cut a long line at different lengths. */
const COMPARED = 120;
const CONTINUED_MAGIC = /^(?:[\w, ]+= ?)?[!%].*\\$/;

const plain = (line: string) => line.replace(/\s+/g, ' ').trim();

/** The editor's line for one that Python counted from `start`. IPython joins a continued magic. */
function editorLine(lines: readonly string[], start: number, counted: number): number {
  let index = start;
  for (let left = counted - 1; left > 0 && index < lines.length; left--, index++) {
    if (CONTINUED_MAGIC.test(lines[index]!)) {
      while (lines[index]?.endsWith('\\')) {
        index++;
      }
    }
  }
  return index + 1;
}

/**
 * The line of a cell's source that a frame means, or null if it has no such line. IPython drops
 * leading blank lines and cell magics before it counts. `from` is where the compiled code began.
 */
export function lineInSource(frame: Frame, source: string, from?: number): number | null {
  const lines = source.split('\n').map(plain);
  const body = lines.findIndex(line => line && !line.startsWith('%%'));
  const magic = magicOf(frame);
  if (magic && !lines.slice(0, body).some(line => line.split(' ')[0] === magic)) {
    return null;
  }
  const skipped = from ?? (frame.source.includes('run_cell_magic') ? 0 : body);
  const start = lines.findIndex((line, index) => line && index >= skipped);
  const expected = editorLine(lines, Math.max(0, start), frame.line);
  if (!frame.source || frame.source.includes('get_ipython()')) {
    return expected <= lines.length ? expected : null;
  }
  const quoted = plain(frame.source).slice(0, COMPARED);
  const same = lines.flatMap((line, index) =>
    line.slice(0, COMPARED) === quoted ? [index + 1] : []
  );
  const distance = (line: number) => Math.abs(line - expected - 0.25);
  return same.sort((a, b) => distance(a) - distance(b))[0] ?? null;
}

/** The line of the running cell that a traceback blames, also where its source is not at hand. */
export function runningLine(frame: Frame, source: string): number | null {
  const line = lineInSource(frame, source);
  return line ? failedLine(frame, source, line) : frame.line + Number(isInMagic(frame));
}
