// The checkbox beside a restart, and what the restart then costs.
import React from 'react';
import { formatBytes } from '../../diagnosis/bytes.js';
import { canKeep, carriesGpu, LARGE_BYTES } from '../../steps/carrying.js';
import { chooseToKeep, keepChoiceChanged, keepsVariables } from '../../steps/keepChoice.js';
import { useDocument, useHost } from '../common/scope.js';
import { useSignal } from '../common/useSignal.js';
import { useSurvey } from './useSurvey.js';

/** Whether a restart would keep the variables. */
export function useKeeps(): boolean {
  const [host, document] = [useHost(), useDocument()];
  useSignal(keepChoiceChanged);
  useSignal(host.settings?.changed);
  return keepsVariables(host) && canKeep(document);
}

export function RestartCost(): React.JSX.Element {
  const [{ trans }, { kernel }] = [useHost(), useDocument()];
  if (!useKeeps()) {
    return <>{trans.__('Restarts the kernel. Variables are lost.')}</>;
  }
  return (
    <>
      {carriesGpu(kernel!)
        ? trans.__('Restarts the kernel.')
        : trans.__('Restarts the kernel. What is on the GPU is lost.')}
    </>
  );
}

/** `bytes` is their size, where the caller has asked already. */
export function KeepCheckbox({ bytes = 0 }: { bytes?: number }): React.JSX.Element | null {
  const [host, document, keeps] = [useHost(), useDocument(), useKeeps()];
  const { trans } = host;
  return canKeep(document) ? (
    // The size stands outside the label, so that the checkbox keeps its name.
    <div className="jp-CudaTriage-keep">
      <label>
        <input
          type="checkbox"
          checked={keeps}
          disabled={Boolean(document.kernel!.status.progress)}
          onChange={event => chooseToKeep(host, event.target.checked)}
        />
        {trans.__('Keep my variables')}
      </label>
      {keeps && bytes >= LARGE_BYTES && (
        <span className="jp-CudaTriage-caption">{trans.__('about %1', formatBytes(bytes))}</span>
      )}
    </div>
  ) : null;
}

export function KeepVariables(): React.JSX.Element | null {
  const { kernel } = useDocument();
  // The kernel has a reading only after a failure or a click, and before that it is not asked.
  const mayAsk = useKeeps() && Boolean(kernel?.status.environment);
  return <KeepCheckbox bytes={useSurvey(mayAsk, Boolean(kernel && carriesGpu(kernel)))?.bytes} />;
}
