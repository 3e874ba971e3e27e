import React from 'react';
import { areGuardsOn, areGuardsPending, isArmed } from '../../model/inForce.js';
import { translated } from '../../model/translated.js';
import type { KernelService } from '../../service/kernelService.js';
import { guardsOff, guardsOn } from '../../steps/guardSwitch.js';
import { Button } from '../common/button.js';
import { Fold } from '../common/fold.js';
import { useDocument, useHost, useTrans } from '../common/scope.js';
import { StepButton } from '../common/stepButton.js';

function OffButton({ disabled = false }: { disabled?: boolean }): React.JSX.Element {
  const [host, document] = [useHost(), useDocument()];
  return (
    <p>
      <Button disabled={disabled} onClick={() => void guardsOff.run(host, document)}>
        {translated(guardsOff.label, host.trans)}
      </Button>
    </p>
  );
}

function GuardsInForce({ kernel }: { kernel: KernelService }): React.JSX.Element {
  const trans = useTrans();
  const { guardsLast } = kernel.status;
  // A replay in another tab may show here only as running cells.
  const busy = kernel.investigation.history.at(-1)?.outcome === 'running';
  return (
    <>
      <Fold title={trans.__('Guards are on')}>
        <p>
          {trans.__(
            'They check PyTorch’s labels, indices and probabilities on any device, and follow new threads.'
          )}{' '}
          {trans.__(
            'They cannot see threads that were already running, backward(), TorchScript, compiled code or custom kernels.'
          )}
        </p>
        <p>
          {guardsLast
            ? trans.__('They stay on across restarts.')
            : trans.__('They end at the next restart.')}
        </p>
        {!guardsLast && <StepButton step={guardsOn} />}
        <OffButton disabled={busy} />
      </Fold>
      {/* The CPU run never compiles, with guards or without. */}
      {isArmed(kernel, 'eager') && !isArmed(kernel, 'cpu_run') && (
        <p>
          {trans.__(
            'torch.compile runs eagerly until guards are turned off or the kernel restarts.'
          )}
        </p>
      )}
      {isArmed(kernel, 'first_nan') && (
        <p className="jp-CudaTriage-notice">
          {trans.__(
            'Every operation is checked for NaN, which is slow, until guards are turned off or the kernel restarts.'
          )}
        </p>
      )}
    </>
  );
}

interface Props {
  kernel: KernelService;
  /** A bad value has just been fixed, so guards are proposed. */
  proposed: boolean;
  main: boolean;
}

/** Whether the kernel has guards, and the way to turn them on and off. */
export function GuardsView({ kernel, proposed, main }: Props): React.JSX.Element {
  const trans = useTrans();
  return (
    <section className="jp-CudaTriage-part">
      <h4>{proposed ? trans.__('Catch the next bad value') : trans.__('Guards')}</h4>
      {areGuardsOn(kernel) ? (
        <GuardsInForce kernel={kernel} />
      ) : areGuardsPending(kernel) ? (
        <>
          <p>{trans.__('They have been asked for. The kernel answers as soon as it is free.')}</p>
          <OffButton />
        </>
      ) : (
        <>
          <p>
            {trans.__(
              'Guards turn a bad label or index into an ordinary exception, before it breaks CUDA.'
            )}
          </p>
          <StepButton step={guardsOn} main={main} />
          {kernel.status.guardsLast && <OffButton />}
        </>
      )}
    </section>
  );
}
