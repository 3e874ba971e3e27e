import type { Diagnosis } from '../rule.js';
import { inSubprocess, startsProgram } from './subprocess.js';
import { stripAnsi } from './ansi.js';
import { readLines } from './line.js';
import { TextScanner } from './textScanner.js';
import { chainedFrames } from '../traceback/frames.js';
import { runningLine } from '../traceback/lineInSource.js';
import type { Output } from '../types.js';

/** Widget callbacks can fail any number of times under one request. */
const MAX_RAISED = 50;

/** The notebook format keeps text as a string or as a list of lines. */
export function joined(text: unknown, separator = ''): string {
  if (Array.isArray(text)) {
    return text.filter(part => typeof part === 'string').join(separator);
  }
  return typeof text === 'string' ? text : '';
}

/** The traceback that an output shows, or nothing. */
export function tracebackOf(output: Output): string {
  if (output.output_type === 'display_data') {
    // The rich library draws its tracebacks as a display.
    const text = stripAnsi(joined((output.data as Record<string, unknown> | null)?.['text/plain']));
    return /Traceback \(most recent call last\)|^[\w.]*Error: /m.test(text) ? text : '';
  }
  if (output.output_type !== 'error') {
    return '';
  }
  const traceback = stripAnsi(joined(output.traceback, '\n'));
  const message = stripAnsi(joined(output.evalue));
  const name = joined(output.ename) || 'Error';
  // Colab stores "ignored" as the message, and other kernels leave it out of the traceback.
  const shown = traceback.includes(`: ${message.trim().split('\n')[0]}`);
  return shown || message === 'ignored' ? traceback : `${traceback}\n${name}: ${message}`;
}

/** Reads the outputs of one cell as they arrive. */
export class OutputScanner {
  private readonly _streams = new Map<unknown, TextScanner>();
  private readonly _raised: Diagnosis[] = [];

  constructor(private readonly _source = '') {}

  push(output: Output): void {
    if (output.output_type === 'stream') {
      const scanner = this._streams.get(output.name) ?? new TextScanner();
      this._streams.set(output.name, scanner);
      scanner.push(joined(output.text));
      return;
    }
    const traceback = tracebackOf(output);
    if (traceback && this._raised.length < MAX_RAISED) {
      const scanner = new TextScanner();
      scanner.push(traceback);
      this._raised.push(...scanner.diagnoses().map(found => this._placed(found, traceback)));
    }
  }

  /** What was printed, then what was raised. Not yet arranged. */
  diagnoses(): Diagnosis[] {
    const elsewhere = startsProgram(this._source) && !this._raised.some(found => !found.subprocess);
    const printed = [...this._streams.values()]
      .flatMap(scanner => scanner.diagnoses())
      .map(found => ({ ...found, subprocess: found.subprocess || elsewhere }));
    const all = [...printed, ...this._raised];
    // Assertion lines do not say which process printed them. The error that follows does.
    const onlyChildren =
      all.some(found => found.raised) && all.every(found => found.subprocess || !found.raised);
    return all.map(found => (found.subprocess || onlyChildren ? inSubprocess(found) : found));
  }

  private _placed(found: Diagnosis, traceback: string): Diagnosis {
    const frames = chainedFrames(readLines(traceback), found.evidence[0]?.text ?? '');
    const running = frames[0]?.file === null ? frames[0] : null;
    const line = running && runningLine(running, this._source);
    return { ...found, severity: 'error', raised: true, hint: false, frames, line };
  }
}
