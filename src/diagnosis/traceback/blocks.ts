// The blocks around a line, read from indentation, because a headline cannot wait for the parser.
import type { Frame } from '../rule.js';

const DEF = /^\s*(?:async\s+)?def\s+([^\s([]+)/;
const EXCEPT = /^\s*except\b/;
const FINALLY = /^\s*finally\s*:/;
const RAISE = /^\s*raise\b/;

const isCode = (line: string) => /^\s*[^\s#)\]]/.test(line);
const indentOf = (line: string) => line.search(/\S/);

/** A line and the headers that it is under, from the inside out. */
function withHeaders(source: string, line: number): string[] {
  const lines = source.split('\n');
  const found = [lines[line - 1] ?? ''];
  for (const above of lines.slice(0, line - 1).reverse()) {
    if (isCode(above) && indentOf(above) < indentOf(found.at(-1)!)) {
      found.push(above);
    }
  }
  return found;
}

/** Whether a line can belong to a function of that name. */
export function isInFunction(source: string, line: number, name: string): boolean {
  const around = withHeaders(source, line);
  return name === '<lambda>'
    ? /\blambda\b/.test(around[0]!)
    : around.map(text => DEF.exec(text)?.[1]).find(Boolean) === name;
}

/**
 * The line that a frame names, unless that may not be the one that failed. IPython can name the
 * line at which the exception left a `try`: an `except`, a `raise`, or the end of a `finally`.
 */
export function failedLine({ leftAt }: Frame, source: string, line: number): number | null {
  const around = leftAt ? withHeaders(source, line) : [];
  const named = around[0] ?? '';
  const handled = leftAt === 'caught' || EXCEPT.test(named) || RAISE.test(named);
  const left = around.some(text => FINALLY.test(text) || (handled && EXCEPT.test(text)));
  return left ? null : line;
}
