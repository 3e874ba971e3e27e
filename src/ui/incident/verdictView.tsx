import React from 'react';
import { isInBackward, looksLikeReset } from '../../model/clues.js';
import type { Attempt, Incident, Replay } from '../../model/investigation.js';
import { restoredNow } from '../../model/lineage.js';
import { SCRIPTS } from '../../model/scriptRun.js';
import { usualAbort } from '../../model/toolRuns.js';
import { incidentFrames } from '../../model/snapshot.js';
import { endedInUnsureStep } from '../../model/pastReplays.js';
import { samePlace } from '../../model/verdict.js';
import { verdictText } from '../../model/verdictText.js';
import { Fact } from '../common/fact.js';
import { PlaceLink } from '../common/placeLink.js';
import { useDocument, useTrans } from '../common/scope.js';
import { InnerFrames } from './innerFrames.js';
import { ScriptReach } from './scriptReach.js';

function ResetAdvice({ incident }: { incident: Incident }): React.JSX.Element {
  const trans = useTrans();
  const libraries = incident.snapshot?.libraries;
  return (
    <Fact tone="unsure">
      {trans.__(
        'A line this plain is rarely at fault. Other native code may have reset the GPU’s context (cudaDeviceReset), and only a restart recovers from that.'
      )}{' '}
      {!libraries
        ? trans.__('Which libraries were loaded is unknown.')
        : libraries.length
          ? trans.__('These loaded libraries also use CUDA:')
          : trans.__('No other loaded library was seen to use CUDA.')}
      {libraries?.map(path => (
        <code key={path} className="jp-CudaTriage-source">
          {path}
        </code>
      ))}
    </Fact>
  );
}

function Message({ text }: { text: string }): React.JSX.Element {
  const trans = useTrans();
  return (
    <div
      className="jp-CudaTriage-message"
      role="group"
      aria-label={trans.__('The error’s message')}
      tabIndex={0}
    >
      {text}
    </div>
  );
}

/** How the replay ended, and where the error was before it. */
export function VerdictFacts({
  attempt,
  replay,
  incident
}: {
  attempt: Attempt;
  replay: Replay;
  incident: Incident;
}): React.JSX.Element {
  const trans = useTrans();
  const { verdict, error, obstacle, forward, after } = replay;
  const abort = usualAbort(attempt, incident);
  const { kernel } = useDocument();
  const ofScript = attempt.modes.includes(SCRIPTS);
  const halfRun =
    verdict === 'stopped' &&
    !replay.cutBy &&
    !ofScript &&
    attempt.process === kernel?.investigation.process;
  const moved = verdict === 'moved' && (!ofScript || replay.script?.reach === 'guarded');
  const found = (moved && !replay.lineless) || Boolean(forward);
  const elsewhere =
    (after !== null || error) &&
    !verdict?.startsWith('same-') &&
    !attempt.before?.death &&
    attempt.before;
  return (
    <>
      <Fact tone={found ? 'good' : 'unsure'}>
        <b>{verdictText(attempt, replay, trans)}</b>
        {obstacle && (
          <>
            <Message text={obstacle.message} />
            {trans.__('The rest is about the failure on the GPU.')}
          </>
        )}
        {elsewhere && (
          <div>
            {trans.__('Before:')} <PlaceLink place={elsewhere.place} brief />
            {samePlace(elsewhere.place, incident.place) && (
              <InnerFrames deepest={incidentFrames(elsewhere).at(-1)} brief />
            )}
          </div>
        )}
      </Fact>
      {replay.script && <ScriptReach {...replay.script} />}
      {abort && (
        <Fact tone="good">
          {abort === 'happened'
            ? trans.__('The abort is this run’s normal ending, and not a second fault.')
            : trans.__('An abort of the kernel after this fault is this run’s normal ending.')}
        </Fact>
      )}
      {halfRun && (
        <Fact tone="unsure">
          {restoredNow(kernel.investigation)
            ? trans.__(
                'The kernel is half run, but the variables that were kept are as they were before the replay.'
              )
            : trans.__(
                'The kernel is half run: it has only what the replay got to. Run your cells again before you rely on a variable.'
              )}
        </Fact>
      )}
      {error && (
        <Fact tone="bad">
          {trans.__('It is at')} <PlaceLink place={error.place} />
          <InnerFrames deepest={error.deepest} />
          <Message text={error.message} />
        </Fact>
      )}
      {error && kernel && endedInUnsureStep(kernel.investigation, attempt) && (
        <Fact tone="unsure">
          {trans.__(
            'That step first ran with no page watching, and may have had this error then too. If so, replay without it.'
          )}
        </Fact>
      )}
      {forward && (
        <Fact tone="good">
          {trans.__('The forward call is at')} <PlaceLink place={forward} />
        </Fact>
      )}
      {!forward && after !== null && attempt.modes.includes('anomaly') && (
        <Fact tone="unsure">
          {isInBackward(incident)
            ? trans.__('PyTorch named no forward call in a cell for this error.')
            : trans.__('This time it failed outside backward(), so there is no forward call.')}
        </Fact>
      )}
      {looksLikeReset([attempt], incident) && <ResetAdvice incident={incident} />}
    </>
  );
}
