import React from 'react';
import { restartWouldBlock, stateOf, wasCleared } from '../../model/blocking.js';
import { activeVariables, debugMode, isArmed } from '../../model/inForce.js';
import { translated } from '../../model/translated.js';
import { BLOCKING } from '../../protocol/environment.js';
import { inspect } from '../../service/inspect.js';
import type { KernelService } from '../../service/kernelService.js';
import { proposedSteps } from '../../steps/catalogue.js';
import { restart, restartBlocking, turnOff } from '../../steps/restarts.js';
import { Button, LinkButton } from '../common/button.js';
import { useDocument, useHost } from '../common/scope.js';
import { StepButton } from '../common/stepButton.js';
import { blockingText } from './blockingText.js';
import { FailedProbes } from './failedProbes.js';
import { KeepDebugMode } from './keepDebugMode.js';

interface Props {
  kernel: KernelService;
  /** How to offer the restart: not at all where the main button already does. */
  offer: 'main' | 'quietly' | 'no';
}

/** What the kernel really has, and the way into and out of debug mode. */
export function DebugModeView({ kernel, offer }: Props): React.JSX.Element {
  const [host, document] = [useHost(), useDocument()];
  const { trans } = host;
  const { blocking, progress, environment, launch } = kernel.status;
  const others = Object.entries(activeVariables(kernel)).filter(([name]) => name !== BLOCKING);
  const [state, mode] = [stateOf(blocking), debugMode(kernel)];
  const states = {
    off: trans.__('off'),
    on: trans.__('on'),
    'too-late': trans.__('set too late'),
    unknown: trans.__('unknown')
  };
  const { incident } = document;
  const [first] = incident?.findings ?? [];
  const mayHelp = !first || incident?.death || first.asynchronous || first.action === 'fix-value';
  const onCpu = isArmed(kernel, 'cpu_run');
  const restartButton = !(incident && proposedSteps(kernel, incident).includes(restart)) && (
    <StepButton step={restart} main={offer === 'main'} />
  );
  return (
    <section className="jp-CudaTriage-part">
      <h4>{trans.__('Blocking mode: %1', states[state])}</h4>
      <p>
        {blockingText(blocking, trans)}{' '}
        {(blocking === 'not-asked' || blocking === 'no-answer') && !progress && (
          <LinkButton onClick={() => void inspect(document)}>{trans.__('Ask now')}</LinkButton>
        )}
      </p>
      <FailedProbes {...kernel.status} />
      {onCpu && (
        <p className="jp-CudaTriage-notice">
          {trans.__('Until the next restart, “cuda” means the CPU in this kernel.')}{' '}
          {trans.__('Restart to use the GPU again.')}
        </p>
      )}
      {wasCleared(blocking) && (
        <p>{trans.__('Remove the line that changes it, and then restart the kernel.')}</p>
      )}
      {(onCpu || wasCleared(blocking)) && restartButton}
      {launch.tools.length > 0 && (
        <p className="jp-CudaTriage-notice">
          {trans.__('Until the next restart, what subprocesses and C code print goes to the log.')}{' '}
          {launch.tools.includes('sanitizer') && trans.__('compute-sanitizer is still on.')}
          {launch.tools.includes('core-dump') &&
            trans.__('A fault on the GPU will abort the kernel.')}
        </p>
      )}
      {isArmed(kernel, 'anomaly') && (
        <p>{trans.__('Anomaly detection is on until the next restart.')}</p>
      )}
      {others.map(([name, value]) => (
        <code key={name} className="jp-CudaTriage-source">
          {value === null ? trans.__('%1 is unset', name) : `${name}=${value}`}
          {environment &&
            (environment.variables[name] ?? null) !== value &&
            ` ${trans.__('(the kernel has another value now)')}`}
        </code>
      ))}
      {mode === 'ending' && (
        <p>
          {launch.supported
            ? trans.__('Debug mode ends at the next restart.')
            : trans.__(
                'This tab will not set the variables after the next restart. Another tab may.'
              )}
        </p>
      )}
      {mode === 'ending' && <KeepDebugMode kernel={kernel} />}
      {mode === 'starting' && !progress && (
        <p>{trans.__('Debug mode begins at the next restart.')}</p>
      )}
      {offer !== 'no' && restartWouldBlock(blocking) && (
        <>
          <p>
            {mayHelp
              ? trans.__('Blocking mode makes a CUDA error stop at the line that caused it.')
              : trans.__('It will not help with this error.')}
          </p>
          <StepButton step={restartBlocking} main={offer === 'main' && !onCpu} />
        </>
      )}
      {mode !== 'off' && (
        <Button disabled={Boolean(progress)} onClick={() => void turnOff.run(host, document)}>
          {translated(turnOff.label, trans)}
        </Button>
      )}
    </section>
  );
}
