import React from 'react';
import type { ProbeName, Status } from '../../model/state.js';
import { translatedPhrase } from '../../model/translatedPhrases.js';
import { useTrans } from '../common/scope.js';

/** What the panel could not find out, and why. */
export function FailedProbes({ failedProbes }: Pick<Status, 'failedProbes'>): React.JSX.Element {
  const trans = useTrans();
  const effects: Record<ProbeName, string> = {
    launch: trans.__('How the kernel was launched could not be read:'),
    environment: trans.__('The kernel’s variables could not be read:'),
    assign: trans.__('The variables of debug mode could not be set:'),
    snapshot: trans.__('The tensors at the failure could not be read:'),
    death: trans.__('The kernel’s death could not be looked into:'),
    history: trans.__('What the kernel ran earlier could not be read:'),
    guards: trans.__('Guards could not be turned on:'),
    disarm: trans.__('Guards could not be turned off:'),
    log: trans.__('The kernel log could not be read:')
  };
  return (
    <>
      {Object.entries(failedProbes).map(([name, problem]) => (
        <p key={name} className="jp-CudaTriage-notice">
          {effects[name as ProbeName]} {translatedPhrase(problem, trans)}
        </p>
      ))}
    </>
  );
}
