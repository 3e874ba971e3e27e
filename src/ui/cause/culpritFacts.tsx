import React from 'react';
import { countText, rowsText } from '../../model/cause/figures.js';
import type { Culprit } from '../../protocol/cause.js';
import { useTrans } from '../common/scope.js';

/** The first rows at fault. The count and the layer follow, unless the kernel's words have them. */
export function CulpritFacts({ culprit }: { culprit: Culprit }): React.JSX.Element | null {
  const trans = useTrans();
  const { rows, count, layer, headline, detail } = culprit;
  const isNews = (text: string) =>
    !`${headline} ${detail}`.toLowerCase().includes(text.toLowerCase());
  const howMany = countText(culprit, trans);
  const facts: [string, React.ReactNode][] = [
    [trans.__('Where'), rows.length > 0 && rowsText(rows, count, trans)],
    [trans.__('How many'), rows.length > 0 && isNews(howMany) && howMany],
    [trans.__('Layer'), layer && isNews(`\`${layer}\``) && <code>{layer}</code>]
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
