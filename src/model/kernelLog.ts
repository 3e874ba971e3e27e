import { diagnoseText } from '../diagnosis/plainText.js';
import { readSanitizer } from '../diagnosis/sanitizer.js';
import { stripAnsi } from '../diagnosis/scan/ansi.js';
import type { KernelLog } from '../protocol/routes.js';
import { crashFrames, crashPlace, crashStack } from './crashPlace.js';
import type { Execution } from './investigation.js';
import type { LogReading } from './loggedFailure.js';

const TAIL_LINES = 15;
const MAX_LINE = 400;
const MAX_STACK = 40;
const NATIVE_FRAME = /^(?:frame )?#\d+\b/;
/** What the C++ runtime says of an exception that nothing caught. */
const LAST_WORDS = /^(?:terminate called|\s*what\(\):)/;
const FAULT_HANDLER =
  /^(?:Current thread|Thread) 0x|^Extension modules:|^ {2}(?:(?:Binary file|File) "|<no Python frame>|\.\.\.$|Garbage-collecting)/;

/** The end of a log, without Python's stacks. Of many like lines, the first and the last stay. */
function tailOf(text: string): string {
  const runs: { shape: string; lines: string[] }[] = [];
  for (const whole of stripAnsi(text).split(/[\r\n]+/)) {
    const line = whole.slice(0, MAX_LINE);
    const shape = NATIVE_FRAME.test(line) ? '#' : line.replace(/\d+/g, '');
    if (shape === runs.at(-1)?.shape) {
      runs.at(-1)!.lines.push(line);
    } else if (line.trim() && !FAULT_HANDLER.test(line)) {
      runs.push({ shape, lines: [line] });
    }
  }
  const shown = runs.flatMap(({ lines }) =>
    lines.length > 3 ? [lines[0], `[${lines.length - 2} more like it]`, lines.at(-1)] : lines
  );
  const lastWords = shown.slice(0, -TAIL_LINES).filter(line => LAST_WORDS.test(line!));
  const kept = lastWords.length ? [...lastWords.slice(-2), '…'] : [];
  return [...kept, ...shown.slice(-TAIL_LINES)].join('\n');
}

/** Reads the log of the process in which `execution` ran. `ran` is all that this process ran. */
export function readLog(
  { text, path, dumps }: KernelLog,
  execution: Execution,
  ran: readonly Execution[]
): LogReading {
  const died = execution.outcome === 'died';
  const { crashed, blamed } = crashStack(died ? text : '');
  // A thread of native code has no frames of its own.
  const stack = (crashed.length ? crashed : blamed)
    .slice(0, MAX_STACK)
    .map(line => line.slice(0, MAX_LINE));
  return {
    summary: {
      tail: tailOf(text),
      path,
      dumps,
      reports: readSanitizer(text),
      ...(stack.length && { stack })
    },
    findings: diagnoseText(text).map(found => ({ ...found, raised: false, frames: [] })),
    crash: died ? crashPlace(text, execution, ran) : null,
    frames: crashFrames(blamed)
  };
}
