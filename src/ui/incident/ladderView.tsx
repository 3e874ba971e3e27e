import type { TranslationBundle } from '@jupyterlab/translation';
import React from 'react';
import type { Attempt, Incident } from '../../model/investigation.js';
import { launchFor } from '../../model/modes.js';
import { translated } from '../../model/translated.js';
import { verdictText } from '../../model/verdictText.js';
import { modeNamed, proposedSteps } from '../../steps/catalogue.js';
import { findCause } from '../../steps/findCause.js';
import { REPLAYS } from '../../steps/replays.js';
import { lacksTool } from '../../steps/rung.js';
import type { Step } from '../../steps/step.js';
import { Fold } from '../common/fold.js';
import { useDocument, useTrans } from '../common/scope.js';
import { StepButton } from '../common/stepButton.js';
import { MissingSanitizer } from '../plan/toolNotices.js';

/** An attempt goes by the last of its modes, which is the one that sets it apart. */
function nameOf({ modes }: Attempt, trans: TranslationBundle): string {
  const mode = modeNamed(modes.at(-1) ?? '');
  return mode?.title
    ? translated(mode.title, trans)
    : Object.keys(launchFor(mode ? [mode] : []).env).join();
}

export function TriedView({ attempts }: { attempts: Attempt[] }): React.JSX.Element | null {
  const trans = useTrans();
  return attempts.length ? (
    <Fold title={trans.__('What was tried (%1)', attempts.length)}>
      <ol className="jp-CudaTriage-checks">
        {attempts.map((attempt, index) => (
          <li key={index}>
            <b>{nameOf(attempt, trans)}.</b>{' '}
            {attempt.replay ? verdictText(attempt, attempt.replay, trans) : trans.__('No replay.')}
          </li>
        ))}
      </ol>
    </Fold>
  ) : null;
}

/** Says how to get the sanitizer where it would have been the next step. */
export function MissedStep({ incident }: { incident: Incident }): React.JSX.Element | null {
  const { kernel } = useDocument();
  if (!kernel) {
    return null;
  }
  const { investigation, status } = kernel;
  const installed = { ...status, launch: { ...status.launch, missing: [] } };
  const wanted = proposedSteps({ investigation, status: installed }, incident);
  return wanted.some(({ modes = [] }) => lacksTool(status.launch, modes)) ? (
    <MissingSanitizer />
  ) : null;
}

/** The ways that are not proposed now, for those who know what they want. */
export function OtherWays({
  besides,
  searchable
}: {
  besides: Step[];
  searchable: boolean;
}): React.JSX.Element {
  const trans = useTrans();
  const ways = searchable ? [findCause, ...REPLAYS] : REPLAYS;
  return (
    <Fold title={trans.__('Other ways to look')}>
      {ways
        .filter(step => !besides.includes(step))
        .map(step => (
          <StepButton key={step.label} step={step} />
        ))}
    </Fold>
  );
}
