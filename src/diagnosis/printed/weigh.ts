import type { Diagnosis } from '../rule.js';
import { triesAgain } from './cellSource.js';

interface Cell {
  source: string;
  running: boolean;
  /** It raised a CUDA error, which what it printed may explain. */
  raised: boolean;
}

/** A line with no traceback, about a failure that a program can get over. */
function mayBeHandled({ voice, sticky, severity }: Diagnosis): boolean {
  return voice === 'report' && !sticky && severity === 'error';
}

/** Keeps the printed failures that count, and marks those that prove nothing about the kernel. */
export function weigh(printed: Diagnosis[], { source, running, raised }: Cell): Diagnosis[] {
  const failed =
    raised || printed.some(found => found.severity === 'error' && !mayBeHandled(found));
  // Whether a fallback follows is not known until the cell ends.
  const leftOut = !failed && printed.some(mayBeHandled) && (running || triesAgain(source));
  // A child process writes its assertions to the same stderr as the kernel does.
  const ranProgram = printed.some(({ voice }) => voice === 'program');
  return printed
    .filter(found => !(leftOut && mayBeHandled(found)))
    .map(found => ({ ...found, unproven: ranProgram || found.voice !== 'assertion' }));
}
