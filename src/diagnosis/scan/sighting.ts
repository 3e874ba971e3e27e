import type { ErrorCode } from '../errorCodes.js';
import type { Voice } from '../printed/voice.js';
import type { Rule, Variant } from '../rule.js';
import { AMD_BUILD } from '../rules/otherCuda.js';
import { lastTraceback } from '../traceback/frames.js';
import { messageAt, overlap, type Passage, type Reading, type Span } from './passage.js';
import { EXCEPTION } from './wrapping.js';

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
  warning: boolean;
  raised: boolean;
  /** Only where the text is what a cell printed. */
  voice?: Voice;
}

export function isSticky({ rule, variant, code, warning }: Sighting): boolean {
  return !warning && (variant.sticky ?? rule.sticky ?? code?.sticky ?? false);
}

/** Other accelerators copy CUDA's wording. */
const OTHER_HARDWARE =
  /\b(?:HIP|ROCm|XPU|NPU|MLU|MUSA|HPU|DML|OpenCL|Vulkan|SYCL)\b|\bhip[A-Z]|\bMPS (?:backend|device|framework)|\b(?:xpu|npu|mps|hpu|xla):\d|\bmiopen|\b(?:roc|hip)blas/i;
const GPU_AMONG_OTHERS = /\bGPU(?:(?: or |, |\/)[A-Z]{3}\b)+/g;
/** PyTorch's out-of-memory message ends in advice, which says nothing about the line after it. */
const ADVICE =
  /\b(?:if you (?:get|see|encounter|experience|run into|hit|face|have)|in case of|to (?:avoid(?! fragmentation)|prevent)|(?:may|might|can|could) (?:cause|lead|result|see|get|trigger)|(?:tip|how to fix))\b/i;
const WARNING =
  /Warning\b|\bWARN(?:ING)?\b|\bwarning:|(?:^|[\s[])[WI](?:\d{4} |\d{0,4} \S+:\d+\]|:onnx| tensorflow| external)|\bINFO\b|\[[WI]\]|failed call to cuInit/;
const IN_TRACEBACK = /^(?:Traceback |File \S|Cell In|Input In|-+> ?\d)|\.(?:c|cc|cpp|cu)\b/;

function isOtherHardware(message: string): boolean {
  // ROCm keeps CUDA's name in modules, variables, paths and links.
  return (
    OTHER_HARDWARE.test(message.replace(GPU_AMONG_OTHERS, '')) &&
    !/(?:^|[\s(['"`])(?:cuda|nvidia)(?![\w/.]|:\d)/i.test(message)
  );
}

/** The traceback above a message. Records before its first frame or compiler's line are other news. */
function tracebackText(passage: Passage): string {
  const lines = lastTraceback(passage.above()).slice(-80);
  const start = lines.findIndex(({ text }) => IN_TRACEBACK.test(text));
  return lines
    .filter(({ record }, index) => !record || (start >= 0 && index >= start))
    .map(({ text }) => text)
    .join('\n');
}

/** What the words at `span` report, or null if their message says that they report nothing. */
export function sight(
  rule: Rule,
  variant: Variant,
  passage: Passage,
  reading: Reading,
  span: Span
): Sighting | null {
  const { text } = reading;
  // The message is the one in which the words begin, whatever stands before it.
  const { start, head, underFrames } = messageAt(reading, span.start);
  const whole = text.slice(start, messageAt(reading, span.end - 1).end);
  const message = (whole.startsWith(head.header) ? whole.slice(head.header.length) : whole).trim();
  const lead = text.slice(start, span.start);
  const mild = head.level === 'warning' || head.level === 'note';
  // A runner may pass on a whole traceback at any level. A hint's is one that was only logged.
  const raised = variant.level !== 'hint' && EXCEPTION.test(head.text) && (!mild || underFrames);
  // Only one of the readings has the words as they were before a wrap.
  const wordings = () => [
    message,
    head.header + message,
    ...passage.readings.map(({ text: joined, messages }) => {
      const same = messages.find(other => other.head === head)!;
      return joined.slice(same.start, same.farEnd).trim();
    })
  ];
  const follows = (pattern: RegExp, above: string) =>
    wordings().some(own => pattern.test(`${above}\n${own}`));
  const holds = (pattern: RegExp) => passage.readings.some(other => pattern.test(other.text));
  if (
    (!raised && ADVICE.test(lead)) ||
    isOtherHardware(message) ||
    (variant !== AMD_BUILD && message.includes('CUDA error') && holds(AMD_BUILD.when!)) ||
    (variant.unless && wordings().some(own => variant.unless!.test(own))) ||
    (variant.when && !holds(variant.when)) ||
    (variant.after && !follows(variant.after, tracebackText(passage)))
  ) {
    return null;
  }
  const opening = text.slice(span.start, span.start + 12);
  const logged = head.level ? lead : `${head.body.slice(0, 100).split(opening)[0]} ${lead}`;
  const warning = !raised && (variant.level !== undefined || mild || WARNING.test(logged));
  const words = {
    matched: text.slice(span.start, span.end),
    lead: span.start < reading.start ? lead : text.slice(reading.start, span.start),
    trail: text.slice(span.end, Math.max(reading.end, span.end)),
    inLine: overlap(span, reading)
  };
  return { rule, variant, message, ...words, warning, raised };
}
