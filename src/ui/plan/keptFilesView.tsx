import React, { useMemo } from 'react';
import { formatBytes } from '../../diagnosis/bytes.js';
import type { Incident } from '../../model/investigation.js';
import type { PlannedCell } from '../../model/plan/plan.js';
import { firstRunBegan } from '../../model/pastReplays.js';
import type { FilesEstimate } from '../../protocol/keptFiles.js';
import type { KernelService } from '../../service/kernelService.js';
import { ask } from '../../service/questions.js';
import { useTrans } from '../common/scope.js';
import { useAnswer } from '../common/useAnswer.js';

export interface Keeping {
  /** For the attempt. It is null where the kernel cannot say. */
  pending: Promise<FilesEstimate | null>;
  estimate: FilesEstimate | null | undefined;
  /** The replay can start only if the user does without. */
  impossible: boolean;
}

const isPythonKernel = (kernel: KernelService) => kernel.link.isPython();
const itself = <T,>(answer: Promise<T>) => answer;

/** Asks the kernel, once for each plan, what keeping the files would take. */
export function useKeeping(
  kernel: KernelService,
  incident: Incident,
  cells: readonly PlannedCell[]
): Keeping {
  const sources = JSON.stringify(cells.map(({ source }) => source));
  const since = firstRunBegan(kernel.investigation, incident);
  const pending = useMemo(
    () =>
      ask(kernel, 'files.estimate', { sources: JSON.parse(sources) as string[], since }).catch(
        () => null
      ),
    [kernel, sources, since]
  );
  const { value: estimate } = useAnswer(itself, pending);
  const { value: isPython = true } = useAnswer(isPythonKernel, kernel);
  return { pending, estimate, impossible: !isPython || estimate?.enough === false };
}

interface Props {
  keeping: Keeping;
  unprotected: boolean;
  setUnprotected: (chosen: boolean) => void;
}

export function KeptFilesView({ keeping, unprotected, setUnprotected }: Props): React.JSX.Element {
  const trans = useTrans();
  const { estimate, impossible } = keeping;
  if (!impossible) {
    return (
      <p role="status" className="jp-CudaTriage-caption">
        {trans.__('Files that the replay changes are put back when it ends.')}{' '}
        {estimate
          ? trans.__(
              'That needs %1 of disk space, and %2 is free.',
              formatBytes(estimate.needs),
              formatBytes(estimate.free)
            )
          : trans.__('The space for that is checked before any cell runs.')}
      </p>
    );
  }
  return (
    <div role="alert" className="jp-CudaTriage-notice jp-mod-bad">
      <p>
        {estimate
          ? trans.__(
              'Keeping your files needs %1, and only %2 is free in %3. Make room, and open this plan again.',
              formatBytes(estimate.needs),
              formatBytes(estimate.free),
              estimate.folder
            )
          : trans.__('Only a Python kernel can keep your files.')}
      </p>
      <label>
        <input
          type="checkbox"
          checked={unprotected}
          onChange={event => setUnprotected(event.target.checked)}
        />{' '}
        {trans.__('Replay anyway. Files that it overwrites or deletes are lost.')}
      </label>
    </div>
  );
}
