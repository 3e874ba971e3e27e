import { readLine, readLines, type Line } from './line.js';
import { isQuotation } from './quotation.js';

const LINES_BEFORE = 5;
const LINES_AFTER = 6;
const WRAP_WIDTH = 50;
export const EXCEPTION =
  /^(?:E )?(?:[\w.]*(?:Error|Exception|OutOfResources|Unsupported)\w*|what\(\)) ?:/;
const OWN_RECORD =
  /^(?:Traceback |\[|[IWEF]\d{0,4} |\S+:\d+: |[A-Z]{4,}:|THCudaCheck|During handling|Fatal Python error)/;

/** A stretch of text around a candidate line, with wrapped lines joined. */
export interface Reading {
  text: string;
  /** Where the candidate line lies in `text`. */
  start: number;
  end: number;
  /** Where the message that it is part of lies. */
  messageStart: number;
  messageEnd: number;
}

function wraps(line: Line, next: Line): boolean {
  // A log's warning ends in a full stop, and a failure that follows it is no part of it.
  const fresh = line.text.endsWith('.') && /^CUDA (?:error|out of memory)\b/.test(next.text);
  return (
    line.body.length >= WRAP_WIDTH &&
    !fresh &&
    !EXCEPTION.test(next.text) &&
    !OWN_RECORD.test(next.text)
  );
}

/** A candidate line among its neighbours. */
export class Passage {
  readonly line: Line;
  /** The first line of the message, which differs from `line` where the message was wrapped. */
  readonly head: Line;
  /** The message joined in two ways: as if wrapped at spaces, and in mid-word. None if quoted. */
  readonly readings: Reading[] = [];
  /** How many characters before `line` the message starts. */
  readonly lead: number = 0;

  constructor(
    readonly before: string,
    raw: string,
    readonly after: string
  ) {
    this.head = this.line = readLine(raw);
    const earlier = this._ofThisRank(before.slice(-1500)).slice(-LINES_BEFORE);
    const lines = [...earlier, this.line, ...this._ofThisRank(after).slice(0, LINES_AFTER)];
    const quoted = lines.map((_, index) => isQuotation(lines, index));
    const own = earlier.length;
    const continues = (index: number) =>
      index > 0 && index < lines.length && wraps(lines[index - 1]!, lines[index]!);
    // The rest of a wrapped quotation is quoted too.
    lines.forEach((line, index) => {
      quoted[index] ||=
        continues(index) &&
        quoted[index - 1]! &&
        !/[.)\]:]$|, in \S+$|=1$/.test(lines[index - 1]!.text) &&
        line.rank === lines[index - 1]!.rank;
    });
    if (quoted[own]) {
      return;
    }
    let [first, last] = [own, own];
    while (continues(first) && !quoted[first - 1]) {
      first--;
    }
    while (continues(last + 1) && !quoted[last + 1]) {
      last++;
    }
    this.head = lines[first]!;
    this.lead = first < own ? before.length - before.lastIndexOf(this.head.raw) : 0;
    const read = (joint: string): Reading => {
      const parts = lines.map((line, index) =>
        quoted[index] ? '\n' : line.text + (continues(index + 1) ? joint : ' ')
      );
      const offset = (index: number) => parts.slice(0, index).join('').length;
      const [start, end] = [offset(own), offset(own + 1)];
      return {
        text: parts.join(''),
        start,
        end,
        messageStart: offset(first),
        messageEnd: offset(last + 1)
      };
    };
    this.readings = first === last ? [read(' ')] : [read(' '), read('')];
  }

  /** The lines above the candidate, as far back as they were kept. */
  above(): Line[] {
    return this._ofThisRank(this.before);
  }

  /** Ranks write over each other, and only this rank's lines are context. */
  private _ofThisRank(text: string): Line[] {
    return readLines(text).filter(
      ({ rank }) => rank === null || this.line.rank === null || rank === this.line.rank
    );
  }
}
