import type { TranslationBundle } from '@jupyterlab/translation';
import React from 'react';
import { stateOf } from '../../model/blocking.js';
import { headlineOf } from '../../model/plan/headline.js';
import type { Progress } from '../../model/state.js';
import { stopAttempt } from '../../service/attempt/runAttempt.js';
import type { KernelService } from '../../service/kernelService.js';
import { Button } from '../common/button.js';
import { useDocument, useTrans } from '../common/scope.js';
import { useSignal } from '../common/useSignal.js';
import { CarryProgressView } from './carryProgressView.js';
import { StepClock } from './stepClock.js';

/** What is going on while no step is known to be running. */
function waitingText({ phase, restarts, cell }: Progress, trans: TranslationBundle): string {
  if (phase === 'survey') {
    return trans.__('Measuring the files to keep…');
  }
  if (phase === 'keep' || phase === 'replay' || phase === 'rebuild') {
    return trans.__('Keeping copies of your files…');
  }
  if (phase === 'follow' && !restarts && !cell) {
    return trans.__(
      'A replay was under way when this page last heard of it. The kernel will say how far it has come when its present cell ends.'
    );
  }
  const starting = restarts && ['prepare', 'restart', 'arm'].includes(phase);
  return starting ? trans.__('Restarting the kernel…') : trans.__('Waiting for the kernel…');
}

/** The restart or the replay that is under way. */
export function ProgressView({ kernel }: { kernel: KernelService }): React.JSX.Element {
  const trans = useTrans();
  const { sessionContext } = useDocument();
  useSignal(sessionContext.session?.kernel?.pendingInput);
  useSignal(sessionContext.connectionStatusChanged);
  const { progress, blocking } = kernel.status;
  const { cell, stopping, phase, replays } = progress!;
  const stop = <Button onClick={() => stopAttempt(kernel)}>{trans.__('Stop')}</Button>;
  const offline = sessionContext.session?.kernel?.connectionStatus === 'connecting' && (
    <p role="status" className="jp-CudaTriage-notice">
      {trans.__('There is no connection to the kernel. JupyterLab is trying again.')}
    </p>
  );
  if (phase === 'save' || phase === 'restore') {
    return <CarryProgressView kernel={kernel} />;
  }
  if (phase === 'rebuild' && cell) {
    return (
      <section>
        <h3 aria-live="polite">{trans.__('Making the lost variables again')}</h3>
        <code className="jp-CudaTriage-source">{headlineOf(cell.source)}</code>
        <StepClock startedAt={cell.startedAt} duration={cell.duration} blocking={false} />
        {offline}
        {stop}
      </section>
    );
  }
  const replay = cell && kernel.investigation.attempts.at(-1)?.replay;
  if (!cell || !replay) {
    return (
      <>
        <p role="status" className="jp-CudaTriage-notice">
          {waitingText(progress!, trans)}{' '}
          {stopping && phase !== 'follow' && trans.__('No cell will run.')}
        </p>
        {phase === 'follow' && offline}
        {replays && (!stopping || phase === 'follow') && stop}
      </>
    );
  }
  const status = trans.__('Replaying step %1 of %2', replay.done + 1, replay.total);
  return (
    <section>
      <h3 aria-live="polite">{status}</h3>
      <progress aria-label={status} max={replay.total} value={replay.done} />
      <code className="jp-CudaTriage-source">{headlineOf(cell.source)}</code>
      {sessionContext.pendingInput && (
        <p className="jp-CudaTriage-notice">{trans.__('This step is waiting for your input.')}</p>
      )}
      <StepClock
        startedAt={cell.startedAt}
        duration={cell.duration}
        blocking={stateOf(blocking) === 'on' && !sessionContext.pendingInput}
      />
      {offline}
      {stopping && (
        <p>
          {trans.__(
            'The kernel has been interrupted. If it does not stop, restart it from the Kernel menu.'
          )}
        </p>
      )}
      {stop}
      {replay.id && (
        <p className="jp-CudaTriage-caption">
          {trans.__('The replay goes on if you close this tab.')}
        </p>
      )}
    </section>
  );
}
