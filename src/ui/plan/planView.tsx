import React, { useEffect, useId, useMemo, useState } from 'react';
import { usesSeveralGpus } from '../../model/gpuUse.js';
import type { Incident } from '../../model/investigation.js';
import { launchFor } from '../../model/modes.js';
import { missingNames } from '../../model/plan/missingNames.js';
import { hasGaps, leftOutOf, totalDuration, type Order } from '../../model/plan/plan.js';
import { translated } from '../../model/translated.js';
import type { KernelService } from '../../service/kernelService.js';
import { probeLaunch } from '../../service/probes.js';
import { lacksTool } from '../../steps/rung.js';
import { attempt, blocks, multiGpuWarning, onOneGpu } from '../../steps/restarting.js';
import { casualties, withVariables } from '../../steps/restartQuestion.js';
import type { ReplayStep } from '../../steps/step.js';
import { KeepCheckbox, useKeeps } from '../carry/keepVariables.js';
import { Names } from '../carry/lostList.js';
import { Button, LinkButton } from '../common/button.js';
import { formatDuration } from '../common/duration.js';
import { useDocument, useHost } from '../common/scope.js';
import { useSignal } from '../common/useSignal.js';
import { KeptFilesView, useKeeping } from './keptFilesView.js';
import { PlanCost } from './planCost.js';
import { PlannedCellView } from './plannedCellView.js';
import { MissingSanitizer, toolWarnings } from './toolNotices.js';
import { usePlan } from './usePlan.js';

const LONG_MS = 600_000;

interface Props {
  kernel: KernelService;
  incident: Incident;
  step: ReplayStep;
}

