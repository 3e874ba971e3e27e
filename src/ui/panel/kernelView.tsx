import React, { useState } from 'react';
import { carryInto } from '../../model/carries.js';
import { wasBadValueFixed } from '../../model/guardOffer.js';
import { liveIncident, NOTHING_YET } from '../../model/investigation.js';
import { restoredNow } from '../../model/lineage.js';
import { proposedSteps } from '../../steps/catalogue.js';
import { restartBlocking } from '../../steps/restarts.js';
import { DataCheckView } from '../cause/dataCheckView.js';
import { lazyView } from '../common/lazyView.js';
import { useDocument, useTrans } from '../common/scope.js';
import { DebugModeView } from '../debugMode/debugModeView.js';
import { GuardsView } from '../debugMode/guardsView.js';
import { IncidentView } from '../incident/incidentView.js';
import { ProgressView } from '../progress/progressView.js';
import { QuietView, UnwatchedView } from './quietView.js';
import { useLookAround } from './useLookAround.js';

const OwnSettingsView = lazyView(
  async () => (await import('../debugMode/ownSettingsView.js')).OwnSettingsView
);

const CarriedView = lazyView(async () => (await import('../carry/carriedView.js')).CarriedView);

/** The panel's body for one notebook or console. */
export function KernelView(): React.JSX.Element {
  const trans = useTrans();
  const { kernel, incident } = useDocument();
  const [offersRebuild, setOffersRebuild] = useState(false);
  useLookAround();
  if (kernel?.status.progress) {
    return <ProgressView kernel={kernel} />;
  }
  const investigation = kernel?.investigation ?? NOTHING_YET;
  const steps = kernel && incident ? proposedSteps(kernel, incident) : [];
  // An incident that this page has seen since is newer than anything that it missed.
  const unwatched =
    (investigation.missed || investigation.replayElsewhere) &&
    !liveIncident(investigation) &&
    !kernel?.status.failedProbes.history;
  const { process, attempts, closure } = investigation;
  const [carry, restored] = [carryInto(investigation, process), restoredNow(investigation)];
  // A failure, a verdict or a fix in this process is later news than the restart.
  const leads =
    !liveIncident(investigation) &&
    closure?.process !== process &&
    !attempts.some(attempt => attempt.process === process && attempt.replay);
  const carried =
    carry?.outcome === 'missing' ? (
      <p className="jp-CudaTriage-notice jp-mod-bad">
        {trans.__('Your variables are lost: the new process did not find the file that held them.')}
      </p>
    ) : (
      carry &&
      restored && (
        <CarriedView
          {...{ kernel: kernel!, carry, leads }}
          restored={restored}
          onOffer={setOffersRebuild}
        />
      )
    );
  const guardsAreDue = !unwatched && wasBadValueFixed(investigation);
  // Guards keep their place once they are on, so that the answer appears where the button was.
  const guards = kernel && (
    <GuardsView
      kernel={kernel}
      proposed={guardsAreDue}
      main={guardsAreDue && !incident && !offersRebuild}
    />
  );
  const extras = (
    <>
      {guardsAreDue && guards}
      {!leads && carried}
      <OwnSettingsView investigation={investigation} />
      {kernel && <DataCheckView kernel={kernel} />}
    </>
  );
  return (
    <>
      {leads && carried}
      {unwatched ? (
        <UnwatchedView />
      ) : incident ? (
        <IncidentView incident={incident} steps={steps} hasMain={!offersRebuild}>
          {extras}
        </IncidentView>
      ) : (
        <QuietView>{extras}</QuietView>
      )}
      {kernel ? (
        <DebugModeView
          kernel={kernel}
          offer={
            steps.includes(restartBlocking)
              ? 'no'
              : incident || unwatched || !kernel.status.counted || closure || offersRebuild
                ? 'quietly'
                : 'main'
          }
        />
      ) : (
        <p className="jp-CudaTriage-part">{trans.__('Start a kernel to use debug mode.')}</p>
      )}
      {!guardsAreDue && guards}
    </>
  );
}
