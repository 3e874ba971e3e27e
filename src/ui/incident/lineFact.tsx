import React from 'react';
import { blockingAt } from '../../model/blocking.js';
import { isInBackward } from '../../model/clues.js';
import { isNotFinite } from '../../model/firstNan.js';
import type { Incident } from '../../model/investigation.js';
import { wasScriptBlocking } from '../../model/scriptRun.js';
import { incidentFrames } from '../../model/snapshot.js';
import { usualAbort } from '../../model/toolRuns.js';
import { attemptsOn } from '../../model/tried.js';
import { hasLine } from '../../model/verdict.js';
import { Fact } from '../common/fact.js';
import { PlaceLink } from '../common/placeLink.js';
import { useDocument, useTrans } from '../common/scope.js';
import { InnerFrames } from './innerFrames.js';

/** Where the failure was reported, and whether that line can be trusted. */
export function LineFact({ incident }: { incident: Incident }): React.JSX.Element {
  const trans = useTrans();
  const [{ asynchronous, subprocess, action }] = incident.findings;
  const { kernel } = useDocument();
  const blocking = kernel
    ? blockingAt(incident, kernel.investigation, kernel.status.blocking)
    : incident.blocking;
  const link = (
    <>
      <PlaceLink place={incident.place} />
      <InnerFrames deepest={incidentFrames(incident).at(-1)} />
    </>
  );
  const attempt = kernel ? attemptsOn(kernel.investigation, incident).at(-1) : undefined;
  const blocked = subprocess ? wasScriptBlocking(attempt, incident) : blocking === 'on';
  const late = asynchronous && !blocked;
  const distrust = trans.__('This line cannot be trusted: the fault may be earlier.');
  const inScript = subprocess && hasLine(incident) && !late;
  if (incident.place.line === null && !inScript) {
    return (
      <Fact tone="unsure">
        {incident.death ? trans.__('It was running') : trans.__('Reported in')} {link}
        {late && hasLine(incident) && distrust}
      </Fact>
    );
  }
  if (attempt && usualAbort(attempt, incident) === 'happened' && !incident.traceback) {
    return (
      <Fact tone="unsure">
        {trans.__('Reported at')} {link}
        {trans.__('A tensor was freed here: at the fault, or soon after it.')}
      </Fact>
    );
  }
  const trust = asynchronous
    ? isInBackward(incident)
      ? trans.__('The fault is in backward(), so it belongs to some line of the forward pass.')
      : trans.__('Blocking mode was on, so this line can be trusted.')
    : action === 'repair-setup'
      ? trans.__('The set-up is a more likely cause than this line.')
      : trans.__('This is the line that failed.');
  const lead =
    incident.place.line === null
      ? trans.__('The fault is in a script of')
      : action !== 'fix-value'
        ? trans.__('Reported at')
        : isNotFinite(incident)
          ? trans.__('A guard stopped it at')
          : trans.__('The fault is at');
  return (
    <Fact tone={late ? 'unsure' : 'good'}>
      {lead} {link}
      {late ? distrust : action !== 'fix-value' && trust}
    </Fact>
  );
}
