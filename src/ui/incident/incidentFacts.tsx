import React from 'react';
import { stateOf } from '../../model/blocking.js';
import { brokeKernel } from '../../model/brokeKernel.js';
import { ranCleanSince } from '../../model/history.js';
import { isArmed } from '../../model/inForce.js';
import { liveIncident, type Incident } from '../../model/investigation.js';
import { restoredNow } from '../../model/lineage.js';
import { attemptsOn } from '../../model/tried.js';
import { Fact } from '../common/fact.js';
import { Origin } from '../common/findingView.js';
import { useDocument, useTrans } from '../common/scope.js';
import { signalName } from '../common/signalName.js';
import { LineFact } from './lineFact.js';
import { VerdictFacts } from './verdictView.js';

function DeathFact({ exit }: { exit: number | null }): React.JSX.Element {
  const trans = useTrans();
  const text =
    exit === null
      ? trans.__('The kernel died, and its variables are lost.')
      : exit < 0
        ? trans.__('The kernel died of signal %1, and its variables are lost.', signalName(exit))
        : trans.__('The kernel exited with code %1, and its variables are lost.', exit);
  return <Fact tone="bad">{text}</Fact>;
}

interface Props {
  incident: Incident;
  /** The kernel's data has yet to be searched, which cannot be done after a restart. */
  unsearched: boolean;
}

function KernelFact({ incident, unsearched }: Props): React.JSX.Element {
  const trans = useTrans();
  const { kernel, saved } = useDocument();
  const [{ sticky, asynchronous, subprocess, action }] = incident.findings;
  if (incident === saved || !kernel) {
    return (
      <Fact tone="unsure">
        {incident.execution.process
          ? trans.__('That kernel has shut down since.')
          : trans.__('From an earlier run: this error was saved in the notebook.')}
      </Fact>
    );
  }
  if (ranCleanSince(kernel.investigation, incident)) {
    return (
      <Fact tone="good">
        {trans.__('The cell has since run without this error.')}{' '}
        {isArmed(kernel, 'cpu_run') &&
          trans.__('That was on the CPU. Restart to use the GPU again.')}
      </Fact>
    );
  }
  if (incident.death) {
    return <DeathFact exit={incident.death.exit} />;
  }
  if (!liveIncident(kernel.investigation)) {
    const ready = action === 'locate' && stateOf(kernel.status.blocking) === 'on';
    return (
      <Fact tone="good">
        {trans.__('The kernel has restarted since.')}{' '}
        {ready &&
          (restoredNow(kernel.investigation)
            ? trans.__('When the cell runs again, the error will stop at its real line.')
            : trans.__('Run the cells again, and the error will stop at its real line.'))}
      </Fact>
    );
  }
  const lookFirst = unsearched && trans.__('Look first: the search needs this process.');
  if (sticky) {
    const text = brokeKernel(incident)
      ? trans.__('CUDA is unusable until the kernel restarts.')
      : trans.__('If this came from the kernel, CUDA is unusable until it restarts.');
    return (
      <Fact tone="bad">
        {text} {lookFirst}
      </Fact>
    );
  }
  return asynchronous && !subprocess ? (
    <Fact tone="unsure">
      {trans.__('The kernel may still be usable.')}{' '}
      {lookFirst || trans.__('If more CUDA errors follow, restart it.')}
    </Fact>
  ) : (
    <Fact tone="good">
      {trans.__('The kernel is still usable.')}{' '}
      {action === 'fix-value' && trans.__('A guard stopped the value before it reached the GPU.')}
    </Fact>
  );
}

/** The two facts that change what the user does: is the kernel usable, and is the line right? */
export function IncidentFacts({ incident, unsearched }: Props): React.JSX.Element {
  const trans = useTrans();
  const { kernel } = useDocument();
  const attempt = kernel && attemptsOn(kernel.investigation, incident).at(-1);
  const replay = attempt?.replay;
  return (
    <ul className="jp-CudaTriage-facts">
      {attempt && replay ? (
        <VerdictFacts attempt={attempt} replay={replay} incident={incident} />
      ) : (
        <KernelFact incident={incident} unsearched={unsearched} />
      )}
      {!replay?.error && <LineFact incident={incident} />}
      <Origin finding={{ ...incident.findings[0], frames: [] }} />
      {incident.execution.unsure && (
        <Fact tone="unsure">
          {trans.__(
            'This cell ran more than once with no page watching. The error may be from an earlier run.'
          )}
        </Fact>
      )}
      {incident.execution.hasTwins && incident.execution.cellId && (
        <Fact tone="unsure">
          {trans.__(
            'Several cells have the same code as the one that failed. Which of them it was is a guess from their order.'
          )}
        </Fact>
      )}
      {replay?.after && <KernelFact incident={incident} unsearched={unsearched} />}
    </ul>
  );
}
