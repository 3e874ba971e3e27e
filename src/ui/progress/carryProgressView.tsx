import React from 'react';
import { formatBytes } from '../../diagnosis/bytes.js';
import { stopAttempt } from '../../service/attempt/runAttempt.js';
import { restartWithoutVariables, skipVariable } from '../../service/attempt/savePhase.js';
import type { KernelService } from '../../service/kernelService.js';
import { Button } from '../common/button.js';
import { useTrans } from '../common/scope.js';

/** The save before a restart or the restore after it, with the ways out of one that hangs. */
export function CarryProgressView({ kernel }: { kernel: KernelService }): React.JSX.Element {
  const trans = useTrans();
  const { phase, carrying } = kernel.status.progress!;
  const saving = phase === 'save';
  const title = saving
    ? trans.__('Saving your variables…')
    : trans.__('Bringing your variables back…');
  const { name, done = 0, total } = carrying ?? {};
  return (
    <section>
      <p role="status" className="jp-CudaTriage-notice">
        {trans.__('Restarting the kernel…')} {title}
      </p>
      <progress aria-label={title} max={total || undefined} value={total ? done : undefined} />
      <p>
        {name && <code>{name}</code>}{' '}
        {total ? trans.__('%1 of %2', formatBytes(done), formatBytes(total)) : null}
        {saving && !carrying && trans.__('Waiting for the kernel.')}
      </p>
      {!saving && <p>{trans.__('A cell that you run meanwhile may not find them.')}</p>}
      {saving && (
        <>
          <div className="jp-CudaTriage-step">
            <Button onClick={() => stopAttempt(kernel)}>{trans.__('Stop')}</Button>
            <span className="jp-CudaTriage-caption">{trans.__('The kernel stays as it is.')}</span>
          </div>
          <div className="jp-CudaTriage-step">
            <Button onClick={() => restartWithoutVariables(kernel)}>
              {trans.__('Restart without them')}
            </Button>
            <span className="jp-CudaTriage-caption">{trans.__('Nothing is kept.')}</span>
          </div>
        </>
      )}
      {name && (
        <div className="jp-CudaTriage-step">
          <Button onClick={() => skipVariable(kernel)}>{trans.__('Skip %1', name)}</Button>
          <span className="jp-CudaTriage-caption">
            {trans.__('If it hangs. Only what holds it is lost.')}
          </span>
        </div>
      )}
    </section>
  );
}
