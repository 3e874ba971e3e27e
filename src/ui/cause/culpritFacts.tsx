import React from 'react';
import { countText, rowsText } from '../../model/cause/figures.js';
import type { Culprit } from '../../protocol/cause.js';
import { useTrans } from '../common/scope.js';

/** Which rows are at fault, and which layer cannot take them. */
export function CulpritFacts({ culprit }: { culprit: Culprit }): React.JSX.Element | null {
  const trans = useTrans();
  const { rows, count, layer } = culprit;
  const facts: [string, React.ReactNode][] = [
    [trans.__('Where'), rows.length > 0 && rowsText(rows, count, trans)],
    [trans.__('How many'), rows.length > 0 && countText(culprit, trans)],
    [trans.__('Layer'), layer && <code>{layer}</code>]
  ];
  const known = facts.filter(([, value]) => value);
  return known.length ? (
    <dl className="jp-CudaTriage-culprit">
      {known.map(([name, value]) => (
        <React.Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </React.Fragment>
      ))}
    </dl>
  ) : null;
}
