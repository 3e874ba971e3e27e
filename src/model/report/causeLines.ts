// What the kernel said about the cause, as lines of a report.
import type { TranslationBundle } from '@jupyterlab/translation';
import type { Coverage, Culprit, Explanation, Search } from '../../protocol/cause.js';
import { countText, coverageText, figure, rangeText, rowsText, runsOf } from '../cause/figures.js';
import { outcomeText } from '../cause/outcome.js';

export function explanationLines(explanation: Explanation, facts: string[]): string[] {
  const { headline, detail, fix, confirmed } = explanation;
  return [
    confirmed ? headline : `Likely, not confirmed: ${headline}`,
    detail,
    ...facts,
    `Fix: ${fix.text}`,
    fix.code?.replace(/^/gm, '    ') ?? ''
  ];
}

function culpritLines(culprit: Culprit, trans: TranslationBundle): string[] {
  const { variable, column, value, rows, count, layer, histogram } = culprit;
  const facts = {
    Data: variable,
    Column: column,
    Value: value,
    Rows: rows.length > 0 && `${rowsText(rows, count, trans)} (${countText(culprit, trans)})`,
    Layer: layer
  };
  return explanationLines(culprit, [
    ...Object.entries(facts).map(([name, text]) => (text ? `${name}: ${text}` : '')),
    ...runsOf(histogram).map(run => `${rangeText(run, trans)} (${figure(run.count)})`)
  ]);
}

function coverageLines(coverage: Coverage, trans: TranslationBundle): string[] {
  const { raised } = coverage;
  const rows = raised && rowsText(raised.rows, raised.count, trans);
  return [
    coverageText(coverage, trans),
    raised ? `  ${figure(raised.count)} could not be read (${rows}): ${raised.error}` : ''
  ];
}

export function searchLines(search: Search, trans: TranslationBundle): string[] {
  return [
    outcomeText(search, trans),
    ...search.culprits.flatMap(culprit => culpritLines(culprit, trans)),
    ...search.checked.flatMap(coverage => coverageLines(coverage, trans)),
    ...search.gaps.map(gap => `Not checked: ${gap}`)
  ];
}
