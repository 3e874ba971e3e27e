// What every step that restarts a kernel shares: the attempt, and the report after it.
import type { TranslationBundle } from '@jupyterlab/translation';
import { needsRestart, unfinishedReplay } from '../model/investigation.js';
import { launchFor } from '../model/modes.js';
import { BLOCKING, type Variables } from '../protocol/environment.js';
import type { AttemptRequest } from '../service/attempt/phase.js';
import { runAttempt } from '../service/attempt/runAttempt.js';
import type { DocumentService } from '../service/documentService.js';
import type { Host } from './host.js';
import { askBeforeRestart, casualties, withVariables } from './restartQuestion.js';

export function multiGpuWarning(trans: TranslationBundle): string {
  return trans.__('This notebook uses several GPUs, and blocking mode can hang such code.');
}

export function onOneGpu(gpu: string): (planned: Variables) => Variables {
  return planned => ({ ...planned, CUDA_VISIBLE_DEVICES: gpu });
}

export function blocks(modes: AttemptRequest['modes']): boolean {
  return BLOCKING in launchFor(modes).env;
}

/** Runs an attempt with no question, and makes sure that the user hears how it ended. */
export async function attempt(
  host: Host,
  document: DocumentService,
  request: AttemptRequest
): Promise<void> {
  const { kernel, session, leftKernel: left, incident: before } = document;
  const { name } = document.sessionContext;
  if (!kernel) {
    return;
  }
  if (request.carry && !request.cells) {
    // A save can be followed and stopped there, and it then names what did not come back.
    host.showPanel({ unasked: true });
  }
  await runAttempt({ kernel, session, left, before }, request);
  if (document.kernel !== kernel) {
    // The panel no longer shows that kernel.
    host.warn(
      unfinishedReplay(kernel.investigation)
        ? host.trans.__(
            'CUDA Triage: %1 was closed, or lost its kernel. The replay goes on if that kernel is still running.',
            name
          )
        : host.trans.__('CUDA Triage stopped: %1 was closed, or lost its kernel.', name)
    );
  } else if (kernel.status.problem || request.variables) {
    host.showPanel();
  }
}

/** Asks first, unless all that is lost is a kernel that CUDA has already broken. */
export async function restartIn(
  host: Host,
  document: DocumentService,
  { modes, variables }: Pick<AttemptRequest, 'modes' | 'variables'>,
  title: string,
  caution?: string
): Promise<void> {
  const [{ kernel }, { trans }] = [document, host];
  if (!kernel) {
    return;
  }
  const { process, history } = kernel.investigation;
  const multiGpu =
    blocks(modes) &&
    (await import('../model/gpuUse.js')).usesSeveralGpus([...history, ...document.codeCells]);
  const costs = [
    caution ?? '',
    multiGpu ? multiGpuWarning(trans) : '',
    ...(await casualties(host, document))
  ].filter(Boolean);
  // Another click may have got there first, while the server was being asked.
  if (kernel.status.progress || (process && kernel.investigation.process !== process)) {
    return;
  }
  const request = { modes, variables, restart: true };
  const [gpu] = (multiGpu && kernel.status.environment?.gpus) || [];
  const restarts = [
    { label: trans.__('Restart'), request },
    ...(gpu
      ? [
          {
            label: trans.__('Restart on GPU %1 only', gpu),
            request: { ...request, variables: onOneGpu(gpu) }
          }
        ]
      : [])
  ];
  const chosen =
    !costs.length && needsRestart(kernel.investigation)
      ? await withVariables(host, document, request)
      : await askBeforeRestart<never>(host, document, { title, body: costs, restarts });
  if (chosen && document.kernel === kernel) {
    await attempt(host, document, chosen);
  }
}
