// Reads the stacks that Python's fault handler prints when the process crashes.
import type { Frame } from '../diagnosis/rule.js';
import { frameAt, isTopLevel, ownFrames } from '../diagnosis/traceback/stack.js';
import { deepestPlace } from './blamedPlace.js';
import type { Execution, Place } from './investigation.js';

const FRAME = /^ {2}File "(.+)", line (\d+) in (\S+)/;

/** The user's frames among these lines, outermost first. */
export function crashFrames(stack: readonly string[]): Frame[] {
  const matches = stack.toReversed().map(line => FRAME.exec(line));
  return ownFrames(
    matches.flatMap(match => (match ? frameAt(match[1]!, Number(match[2]), match[3]) : []))
  );
}

/** The lines of the thread that crashed and of the one that says why, each innermost first. */
export function crashStack(log: string): { crashed: string[]; blamed: string[] } {
  const dump = log.slice(Math.max(0, log.lastIndexOf('Fatal Python error')));
  const threads = dump.split(/^(?=Current thread|Thread 0x|Stack \(most recent)/m).map(text => ({
    crashed: /^(?:Current thread|Stack)/.test(text),
    stack: text.split(/\r?\n/).filter(line => FRAME.test(line))
  }));
  const crashed = threads.find(({ crashed }) => crashed)?.stack ?? [];
  const runsCell = ({ stack }: { stack: string[] }) =>
    crashFrames(stack).some(frame => frame.file === null && isTopLevel(frame));
  // A library's own thread, such as autograd's, works for the cell that is waiting for it.
  const blamed = crashFrames(crashed).length ? crashed : (threads.find(runsCell)?.stack ?? []);
  return { crashed, blamed };
}

/** The deepest line in a cell that Python's fault handler names. */
export function crashPlace(log: string, dying: Execution, ran: readonly Execution[]): Place | null {
  return deepestPlace(crashFrames(crashStack(log).blamed), dying, ran);
}
