import React from 'react';
import { figure } from '../../model/cause/figures.js';
import { stopSearch } from '../../service/causeSearch.js';
import type { KernelService } from '../../service/kernelService.js';
import { Button } from '../common/button.js';
import { KernelProse } from '../common/prose.js';
import { useHost } from '../common/scope.js';

/** The search that is under way, in place of the button that began it. */
export function SearchProgress({
  kernel,
  brief = false
}: {
  kernel: KernelService;
  brief?: boolean;
}): React.JSX.Element {
  const host = useHost();
  const { trans } = host;
  const { checked = [], culprits = [] } = kernel.status.searching?.latest ?? {};
  const current = checked.find(({ rows, total }) => rows < total) ?? checked.at(-1);
  const label = trans.__('Looking for the cause…');
  const stop = () => {
    stopSearch(kernel);
    if (!brief) {
      host.showPanel({ focus: true, unasked: true });
    }
  };
  return (
    <div className="jp-CudaTriage-step">
      <b>{label}</b>
      <progress aria-label={label} max={current?.total} value={current?.rows} />
      {current && (
        <span className="jp-CudaTriage-caption">
          <code>{current.variable}</code>:{' '}
          {trans.__('%1 of %2 rows', figure(current.rows), figure(current.total))}
        </span>
      )}
      {kernel.investigation.history.at(-1)?.outcome === 'running' && (
        <span className="jp-CudaTriage-caption">
          {trans.__('The kernel is busy. It will answer when its cells have ended.')}
        </span>
      )}
      <Button onClick={stop}>{trans.__('Stop')}</Button>
      {!brief && culprits[0] && (
        <span>
          {trans.__('So far:')} <KernelProse text={culprits[0].headline} />
        </span>
      )}
    </div>
  );
}
