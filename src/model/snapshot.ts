// What the kernel said about a failure. Its frames are exact, where a traceback's text may not be.
import type { Diagnosis, Frame } from '../diagnosis/rule.js';
import {
  baseName,
  frameAt,
  isTopLevel,
  leadingTo,
  ownFrames
} from '../diagnosis/traceback/stack.js';
import type { KernelFrame, RaisedError } from '../protocol/snapshot.js';
import { blamedPlace } from './blamedPlace.js';
import { codeIn } from './carries.js';
import type { Incident, Investigation } from './investigation.js';

/** How much of a message identifies it. */
const OPENING = 40;

export function framesOf(stack: readonly KernelFrame[]): Frame[] {
  return stack.map(({ file, count, line, function: name, source }) => {
    const frame = frameAt(file, line ?? 0, name, source);
    return count === null ? frame : { ...frame, file: null, codeName: file, count };
  });
}

function shows({ summary, message = summary }: RaisedError, { evidence }: Diagnosis): boolean {
  const letters = (text: string) => text.replace(/^[\w.]+: /, '').replace(/\W/g, '');
  const own = letters(message);
  // An error that quotes another is the evidence for both.
  return evidence.some(
    ({ text }) =>
      own.includes(letters(text).slice(0, OPENING)) ||
      (own.length >= OPENING / 3 && letters(text).includes(own.slice(0, OPENING)))
  );
}

/** One cell can fail twice with the same words, as after `%run`, and the kernel keeps the last. */
function isSameTraceback(errors: readonly RaisedError[], drawn: readonly Frame[]): boolean {
  const frames = errors.flatMap(({ stack }) => framesOf(stack));
  const codeOf = (frame: Frame) => [baseName(frame), isTopLevel(frame) || frame.function].join();
  const known = new Set(frames.map(codeOf));
  return [...drawn.slice(0, 1), ...drawn.slice(-1)].every(frame => known.has(codeOf(frame)));
}

/** The whole stack of the CUDA error itself, whatever was raised after it. Null if unknown. */
export function kernelStack({ snapshot, findings }: Incident): Frame[] | null {
  const errors = snapshot?.errors ?? [];
  const origin = findings
    .map(finding => errors.findLastIndex(error => shows(error, finding)))
    .find(index => index >= 0);
  if (origin === undefined || !isSameTraceback(errors, findings[0].frames)) {
    return null;
  }
  const stacks = errors.slice(0, origin + 1).map(({ stack }) => framesOf(stack));
  return stacks.reduceRight((caught, next) => leadingTo(caught, next));
}

/** The user's frames at an incident: the kernel's, or else those of the text. */
export function incidentFrames(incident: Incident): Frame[] {
  const stack = kernelStack(incident);
  return stack ? ownFrames(stack) : incident.findings[0].frames;
}

/** Puts the kernel's line in place of the text's, if the incident has the kernel's frames. */
export function withKernelsLine(investigation: Investigation): Investigation {
  const { incident } = investigation;
  const stack = incident && kernelStack(incident);
  if (!stack) {
    return investigation;
  }
  const ran = codeIn(investigation, incident.execution.process);
  const place = blamedPlace({ frames: ownFrames(stack) }, incident.execution, ran);
  return { ...investigation, incident: { ...incident, place } };
}

/** Adds what the kernel said about the failure of that execution. */
export function withSnapshot(
  investigation: Investigation,
  executionId: string,
  snapshot: Incident['snapshot']
): Investigation {
  const { incident } = investigation;
  // After an echo, the kernel's last traceback is no longer the incident's.
  return incident?.execution.id === executionId && !incident.echoCount
    ? withKernelsLine({ ...investigation, incident: { ...incident, snapshot } })
    : investigation;
}
