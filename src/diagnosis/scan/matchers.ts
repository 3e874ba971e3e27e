import { ERROR_CODE_CUES, readErrorCode, type ErrorCode } from '../errorCodes.js';
import type { Voice } from '../printed/voice.js';
import type { Rule, Variant } from '../rule.js';
import { RULES } from '../rules/index.js';
import { cuesOf, requiredPhrases } from './cues.js';
import { EXCEPTION, type Passage, type Reading } from './passage.js';
import { PhraseFinder } from './phraseFinder.js';
import { lastTraceback } from '../traceback/frames.js';

/** A message that a variant recognised. */
export interface Sighting {
  rule: Rule;
  variant: Variant;
  code?: ErrorCode;
  message: string;
  /** The words that were recognised, and what their line has before and after them. */
  matched: string;
  lead: string;
  trail: string;
  /** False where they lie in another line of the message, which is sighted by itself too. */
  inLine: boolean;
  /** The message with the lines around it. */
  context: string;
  warning: boolean;
  raised: boolean;
  /** Only where the text is what a cell printed. */
  voice?: Voice;
}

export function isSticky({ rule, variant, code, warning }: Sighting): boolean {
  return !warning && (variant.sticky ?? rule.sticky ?? code?.sticky ?? false);
}

export type Matcher = (passage: Passage) => Sighting | null;

/** Other accelerators copy CUDA's wording. */
const OTHER_HARDWARE =
  /\b(?:HIP|ROCm|XPU|NPU|MLU|MUSA|HPU|DML|OpenCL|Vulkan|SYCL)\b|\bhip[A-Z]|\bMPS (?:backend|device|framework)|\b(?:xpu|npu|mps|hpu|xla):\d|\bmiopen|\b(?:roc|hip)blas/i;
/** PyTorch's out-of-memory message ends in advice, which says nothing about the line after it. */
const ADVICE =
  /\b(?:if you (?:get|see|encounter|experience|run into|hit|face|have)|in case of|to (?:avoid(?! fragmentation)|prevent)|(?:may|might|can|could) (?:cause|lead|result|see|get|trigger)|(?:tip|how to fix))\b/i;
const WARNING =
  /Warning\b|\bWARN(?:ING)?\b|\bwarning:|(?:^|[\s[])[WI](?:\d{4} |\d{0,4} \S+:\d+\]|:onnx| tensorflow| external)|\bINFO\b|\[[WI]\]|failed call to cuInit/;

function isOtherHardware(message: string): boolean {
  // ROCm keeps CUDA's name in modules, variables, paths and links.
  return (
    OTHER_HARDWARE.test(message) && !/(?:^|[\s(['"`])(?:cuda|nvidia)(?![\w/.]|:\d)/i.test(message)
  );
}

function sight(
  rule: Rule,
  variant: Variant,
  passage: Passage,
  reading: Reading,
  span: { start: number; end: number }
): Sighting | null {
  const { text, messageStart, messageEnd } = reading;
  const message = text
    .slice(Math.min(messageStart, span.start), Math.max(messageEnd, span.end))
    .trim();
  const lead = text.slice(messageStart, span.start);
  const raised = EXCEPTION.test(message);
  const quoted = () =>
    lastTraceback(passage.above())
      .slice(-80)
      .map(line => line.text)
      .join('\n');
  if (
    (!raised && ADVICE.test(lead)) ||
    isOtherHardware(message) ||
    variant.unless?.test(message) ||
    (variant.when && !passage.readings.some(other => variant.when!.test(other.text))) ||
    (variant.after && !variant.after.test(`${quoted()}\n${message}`))
  ) {
    return null;
  }
  const logged = `${passage.head.raw.slice(0, 100).split(text.slice(span.start, span.start + 12))[0]} ${lead}`;
  const warning = !raised && (variant.level !== undefined || WARNING.test(logged));
  const words = {
    matched: text.slice(span.start, span.end),
    lead: span.start < reading.start ? lead : text.slice(reading.start, span.start),
    trail: text.slice(span.end, Math.max(reading.end, span.end)),
    inLine: span.start < reading.end && span.end > reading.start
  };
  return { rule, variant, message, ...words, context: text, warning, raised };
}

function patternMatcher(rule: Rule, variant: Variant, pattern: RegExp): Matcher {
  const everywhere = new RegExp(pattern.source, 'gi');
  return passage => {
    for (const reading of passage.readings) {
      for (const match of reading.text.matchAll(everywhere)) {
        const span = { start: match.index, end: match.index + match[0].length };
        if (span.start < reading.end && span.end > reading.start) {
          return sight(rule, variant, passage, reading, span);
        }
      }
    }
    return null;
  };
}

const VARIANTS = RULES.flatMap(rule => rule.variants.map(variant => ({ rule, variant })));

/** Of the variants that claim a code, one with a condition is asked before one without. */
const CLAIMS = VARIANTS.filter(({ variant }) => variant.codes).sort(
  (a, b) =>
    Number(!a.variant.when && !a.variant.after) - Number(!b.variant.when && !b.variant.after)
);

const codeMatcher: Matcher = passage => {
  for (const reading of passage.readings) {
    const { text, messageStart } = reading;
    const found = readErrorCode(text.slice(messageStart, reading.messageEnd));
    if (found) {
      const span = { start: messageStart + found.start, end: messageStart + found.end };
      const claims = CLAIMS.filter(({ variant }) => variant.codes!.includes(found.code.number));
      const sighting = claims
        .map(({ rule, variant }) => sight(rule, variant, passage, reading, span))
        .find(Boolean);
      return sighting ? { ...sighting, code: found.code } : null;
    }
  }
  return null;
};

let finder: PhraseFinder<Matcher> | undefined;

/** Leads from a phrase in the text to the matchers that are worth running there. */
export function matcherFinder(): PhraseFinder<Matcher> {
  return (finder ??= new PhraseFinder([
    ...ERROR_CODE_CUES.flatMap(cuesOf).map(cue => [cue, codeMatcher] as const),
    ...VARIANTS.flatMap(({ rule, variant }) =>
      (variant.match ?? []).flatMap(pattern => {
        const matcher = patternMatcher(rule, variant, pattern);
        return requiredPhrases(pattern)
          .flatMap(cuesOf)
          .map(cue => [cue, matcher] as const);
      })
    )
  ]));
}
