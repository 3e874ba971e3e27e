/** A comment, or a cell magic that only wraps the code under it. */
const PREAMBLE = /^(?:#|%%(?:time|timeit|capture|prun|bash|sh|shell|script|sql)\b|["']{3}$)/;

/** The line by which a user knows a cell: its first line of code. It needs no parser. */
export function headlineOf(source: string): string {
  const lines = source
    .split(/[\r\n]/)
    .map(line => line.trim())
    .filter(Boolean);
  return lines.find(line => !PREAMBLE.test(line)) ?? lines[0] ?? '';
}
