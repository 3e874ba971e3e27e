import { chooseChecks } from '../diagnosis/advice/choose.js';
import { shortageText } from '../diagnosis/shortageText.js';
import { composed } from '../diagnosis/composed.js';
import type { Diagnosis } from '../diagnosis/rule.js';

/** Control characters from a log must not drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]|\p{Bidi_Control}/gu, '\uFFFD');
}

/** JSON that is as safe to print, and parses to the same value. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    char => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`
  );
}

function indent(text: string, spaces: number): string {
  return text.replace(/^/gm, ' '.repeat(spaces));
}

function place({ cell, line, rank, frames }: Diagnosis): string {
  const frame = frames.findLast(({ file }) => file);
  const parts = [
    rank !== null && `rank ${rank}`,
    cell !== null && `cell ${cell + 1}`,
    line !== null && `line ${line}`,
    frame && `${frame.file}, line ${frame.line}`
  ];
  return parts.filter(Boolean).join(', ');
}

function describe(found: Diagnosis): string[] {
  const where = place(found);
  const late = found.asynchronous
    ? ' Unless CUDA_LAUNCH_BLOCKING=1 was set, the fault may be earlier.'
    : '';
  const shortage = shortageText(found.memory);
  return [
    shortage ? composed([shortage]).explanation : '',
    found.explanation,
    where && `Reported at ${where}.${late}`,
    found.sticky ? 'CUDA stays unusable in that process until it is restarted.' : '',
    '\nEvidence:',
    ...found.evidence.map(({ text, count }) =>
      indent(count > 1 ? `${text} (${count} times)` : text, 2)
    ),
    '\nWhat to check:',
    ...chooseChecks(found).flatMap(({ text, snippet }, index) => [
      `  ${index + 1}. ${text}`,
      snippet ? indent(snippet.code, 7) : ''
    ]),
    ...found.notes.map(note => `\nNote: ${note}`)
  ].filter(Boolean);
}

export function formatFindings(file: string, [first, ...others]: Diagnosis[]): string {
  if (!first) {
    return printable(`${file}: no CUDA failure found`);
  }
  const title = (found: Diagnosis) =>
    `${found.severity === 'warning' ? 'Warning: ' : ''}${found.headline} [${found.family}]`;
  const also = others.map(found => `  ${title(found)} ${place(found)}`.trimEnd());
  const lines = [
    `${file}: ${title(first)}`,
    ...describe(first),
    ...(also.length ? ['\nAlso seen:', ...also] : [])
  ];
  return printable(`${lines.join('\n')}\n`);
}
