// Reads frames from a traceback's text, as Python prints it and as IPython draws it.
import type { Frame } from '../rule.js';
import type { Line } from '../scan/line.js';
import { CELL_FILE, frameAt, isInMagic, isTopLevel, leadingTo, ownFrames } from './stack.js';

const NAMED_CELL = /^(?:(?:Cell|Input) In ?\[(\d*)\]|.*\.ipynb Cell \d+)/;
const FILE_HEADER =
  /^(?:File "([^"]+)", line \d+|File (.+?):\d+(?:, in |$)|(\S+\.py|<[^<>]+>)(?::\d+)? in )/;
const HEADER_LINE = /(?:", line |\], line |\.py:|>:)(\d+)/;
const FUNCTION = / in (?:[^\s(]*\.)?(<[^>]*>|[^\s(]+)(?:\(.*)?$/;
const ARROW = /^(?:-+>|❱) ?(\d+) ?(.*)/;
const COMPREHENSION = /^<(?:\w+comp|genexpr)>$/;
/** How IPython 8 and later draw a frame of a cell. */
const DRAWN = /^(?:Cell In\[\d+\], line |File <[^>]+>:)\d/;
const NEW_TRACEBACK = /Traceback \(most recent call last\)/;
const MAX_HEADER = 1000;

function frameOf(text: string): Frame | null {
  const named = NAMED_CELL.exec(text);
  const file = FILE_HEADER.exec(text)?.slice(1).find(Boolean);
  const madeUp = /^(?:File "?)?(\S+)/.exec(text)?.[1] ?? '';
  const path = file ?? (CELL_FILE.test(madeUp) ? madeUp : null);
  if (!named && !path) {
    return null;
  }
  const line = Number(HEADER_LINE.exec(text)?.[1] ?? 0);
  const name = FUNCTION.exec(text)?.[1];
  const frame = named
    ? { file: null, count: Number(named[1]) || null, line, source: '', function: name }
    : frameAt(path!, line, name);
  return DRAWN.test(text) ? { ...frame, leftAt: 'passed' } : frame;
}

function allFrames(lines: readonly Line[]): Frame[] {
  const frames: Frame[] = [];
  let current: Frame | null = null;
  let [underHeader, inTorchScript] = [false, false];
  for (const { body, text } of lines) {
    const frame = frameOf(text.slice(0, MAX_HEADER));
    const arrow = ARROW.exec(text);
    inTorchScript ||= text.startsWith('Traceback of TorchScript');
    if (frame) {
      // These quote another line than their own: IPython the one before, TorchScript several.
      const drawn = frame.line && !text.startsWith('File "');
      const misquoted = inTorchScript || (drawn && COMPREHENSION.test(frame.function ?? ''));
      current = misquoted || isInMagic(frame) ? null : frame;
      frames.push(frame);
    } else if (current && arrow) {
      Object.assign(current, { line: Number(arrow[1]), source: arrow[2]!.slice(0, 300) });
      current = null;
    } else if (current && underHeader && /^\s+[^\s\d]/.test(body)) {
      current.source = text.slice(0, 300);
    }
    underHeader = frame !== null;
  }
  return frames;
}

/** A cell magic leaves a frame that blames the magic itself. Its body's frame takes that place. */
function withoutMagic(frames: Frame[]): Frame[] {
  const [first, second] = frames;
  const hasBody = second && isInMagic(second) && isTopLevel(second);
  return first?.source.includes('run_cell_magic') && hasBody ? frames.slice(1) : frames;
}

/** The frames of one traceback that lie in the user's own code, outermost first. */
export function userFrames(lines: readonly Line[]): Frame[] {
  return withoutMagic(ownFrames(allFrames(lines)));
}

/** The traceback that ends where `lines` do. */
export function lastTraceback(lines: readonly Line[]): readonly Line[] {
  return lines.slice(
    Math.max(
      0,
      lines.findLastIndex(line => NEW_TRACEBACK.test(line.text))
    )
  );
}

/**
 * The user's frames of an exception and those chained to it. The running cell appears only in the
 * last traceback, and the deepest frames in the one that holds `message`.
 */
export function chainedFrames(lines: readonly Line[], message: string): Frame[] {
  const blocks: Line[][] = [[]];
  for (const line of lines) {
    if (/^(?:During handling of the above|The above exception was the direct)/.test(line.text)) {
      blocks.push([]);
    }
    blocks.at(-1)!.push(line);
  }
  const last = blocks.at(-1)!;
  const origin = blocks.find(block => block.some(line => line.text.includes(message.slice(0, 40))));
  if (!origin || origin === last) {
    return userFrames(last);
  }
  const caught = allFrames(origin).map((frame, index): Frame =>
    index === 0 && frame.leftAt ? { ...frame, leftAt: 'caught' } : frame
  );
  return withoutMagic(ownFrames(leadingTo(caught, allFrames(last))));
}
