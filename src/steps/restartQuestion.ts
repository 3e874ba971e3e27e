// The question before a restart: what it would stop, and what becomes of the variables.
import { formatBytes } from '../diagnosis/bytes.js';
import type { AttemptRequest } from '../service/attempt/phase.js';
import type { DocumentService } from '../service/documentService.js';
import { askSurvey } from '../service/questions.js';
import { canKeep, carriesGpu, carryRequest, isBusy, LARGE_BYTES } from './carrying.js';
import type { Host, Question } from './host.js';
import { chooseToKeep, keepsVariables } from './keepChoice.js';

/** A kernel that seems idle may be hung, and must not hold the question up. */
const SIZE_PATIENCE_MS = 1000;

/** What a restart would cost besides variables: a running cell, and other users of the kernel. */
export async function casualties(
  { app, trans }: Host,
  document: DocumentService
): Promise<string[]> {
  const { kernel, sessionId } = document;
  const { sessions } = app.serviceManager;
  // Without the server the last list will do, and the restart itself reports the trouble.
  await sessions.refreshRunning().catch(() => undefined);
  const others = [...sessions.running()].filter(
    other => other.kernel?.id === kernel?.id && other.id !== sessionId
  );
  const isDead = document.sessionContext.session?.kernel?.status === 'dead';
  return [
    isBusy(document) ? trans.__('The kernel is busy, and what it is running will be stopped.') : '',
    isDead ? trans.__('The kernel is dead.') : '',
    others.length
      ? trans.__(
          'The kernel is shared with %1.',
          others.map(other => other.name || other.path).join(', ')
        )
      : ''
  ].filter(Boolean);
}

/** The request, with the variables carried over if the user wants that and it can be done. */
export async function withVariables(
  host: Host,
  document: DocumentService,
  request: AttemptRequest,
  interrupts = false
): Promise<AttemptRequest> {
  const carry = keepsVariables(host)
    ? await carryRequest(host, document, request.modes)
    : undefined;
  return { ...request, carry: carry && { ...carry, interrupts } };
}

async function sizeNotice({ trans }: Host, { kernel }: DocumentService): Promise<string> {
  const survey = await Promise.race([
    askSurvey(kernel!, carriesGpu(kernel!)).catch(() => null),
    new Promise<null>(resolve => setTimeout(resolve, SIZE_PATIENCE_MS, null))
  ]);
  return survey && survey.bytes >= LARGE_BYTES
    ? trans.__('Keeping them writes about %1 to disk.', formatBytes(survey.bytes))
    : '';
}

interface RestartQuestion<Other> extends Pick<Question<Other>, 'title' | 'body'> {
  restarts: { label: string; request: AttemptRequest }[];
  /** The answers that restart nothing now. */
  others?: Question<Other>['choices'];
}

/** The request that the user has chosen, or another answer. Null if they cancel. */
export async function askBeforeRestart<Other extends string>(
  host: Host,
  document: DocumentService,
  { title, body, restarts, others = [] }: RestartQuestion<Other>
): Promise<AttemptRequest | Other | null> {
  const { trans } = host;
  type Answer = Other | { request: AttemptRequest; keeps: boolean; interrupts?: boolean };
  const [possible, busy] = [canKeep(document), isBusy(document)];
  const keeps = possible && !busy;
  const choices = restarts.map(({ label, request }) => ({ label, answer: { request, keeps } }));
  // A cell that ignores the interrupt leaves the choice to restart without them, in the panel.
  const afterInterrupt = {
    label: trans.__('Interrupt and keep them'),
    answer: { request: restarts[0]!.request, keeps: true, interrupts: true },
    safe: true
  };
  const offersInterrupt = possible && busy && keepsVariables(host);
  const fate = keeps
    ? [trans.__('Variables that are not kept will be lost.'), await sizeNotice(host, document)]
    : offersInterrupt
      ? [
          trans.__(
            'Nothing is kept while it is busy. All variables will be lost, unless you interrupt it first.'
          )
        ]
      : [trans.__('Nothing is kept. All variables will be lost.')];
  const answer = await host.confirm<Answer>({
    title,
    body: [...body, ...fate],
    choices: [...others, ...(offersInterrupt ? [afterInterrupt] : []), ...choices],
    checkbox: keeps
      ? {
          label: trans.__('Keep my variables'),
          checked: keepsVariables(host),
          onAccept: checked => chooseToKeep(host, checked)
        }
      : undefined
  });
  if (!answer || typeof answer === 'string') {
    return answer;
  }
  return answer.keeps
    ? withVariables(host, document, answer.request, answer.interrupts)
    : answer.request;
}
