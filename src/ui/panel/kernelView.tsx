import React from 'react';
import { liveIncident, NOTHING_YET } from '../../model/investigation.js';
import { proposedSteps } from '../../steps/catalogue.js';
import { restartBlocking } from '../../steps/restarts.js';
import { DataCheckView } from '../cause/dataCheckView.js';
import { lazyView } from '../common/lazyView.js';
import { useDocument, useTrans } from '../common/scope.js';
import { DebugModeView } from '../debugMode/debugModeView.js';
import { IncidentView } from '../incident/incidentView.js';
import { ProgressView } from '../progress/progressView.js';
import { QuietView, UnwatchedView } from './quietView.js';
import { useLookAround } from './useLookAround.js';

const OwnSettingsView = lazyView(
  async () => (await import('../debugMode/ownSettingsView.js')).OwnSettingsView
);

/** The panel's body for one notebook or console. */
export function KernelView(): React.JSX.Element {
  const trans = useTrans();
  const { kernel, incident } = useDocument();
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
  const extras = (
    <>
      <OwnSettingsView investigation={investigation} />
      {kernel && <DataCheckView kernel={kernel} />}
    </>
  );
  return (
    <>
      {unwatched ? (
        <UnwatchedView />
      ) : incident ? (
        <IncidentView incident={incident} steps={steps}>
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
              : incident || unwatched || !kernel.status.counted || investigation.closure
                ? 'quietly'
                : 'main'
          }
        />
      ) : (
        <p className="jp-CudaTriage-part">{trans.__('Start a kernel to use debug mode.')}</p>
      )}
    </>
  );
}
