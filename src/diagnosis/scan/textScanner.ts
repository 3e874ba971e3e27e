import { explain } from './explain.js';
import { matcherFinder, type Matcher, type Sighting } from './matchers.js';
import type { Listener } from '../printed/voice.js';
import type { Diagnosis } from '../rule.js';
import { Tally } from './tally.js';
import { AnsiFilter } from './ansi.js';
import { Passage } from './passage.js';

/** How far a line extends to either side of a cue, and context beyond that. */
const REACH = 1000;
const KEPT_AHEAD = 2 * REACH;
/** Enough for a deep traceback. */
const KEPT_BEHIND = 16_000;
const BATCH = 32_000;
const COORDINATES = /\[\d+,\d+,\d+\]/g;
const MAX_REMEMBERED = 64;
const ROOT_CAUSE = 'Root Cause (first observed failure)';

interface Candidate {
  /** Offsets in the whole stream. */
  start: number;
  end: number;
  passage?: Passage;
  tried: Map<Matcher, Sighting | null>;
}

function lineAround(text: string, at: number): [start: number, end: number] {
  const before = text.slice(Math.max(0, at - REACH), at);
  const length = text.slice(at, at + REACH).search(/[\r\n]|$/);
  const lastBreak = Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r'));
  return [at - before.length + lastBreak + 1, at + length];
}

/**
 * Reads a stream of any length in flat memory. Every window is measured in characters from a cue,
 * so the result does not depend on where chunks end, and one huge line costs no more than many.
 */
export class TextScanner {
  private readonly _ansi = new AnsiFilter();
  private _text = '';
  /** The offset of `_text` in the stream, and how much of it has been scanned. */
  private _offset = 0;
  private _scanned = 0;
  private _state = 0;
  private _candidate: Candidate | null = null;
  private _tally = new Tally();
  /** From torchrun's summary, for logs whose lines name no rank. */
  private _rootRank: number | null = null;
  /** Thousands of threads print the same assertion. Its sightings are worked out once. */
  private _remembered = new Map<string, Candidate['tried']>();

  /** With no listener, every line that holds a failure's words counts, as in a log. */
  constructor(private readonly _listener?: Listener) {}

  push(text: string): void {
    // Small pieces stay in the processor's cache, and spare copies of the whole.
    for (let start = 0; start < text.length; start += BATCH) {
      this._append(text.slice(start, start + BATCH));
    }
  }

  private _append(chunk: string): void {
    const added = this._ansi.push(chunk);
    if (this._text.length + added.length - this._scanned <= BATCH) {
      this._text += added;
    } else {
      // A join gives a flat string, which is quicker to read than what `+` gives.
      this._text = [this._text, added].join('');
      this._scanTo(this._text.length - KEPT_AHEAD);
      const dropped = Math.max(0, this._scanned - KEPT_BEHIND - REACH);
      this._text = this._text.slice(dropped);
      this._offset += dropped;
      this._scanned -= dropped;
    }
  }

  /** What the text shows if it ends here. More can still be pushed. */
  diagnoses(): Diagnosis[] {
    const ending = Object.assign(new TextScanner(), this) as TextScanner;
    ending._tally = this._tally.copy();
    ending._candidate = this._candidate && {
      ...this._candidate,
      tried: new Map(this._candidate.tried)
    };
    ending._remembered = new Map(
      [...this._remembered].map(([line, tried]) => [line, new Map(tried)])
    );
    ending._scanTo(this._text.length);
    return ending._tally
      .diagnoses()
      .map(found => ({ ...found, rank: found.rank ?? ending._rootRank }));
  }

  private _scanTo(end: number): void {
    this._state = matcherFinder().scan(
      this._text,
      this._scanned,
      end,
      this._state,
      (matchers, at) => {
        const candidate = this._candidateAt(at);
        matchers.forEach(matcher => this._try(matcher, candidate));
      }
    );
    const summary = this._rootRank === null ? this._text.indexOf(ROOT_CAUSE, this._scanned) : -1;
    if (summary >= 0 && summary < end) {
      const rank = /\brank +: (\d+)/.exec(this._text.slice(summary, summary + REACH))?.[1];
      this._rootRank = rank ? Number(rank) : null;
    }
    this._scanned = end;
  }

  private _candidateAt(at: number): Candidate {
    if (!this._candidate || this._offset + at >= this._candidate.end) {
      const [start, end] = lineAround(this._text, at);
      const tried = this._sightingsFor(this._text.slice(start, end));
      this._candidate = { start: this._offset + start, end: this._offset + end, tried };
    }
    return this._candidate;
  }

  private _sightingsFor(line: string): Candidate['tried'] {
    const shape = line.replace(COORDINATES, '');
    const tried = this._remembered.get(shape) ?? new Map<Matcher, Sighting | null>();
    if (shape !== line && line.endsWith('failed.') && this._remembered.size < MAX_REMEMBERED) {
      this._remembered.set(shape, tried);
    }
    return tried;
  }

  private _try(matcher: Matcher, candidate: Candidate): void {
    const [start, end] = [candidate.start - this._offset, candidate.end - this._offset];
    const following = () => this._text.slice(end, end + REACH);
    const passage = () =>
      (candidate.passage ??= new Passage(
        this._text.slice(Math.max(0, start - KEPT_BEHIND + 2 * REACH), start),
        this._text.slice(start, end),
        following()
      ));
    if (!candidate.tried.has(matcher)) {
      const seen = matcher(passage());
      candidate.tried.set(
        matcher,
        seen && this._listener ? { ...seen, voice: this._listener(seen, passage()) } : seen
      );
    }
    const sighting = candidate.tried.get(matcher);
    if (sighting) {
      const position = candidate.start - (candidate.passage?.lead ?? 0);
      this._tally.add(sighting, position, () => explain(sighting, passage(), following()));
    }
  }
}
