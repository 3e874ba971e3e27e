import type { Candidate } from '../advice/candidates.js';
import { composed } from '../composed.js';
import { translatable } from '../phrase.js';
import { shell, type Diagnosis } from '../rule.js';

const SHELL_ESCAPE = /^[ \t]*(?:\w+[ \t]*=[ \t]*)?(?:!|%(?:system|sx)\s)[ \t]*(.*)/gm;
const HOUSEKEEPING =
  /^(?:pip3?|uv pip|conda|mamba|apt(?:-get)?|nvidia-smi|ls|pwd|mkdir|rm|cp|mv|wget|curl|unzip|tar|git|echo|export|set|free|df)\b[^&;|]*$/;
const OTHER_LAUNCH = /^\s*%%(?:bash|sh|script|python3?)\b|\bsubprocess\.\w+\(|\bos\.system\(/;

export function shellEscapes(source: string): string[] {
  return [...source.matchAll(SHELL_ESCAPE)].map(match => match[1]!);
}

/** Whether a cell runs a program that could be what printed a CUDA failure. */
export function startsProgram(source: string): boolean {
  return (
    OTHER_LAUNCH.test(source) || shellEscapes(source).some(command => !HOUSEKEEPING.test(command))
  );
}

/** The same failure, with advice for a process that is not the kernel. */
export function inSubprocess(found: Diagnosis): Diagnosis {
  const text = translatable(
    'To find the real line of a script, run it in blocking mode. No restart is needed.'
  );
  const rerun: Candidate[] = [
    { text, system: 'windows', snippet: shell('set "CUDA_LAUNCH_BLOCKING=1" && python train.py') },
    { text, snippet: shell('CUDA_LAUNCH_BLOCKING=1 python train.py') }
  ];
  return {
    ...found,
    subprocess: true,
    sticky: false,
    ...composed([
      ...(found.phrases ?? [[found.explanation]]),
      [translatable('It happened in a separate process, so the kernel is not affected.')]
    ]),
    checks: found.action === 'locate' ? [...rerun, ...found.checks] : found.checks
  };
}
