import React, { useMemo } from 'react';
import { usesSeveralGpus } from '../../model/gpuUse.js';
import type { Incident } from '../../model/investigation.js';
import { multiGpuWarning } from '../../steps/restarting.js';
import { useDocument, useTrans } from '../common/scope.js';

const SEVERAL_PROCESSES =
  /--(?:nproc[-_]per[-_]node|num[-_]processes|num_gpus)[ =](?!1\b)|--multi[-_]gpu/;

/** Stands above the button that runs a script again, which asks no question. */
export function ScriptWarning({ incident }: { incident: Incident }): React.JSX.Element | null {
  const trans = useTrans();
  const document = useDocument();
  const several = useMemo(
    () =>
      incident.findings[0].rank !== null ||
      SEVERAL_PROCESSES.test(incident.execution.source) ||
      usesSeveralGpus(document.codeCells),
    [incident, document]
  );
  return several ? <p className="jp-CudaTriage-notice">{multiGpuWarning(trans)}</p> : null;
}
