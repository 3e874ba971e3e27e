const anyOf = (...patterns: RegExp[]) =>
  new RegExp(patterns.map(({ source }) => source).join('|'), 'gi');

/** What a program says that it does. Advice, as in "try reducing the batch size", is not that. */
const RECOVERY = anyOf(
  /\b(?:fall(?:ing|s)|fell|will fall) ?back\b|\bfallback (?:to|mode)\b|\bCPU fallback\b/,
  /\b(?:retrying|retried|will retry|trying again|retry \d|recovered)\b/,
  /(?<!\b(?:try|consider|by|are|when|if|or) )\b(?:using|running|training|loading|continuing|proceeding|switch(?:ing|ed)|default(?:ing|s)|moving|trying|will (?:use|run|train|be))\b[^.\n]{0,25}?\bCPU\b/,
  /\bCPU (?:instead|mode|only\)|will be used)/,
  /(?<!\b(?:try|consider|by|or) )\b(?:(?:reduc|halv|lower|decreas)(?:ing|ed)|shrinking|splitting|trying|switching to)\b[^.\n]{0,25}?\b(?:batch|chunk|tile|bs\b|smaller)/,
  /\b(?:batch|bs)[^\n]{0,25}?\b(?:ok|works|worked|fits|succeeded)\b/,
  /\b(?:ok|works|worked|succe\w+|trained|finished|done) (?:with|at) (?:a )?(?:batch|bs\b)/
);
const GIVING_UP =
  /\b(?:giving up|gave up|aborting|exiting|(?:all|every) [\w ]{0,20}failed|(?:also|still) fail|no (?:\w+ )?batch size)/i;

/** Whether the last word of this text is that the program went on in another way. */
export function saysRecovered(text: string): boolean {
  const last = [...text.matchAll(RECOVERY)].at(-1);
  return last !== undefined && !GIVING_UP.test(text.slice(last.index));
}
