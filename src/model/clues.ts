import { lineText } from './currentLine.js';
import type { Attempt, Incident } from './investigation.js';
import { kernelStack } from './snapshot.js';

const ENGINE = /_engine_run_backward|\.run_backward\(/;

export function isInBackward(incident: Incident): boolean {
  const { traceback, place } = incident;
  return (
    kernelStack(incident)?.some(({ source }) => ENGINE.test(source)) ??
    (ENGINE.test(traceback) || /\bbackward\(/.test(lineText(place)))
  );
}

/** An allocation that fails at the same line in blocking mode points to a reset of the device. */
export function looksLikeReset(attempts: readonly Attempt[], incident: Incident): boolean {
  const allocation = /\b(?:zeros|ones|empty|tensor|randn?|full|arange|to|cuda|from_numpy)\(/;
  return (
    incident.findings[0].family === 'invalid-argument' &&
    allocation.test(lineText(incident.place)) &&
    attempts.some(({ replay }) => replay?.verdict === 'same-line')
  );
}
