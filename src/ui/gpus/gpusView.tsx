import type { TranslationBundle } from '@jupyterlab/translation';
import React, { useMemo, useReducer, useState } from 'react';
import { formatBytes } from '../../diagnosis/bytes.js';
import { cardRoles, ownersOf, type CardRole } from '../../model/gpuOwners.js';
import { needsRestart } from '../../model/investigation.js';
import type { Gpu, GpuSurvey } from '../../protocol/gpuSurvey.js';
import type { KernelService } from '../../service/kernelService.js';
import { askGpus } from '../../service/questions.js';
import type { Host } from '../../steps/host.js';
import { freeMemory } from '../../steps/repairs.js';
import { onOneGpu, restartIn } from '../../steps/restarting.js';
import { Button, LinkButton } from '../common/button.js';
import { FreedNotice } from '../common/freedNotice.js';
import { HoldersView } from '../common/holdersView.js';
import { useDocument, useHost } from '../common/scope.js';
import { StepButton } from '../common/stepButton.js';
import { Unanswered, useAnswer } from '../common/useAnswer.js';
import { OwnerRow } from './ownerRow.js';

type Reason = NonNullable<Gpu['unknown'] | GpuSurvey['unknown']>;

function whyUnknown(reason: Reason, trans: TranslationBundle): string {
  const texts: Record<Reason, string> = {
    remote: trans.__('this kernel runs on another machine than the server.'),
    timeout: trans.__('the driver did not answer in time.'),
    'no-nvml': trans.__('the server cannot reach the driver’s NVML library.'),
    'no-extension': trans.__('the server extension is not enabled.'),
    mig: trans.__('a GPU that is split with MIG does not say whose its processes are.'),
    wsl: trans.__('under WSL the driver does not say whose the processes are.'),
    container: trans.__('in a container the driver hides processes, or gives the host’s ids.'),
    'not-reported': trans.__('the driver does not list this GPU’s processes.')
  };
  return texts[reason];
}

async function survey({ kernel, host }: { kernel: KernelService; host: Host }): Promise<GpuSurvey> {
  // Without the server the last list of notebooks will do, and the survey reports the trouble.
  const notebooks = host.app.serviceManager.sessions.refreshRunning().catch(() => undefined);
  return (await Promise.all([askGpus(kernel), notebooks]))[0];
}

function GpuView(props: {
  gpu: Gpu;
  role: CardRole | undefined;
  canMoveHere: boolean;
  refresh: () => void;
}): React.JSX.Element {
  const [host, document] = [useHost(), useDocument()];
  const { trans } = host;
  const { index, name, uuid, used, total, processes, unknown } = props.gpu;
  const assigned = document.kernel?.status.environment?.variables.CUDA_VISIBLE_DEVICES;
  // NVML and CUDA can number the cards differently, so the card is named by its UUID.
  const moveHere = () =>
    void restartIn(
      host,
      document,
      { modes: [], variables: onOneGpu(uuid!) },
      trans.__('Restart on GPU %1?', index),
      assigned &&
        trans.__(
          'This kernel was given CUDA_VISIBLE_DEVICES=%1. On a shared machine, other cards may not be yours to use.',
          assigned
        )
    );
  return (
    <>
      <h4>{trans.__('GPU %1: %2', index, name ?? '?')}</h4>
      {props.role && (
        <p className="jp-CudaTriage-fact jp-mod-good">
          {props.role === 'in-use'
            ? trans.__('This kernel is using this card.')
            : trans.__('This kernel was given this card.')}
        </p>
      )}
      {used !== null && total !== null && (
        <label>
          {trans.__('%1 of %2 in use', formatBytes(used), formatBytes(total))}
          <progress max={total} value={used} />
        </label>
      )}
      {unknown && <Unanswered error={whyUnknown(unknown, trans)} />}
      <ul
        className="jp-CudaTriage-sizes jp-CudaTriage-owners"
        aria-label={trans.__('On GPU %1', index)}
      >
        {ownersOf(processes).map(owner => (
          <OwnerRow key={owner.pid} owner={owner} onEnded={props.refresh} />
        ))}
      </ul>
      {props.canMoveHere && (
        <Button onClick={moveHere}>{trans.__('Restart on GPU %1', index)}</Button>
      )}
    </>
  );
}

/** Who is on each GPU, and what this kernel holds. */
export function GpusView({ kernel }: { kernel: KernelService }): React.JSX.Element {
  const host = useHost();
  const { trans } = host;
  const [refreshes, refresh] = useReducer((count: number) => count + 1, 0);
  const { freeing, environment } = kernel.status;
  // Freeing memory changes the cards' figures too, even where PyTorch has nothing to count.
  const [wasFreeing, setWasFreeing] = useState(freeing);
  if (freeing !== wasFreeing) {
    setWasFreeing(freeing);
    if (!freeing) {
      refresh();
    }
  }
  const { process } = kernel.investigation;
  const subject = useMemo(
    () => ({ kernel, host, refreshes, process }),
    [kernel, host, refreshes, process]
  );
  const { value, error } = useAnswer(survey, subject);
  const gpus = value?.gpus ?? [];
  const roles = cardRoles(gpus, kernel.id, environment?.variables.CUDA_VISIBLE_DEVICES);
  const isOnlyCard = (gpu: Gpu) => gpus.length === 1 || (roles.size === 1 && roles.has(gpu));
  const detail = value?.detail ? ` (${value.detail})` : '';
  const reason = value?.unknown ? whyUnknown(value.unknown, trans) + detail : error;
  return (
    <section>
      <h3>{trans.__('Who is on the GPU')}</h3>
      {!value || reason ? (
        <Unanswered error={reason}>{trans.__('Asking the driver…')}</Unanswered>
      ) : (
        !value.gpus.length && <p>{trans.__('The driver lists no GPU.')}</p>
      )}
      {gpus.map(gpu => (
        <GpuView
          key={gpu.index}
          gpu={gpu}
          role={roles.get(gpu)}
          canMoveHere={Boolean(gpu.uuid) && !gpu.mig && !isOnlyCard(gpu)}
          refresh={refresh}
        />
      ))}
      <p>
        <LinkButton onClick={refresh}>{trans.__('Refresh')}</LinkButton>
      </p>
      <HoldersView key={refreshes} kernel={kernel} onRefresh={refresh} />
      {!needsRestart(kernel.investigation) && <StepButton step={freeMemory} />}
      <FreedNotice {...kernel.status} />
    </section>
  );
}
