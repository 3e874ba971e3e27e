import React from 'react';
import { answerOf, searchOf } from '../../model/cause/answer.js';
import { isSearchable } from '../../model/cause/offer.js';
import { outcomeOf } from '../../model/cause/outcome.js';
import { guardPhrases, guardResultOf } from '../../model/guardText.js';
import { liveIncident, type Incident } from '../../model/investigation.js';
import { liveChecks } from '../../model/liveChecks.js';
import { explanationOf } from '../../model/translatedPhrases.js';
import { attemptsOn } from '../../model/tried.js';
import { isShownByCpu } from '../../model/verdict.js';
import { findCause } from '../../steps/findCause.js';
import { rerunScript } from '../../steps/rerunScript.js';
import { findLine } from '../../steps/replays.js';
import { mustRestartForFix, situationOf } from '../../steps/situation.js';
import type { Step } from '../../steps/step.js';
import { dismiss } from '../../service/inspect.js';
import { AnswerBody } from '../cause/answerView.js';
import { SearchProgress } from '../cause/searchProgress.js';
import { SearchDetails, SearchOutcome } from '../cause/searchView.js';
import { LinkButton } from '../common/button.js';
import { FindingBody } from '../common/findingView.js';
import { Fold } from '../common/fold.js';
import { FreedNotice } from '../common/freedNotice.js';
import { HoldersView } from '../common/holdersView.js';
import { lazyView } from '../common/lazyView.js';
import { MemoryBar } from '../common/memoryBar.js';
import { PlaceLink } from '../common/placeLink.js';
import { KernelProse, Prose } from '../common/prose.js';
import { useDocument, useHost, useTrans } from '../common/scope.js';
import { Shortage } from '../common/shortage.js';
import { StepButton } from '../common/stepButton.js';
import { FilesView } from './filesView.js';
import { IncidentFacts } from './incidentFacts.js';
import { MissedStep, OtherWays, TriedView } from './ladderView.js';
import { LogView } from './logView.js';
import { TensorsView } from './tensorsView.js';

const ScriptWarning = lazyView(async () => (await import('./scriptWarning.js')).ScriptWarning);

interface Props {
  incident: Incident;
  steps: Step[];
  /** Whether its first step is the panel's main button. */
  hasMain: boolean;
}

export function IncidentView({
  incident,
  steps,
  hasMain,
  children
}: React.PropsWithChildren<Props>): React.JSX.Element {
  const trans = useTrans();
  const [host, document] = [useHost(), useDocument()];
  const { kernel } = document;
  const [{ memory, action, subprocess }] = incident.findings;
  const guard = guardResultOf(incident);
  const attempts = kernel ? attemptsOn(kernel.investigation, incident) : [];
  const replayed = attempts.findLast(({ replay }) => replay);
  const report = replayed?.replay?.files;
  // Handles end with their process.
  const files =
    replayed?.process === kernel?.investigation.process
      ? report
      : report && { ...report, toReopen: undefined };
  const live = kernel && liveIncident(kernel.investigation) === incident;
  const [answer, search] = [answerOf(incident), searchOf(incident)];
  const cleared = search && outcomeOf(search) === 'clean';
  const searching = kernel?.status.searching?.incident === incident.id;
  const headline = <Prose text={incident.findings[0].headline} />;
  const symptom = (
    <>
      {action === 'fix-value' && (
        <p>
          <Prose
            text={explanationOf(
              { ...incident.findings[0], ...(guard && { phrases: guardPhrases(guard) }) },
              trans
            )}
          />
        </p>
      )}
      <Shortage figures={memory} />
      <IncidentFacts incident={incident} unsearched={steps.includes(findCause)} />
    </>
  );
  return (
    <section>
      {/* A new incident is announced elsewhere. This announces the answer that replaces its headline. */}
      <h3 key={`headline of ${incident.id}`} aria-live="polite">
        {answer ? <KernelProse text={answer.headline} /> : headline}
      </h3>
      {answer ? <AnswerBody answer={answer} /> : symptom}
      <SearchOutcome search={searching ? null : search} />
      {cleared && !searching && steps[0] === findLine && (
        <p>{trans.__('The fault may arise only while the code runs, which a replay can show.')}</p>
      )}
      {kernel && mustRestartForFix(situationOf(kernel, incident)) && (
        <p>{trans.__('Make the fix in your cells, then restart.')}</p>
      )}
      {searching && <SearchProgress kernel={kernel} />}
      {steps.includes(rerunScript) && <ScriptWarning incident={incident} />}
      {steps.map(
        (step, index) =>
          !(searching && step === findCause) && (
            <StepButton key={step.label} step={step} main={hasMain && index === 0 && !searching} />
          )
      )}
      <p>
        <LinkButton
          onClick={() => (dismiss(document), host.showPanel({ focus: true, unasked: true }))}
        >
          {trans.__('Dismiss')}
        </LinkButton>
      </p>
      {kernel && <FreedNotice {...kernel.status} />}
      {search && !searching && <SearchDetails search={search} />}
      {answer && (
        <>
          <h4>{headline}</h4>
          {symptom}
        </>
      )}
      {files && <FilesView report={files} />}
      {children}
      {memory && <MemoryBar figures={memory} />}
      {live && action === 'reduce-memory' && (
        <HoldersView key={incident.execution.id} kernel={kernel} />
      )}
      <MissedStep incident={incident} />
      <LogView attempts={attempts} died={Boolean(incident.death)} />
      <TensorsView incident={incident} />
      <FindingBody
        findings={incident.findings}
        explained={action === 'fix-value'}
        answered={answer?.confirmed || isShownByCpu(attempts)}
        checks={liveChecks(incident, trans)}
      />
      {incident.echoCount > 0 && (
        <Fold title={trans.__('Later errors that it caused (%1)', incident.echoCount)}>
          {incident.echoes.map(({ execution, place }) => (
            <p key={execution}>
              <PlaceLink place={place} />
            </p>
          ))}
        </Fold>
      )}
      {incident.traceback && (
        <Fold title={trans.__('Traceback')}>
          <pre className="jp-CudaTriage-quote">{incident.traceback}</pre>
        </Fold>
      )}
      <TriedView attempts={attempts} />
      {kernel && !subprocess && (action === 'locate' || incident.death) && (
        <OtherWays besides={steps} searchable={!searching && isSearchable(kernel, incident)} />
      )}
    </section>
  );
}