/** What a replay would run. Nothing runs until the user has seen it. */
function Plan({ kernel, incident, step }: Props): React.JSX.Element {
  const [host, document, captionId] = [useHost(), useDocument(), useId()];
  const { trans } = host;
  const { label, detail, modes } = step;
  const planning = usePlan(kernel, incident, modes);
  const { plan, setPlan, orders, waiting, remade, givenBack } = planning;
  const wantsToKeep = useKeeps();
  const [gpu, setGpu] = useState('');
  const [costs, setCosts] = useState<string[]>([]);
  const busy = document.sessionContext.session?.kernel?.status !== 'idle';
  useEffect(() => void casualties(host, document).then(setCosts), [host, document, busy]);
  // A row says so when its cell is edited.
  useSignal(document.notebook?.modelContentChanged);
  const keeping = useKeeping(kernel, incident, plan.cells);
  const [unprotected, setUnprotected] = useState(false);
  const missing = useMemo(() => missingNames(plan.cells), [plan]);
  const chosen = plan.cells.filter(cell => cell.run);
  const undecided = plan.cells.some(cell => cell.run === null);
  const duration = totalDuration(chosen);
  const multiGpu =
    useMemo(() => usesSeveralGpus(planning.whole), [planning.whole]) && blocks(modes);
  const runsACell =
    kernel.investigation.history.at(-1)?.outcome === 'running' || !kernel.status.counted;
  // The user has just seen what will run and what is lost, so no dialog asks again.
  const start = async () => {
    const request = {
      modes,
      restart: true,
      cells: chosen,
      needs: plan.needs,
      remade,
      givenBack,
      leftOut: leftOutOf(plan),
      // A kernel that is busy with a cell would not answer.
      estimate: keeping.estimate || !runsACell ? keeping.pending : undefined,
      unprotected: unprotected && keeping.impossible,
      variables: gpu ? onOneGpu(gpu) : undefined
    };
    void attempt(
      host,
      document,
      planning.keeps ? await withVariables(host, document, request) : request
    );
    host.showPanel({ focus: true });
  };
  const warnings = [
    ...costs,
    wantsToKeep && !planning.keeps && trans.__('Nothing is kept while it is busy.'),
    planning.afterShort &&
      plan.order !== 'needed' &&
      trans.__('The short plan gave no verdict, so this one runs everything.'),
    ...toolWarnings(launchFor(modes).tools, kernel.status.launch.windows, planning.keeps, trans),
    duration > LONG_MS &&
      trans.__(
        'This took %1 last time, and will be slower now. Consider unticking the long steps.',
        formatDuration(duration, trans)
      ),
    hasGaps(kernel.investigation, incident) &&
      trans.__('This tab did not see everything that the kernel ran.'),
    plan.cells.at(-1)?.run === false &&
      trans.__('The cell that failed is skipped, so the error may not come back.')
  ];
  const orderNames: Record<Order, string> = {
    needed: trans.__('Only what the failing cell needs'),
    'as-run': trans.__('As the kernel ran it'),
    'top-to-bottom': trans.__('Top to bottom')
  };
  return (
    <section>
      <h3>{translated(label, trans)}</h3>
      <p>{translated(detail, trans)}</p>
      {warnings.filter(Boolean).map(warning => (
        <p key={String(warning)} className="jp-CudaTriage-notice">
          {warning}
        </p>
      ))}
      {multiGpu && (
        <label className="jp-CudaTriage-notice jp-CudaTriage-field">
          {multiGpuWarning(trans)}
          <select value={gpu} onChange={event => setGpu(event.target.value)}>
            <option value="">{trans.__('Use all visible GPUs')}</option>
            {kernel.status.environment?.gpus.map(name => (
              <option key={name} value={name}>
                {trans.__('Use GPU %1 only', name)}
              </option>
            ))}
          </select>
        </label>
      )}
      <div className="jp-CudaTriage-step">
        <Button
          // It can take the focus only once it is enabled.
          key={String(waiting)}
          main
          autoFocus
          disabled={undecided || waiting || !chosen.length || (keeping.impossible && !unprotected)}
          aria-describedby={captionId}
          onClick={() => void start()}
        >
          {trans.__('Restart and replay')}
        </Button>
        <span id={captionId} className="jp-CudaTriage-caption">
          <PlanCost planning={planning} />
        </span>
        <KeepCheckbox bytes={planning.survey?.bytes} />
        <LinkButton onClick={() => host.showPanel({ focus: true })}>
          {trans.__('Cancel')}
        </LinkButton>
      </div>
      {remade.length > 0 && !waiting && (
        <p className="jp-CudaTriage-caption">
          {trans.__('It makes these again, in place of their present values:')}{' '}
          <Names names={remade} />.
        </p>
      )}
      <KeptFilesView {...{ keeping, unprotected, setUnprotected }} />
      <label className="jp-CudaTriage-field">
        {trans.__('Order')}
        <select
          value={plan.order}
          disabled={waiting}
          onChange={event => planning.setOrder(event.target.value as Order)}
        >
          {orders.map(order => (
            <option key={order} value={order}>
              {orderNames[order]}
            </option>
          ))}
        </select>
      </label>
      <ol className="jp-CudaTriage-plan">
        {(waiting ? [] : plan.cells).map((cell, index) => (
          <PlannedCellView
            key={index}
            cell={cell}
            missing={missing[index]!}
            choose={run => setPlan({ ...plan, cells: plan.cells.with(index, { ...cell, run }) })}
            change={changed => setPlan({ ...plan, cells: plan.cells.with(index, changed) })}
          />
        ))}
      </ol>
      <p className="jp-CudaTriage-caption">
        {trans.__(
          'Uploads and database writes cannot be taken back, and are found only in the notebook’s own text.'
        )}
      </p>
    </section>
  );
}

/** The plan, unless the server lacks a program that the replay needs. */
export function PlanView(props: Props): React.JSX.Element {
  const { kernel, step } = props;
  const host = useHost();
  const lacking = lacksTool(kernel.status.launch, step.modes);
  // It may have been installed since the server was last asked.
  useEffect(() => void (lacking && probeLaunch(kernel)), [kernel, lacking]);
  return lacking ? (
    <section>
      <h3>{translated(step.label, host.trans)}</h3>
      <MissingSanitizer />
      <div className="jp-CudaTriage-step">
        <Button main autoFocus onClick={() => void probeLaunch(kernel)}>
          {host.trans.__('Look again')}
        </Button>
        <LinkButton onClick={() => host.showPanel({ focus: true })}>
          {host.trans.__('Cancel')}
        </LinkButton>
      </div>
    </section>
  ) : (
    <Plan {...props} />
  );
}
