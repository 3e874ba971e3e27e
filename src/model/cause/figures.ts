// The numbers of a search in words, for the panel and the report. Backticks mark code.
import type { TranslationBundle } from '@jupyterlab/translation';
import type { Bin, Coverage, Culprit } from '../../protocol/cause.js';

const SHOWN_ROWS = 5;

/** The kernel's sentences around these numbers are English, so the digits are grouped as there. */
export function figure(value: number): string {
  return value.toLocaleString('en', Number.isInteger(value) ? {} : { maximumSignificantDigits: 3 });
}

/** As in "row 7, row 31,337, …", where there are `count` in all. */
export function rowsText(rows: number[], count: number, trans: TranslationBundle): string {
  const named = rows.slice(0, SHOWN_ROWS).map(row => trans.__('row %1', figure(row)));
  return [...named, ...(count > named.length ? ['…'] : [])].join(', ');
}

export function countText({ count, total, counted }: Culprit, trans: TranslationBundle): string {
  return counted
    ? trans.__('%1 of %2 rows', figure(count), figure(total))
    : trans.__('at least %1 of %2 rows', figure(count), figure(total));
}

export function coverageText(coverage: Coverage, trans: TranslationBundle): string {
  const { variable, rows, total, against } = coverage;
  const read = trans.__('%1 of %2 rows', figure(rows), figure(total));
  const limits = against.map(name => `\`${name}\``).join(', ');
  // The translator would take a "%1" in a name for a placeholder, so names are added afterwards.
  return `\`${variable}\`: ${read}${limits && `, ${trans.__('checked against')} ${limits}`}`;
}

/** Neighbouring bins on the same side of the limit, each run as one. */
export function runsOf(bins: readonly Bin[]): Bin[] {
  return bins.reduce<Bin[]>((runs, bin) => {
    const last = runs.at(-1);
    return last?.bad === bin.bad
      ? runs.with(-1, { ...last, high: bin.high, count: last.count + bin.count })
      : [...runs, bin];
  }, []);
}

export function rangeText({ low, high, bad }: Bin, trans: TranslationBundle): string {
  const range = low === high ? figure(low) : trans.__('%1 to %2', figure(low), figure(high));
  return bad ? trans.__('Out of range: %1', range) : trans.__('In range: %1', range);
}
