import React from 'react';
import { figure, rangeText, runsOf } from '../../model/cause/figures.js';
import type { Bin } from '../../protocol/cause.js';
import { useTrans } from '../common/scope.js';

/** In per cent. One bad row among a million must still be seen. */
const LOWEST_BAR = 12;

/** The values against the limit. The list under the bars says in words what they show. */
export function Histogram({ bins }: { bins: Bin[] }): React.JSX.Element | null {
  const trans = useTrans();
  const most = bins.reduce((largest, { count }) => Math.max(largest, count), 0);
  if (!most) {
    return null;
  }
  const height = (count: number) => (count ? Math.max(LOWEST_BAR, (100 * count) / most) : 0);
  const tone = ({ bad }: Bin) => (bad ? 'jp-mod-outside' : 'jp-mod-inside');
  return (
    <figure className="jp-CudaTriage-histogram" aria-label={trans.__('Values against the limit')}>
      <div className="jp-CudaTriage-bins" aria-hidden>
        {bins.map((bin, index) => (
          <React.Fragment key={index}>
            {index > 0 && bins[index - 1]!.bad !== bin.bad && (
              <span className="jp-CudaTriage-limit" />
            )}
            <span
              className={tone(bin)}
              style={{ height: `${height(bin.count)}%` }}
              title={`${rangeText(bin, trans)} (${figure(bin.count)})`}
            />
          </React.Fragment>
        ))}
      </div>
      <ul className="jp-CudaTriage-sizes">
        {runsOf(bins).map((run, index) => (
          <li key={index}>
            <span>
              <i className={tone(run)} /> {rangeText(run, trans)}
            </span>{' '}
            <span>{figure(run.count)}</span>
          </li>
        ))}
      </ul>
    </figure>
  );
}
