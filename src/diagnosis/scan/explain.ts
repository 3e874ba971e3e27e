import { candidatesFor } from '../advice/candidates.js';
import { readClues } from '../advice/clues.js';
import { failureText } from './failureText.js';
import { isSticky, type Sighting } from './sighting.js';
import { readMemory } from '../memoryFigures.js';
import { composed } from '../composed.js';
import { translatable, type Phrase } from '../phrase.js';
import type { Diagnosis } from '../rule.js';
import type { Passage } from './passage.js';
import { lastTraceback, userFrames } from '../traceback/frames.js';

const MAX_EVIDENCE_LENGTH = 700;
/** A longer line has not been wrapped to fit a terminal. */
const UNWRAPPED_LENGTH = 160;
const CHILD_PROCESS =
  /Process (\d+) terminated with|in DataLoader worker process|_?RemoteTraceback/;
const DSA_NOTE = translatable(
  'Ignore the hint about TORCH_USE_CUDA_DSA. It is a flag for building PyTorch from source, and setting it as a variable does nothing.'
);

export function evidenceText(message: string): string {
  return message.length > MAX_EVIDENCE_LENGTH
    ? `${message.slice(0, 300)} … ${message.slice(305 - MAX_EVIDENCE_LENGTH)}`
    : message;
}

function details({ rule, variant }: Sighting, message: string): Phrase[] {
  return (variant.details ?? rule.details ?? []).flatMap(([pattern, text]): Phrase[] => {
    const groups: (string | undefined)[] | undefined = pattern.exec(message)?.slice(1);
    return groups ? [[text, ...groups.map(group => group ?? '')]] : [];
  });
}

/** A guard writes one line, and what a launcher or another rank prints after it is no part of it. */
function guardDetails(sighting: Sighting, message: string, line: string): Phrase[] {
  const [joined, alone] = [details(sighting, message), details(sighting, line)];
  return alone.length && (line.length > UNWRAPPED_LENGTH || !joined.length) ? alone : joined;
}

/** Puts a rule's advice and what the text says together. */
export function explain(sighting: Sighting, passage: Passage, following: string): Diagnosis {
  const { rule, variant, warning, raised, message, voice } = sighting;
  const advice = { ...rule, ...variant };
  const above = passage.above();
  const child = CHILD_PROCESS.exec(
    above
      .slice(-150)
      .map(line => line.text)
      .join('\n')
  );
  const own = failureText(message, passage.head, above, following);
  const told =
    advice.action === 'fix-value'
      ? guardDetails(sighting, own.message, passage.line.text)
      : details(sighting, own.message);
  return {
    family: rule.family,
    cause: advice.cause ?? null,
    sticky: isSticky(sighting),
    cell: null,
    line: null,
    rank: passage.head.rank ?? (child?.[1] ? Number(child[1]) : null),
    severity: warning ? 'warning' : 'error',
    asynchronous: advice.asynchronous ?? false,
    headline: advice.headline,
    ...composed([...told, [advice.explanation]]),
    evidence: [],
    checks: candidatesFor(advice.checks, own),
    clues: [...new Set([...readClues(own), ...(variant.library ? [variant.library] : [])])],
    notes: [
      ...(advice.notes ?? []),
      ...(following.includes('TORCH_USE_CUDA_DSA') ? [DSA_NOTE] : [])
    ],
    action: advice.action,
    explains: advice.explains ?? [],
    precedence: rule.variants.indexOf(variant),
    raised,
    ...(voice && { voice }),
    hint: warning && (variant.level === 'hint' || (variant.level === 'probe' && !!voice)),
    subprocess: child !== null,
    frames: raised ? userFrames(lastTraceback(above)) : [],
    memory: rule.family === 'out-of-memory' ? readMemory(own.message) : null
  };
}
