// What the last restart kept, what it did not, and the way to make that again.
import React, { useEffect, useMemo } from 'react';
import { lastCount, ranIn } from '../../model/history.js';
import { unfinishedReplay, type Carry } from '../../model/investigation.js';
import { setUpCalls } from '../../model/needs/setUpCalls.js';
import { editedSince, rebuildPlan, stillLost } from '../../model/plan/rebuildPlan.js';
import type { Restored } from '../../protocol/carry.js';
import type { KernelService } from '../../service/kernelService.js';
import { carriesGpu } from '../../steps/carrying.js';
import { Fact } from '../common/fact.js';
import { Fold } from '../common/fold.js';
import { PlaceLink } from '../common/placeLink.js';
import { useTrans } from '../common/scope.js';
import { FilesView } from '../incident/filesView.js';
import { Gaps, LossDetails, LostList, Names } from './lostList.js';
import { RebuildOffer } from './rebuildOffer.js';
import { useSettledCells } from './useSettledCells.js';
import { useSurvey } from './useSurvey.js';

interface Props {
  kernel: KernelService;
  carry: Carry;
  restored: Restored;
  /** It is the latest news, and stands at the top of the panel. Otherwise it is folded. */
  leads: boolean;
  /** Hears whether it has the panel's main button. */
  onOffer: (offered: boolean) => void;
}

export function CarriedView({ kernel, carry, restored, leads, onOffer }: Props): React.JSX.Element {
  const trans = useTrans();
  const { investigation, status } = kernel;
  const survey = useSurvey(restored.lost.length > 0, carriesGpu(kernel), true);
  const lost = survey ? stillLost(restored, survey) : restored.lost;
  const open = useSettledCells();
  const mayRebuild = survey && carriesGpu(kernel) && !unfinishedReplay(investigation);
  const rebuild = useMemo(
    () =>
      mayRebuild
        ? rebuildPlan(
            investigation,
            lost.map(({ name }) => name),
            survey,
            open
          )
        : null,
    // eslint-disable-next-line react-hooks/exhaustive-deps -- the rest follows from these
    [mayRebuild, survey, open, lastCount(investigation)]
  );
  const offered = Boolean(rebuild?.cells.length);
  useEffect(() => (onOffer(offered && leads), () => onOffer(false)), [onOffer, offered, leads]);
  const before = useMemo(() => setUpCalls(carry.past.map(({ source }) => source)), [carry.past]);
  const since = JSON.stringify(ranIn(investigation, carry.into).map(({ source }) => source));
  const repeated = useMemo(() => setUpCalls(JSON.parse(since) as string[]), [since]);
  const setUp = before.filter(name => !repeated.includes(name));
  const rebuilt = restored.lost.filter(variable => variable.hasWeights && !lost.includes(variable));
  const unmade = lost
    .filter(({ name, hasWeights }) => hasWeights && rebuild && !rebuild.makes.includes(name))
    .map(({ name }) => name);
  const edited = editedSince(investigation, restored, open);
  const { replay } = investigation.attempts.findLast(({ process }) => process === carry.into) ?? {};
  const remade = (replay?.verdict !== 'stopped' || replay.cutBy ? replay?.remade : []) ?? [];
  const title = remade.length
    ? trans.__('Your variables after the replay')
    : lost.length
      ? trans.__('Your variables are back, all but %1', lost.length)
      : trans.__('Your variables are back');
  const body = (
    <>
      <ul className="jp-CudaTriage-facts">
        <LostList lost={lost} />
        <Gaps restored={restored} />
        {carry.fromCpuRun && (
          <Fact tone="bad">
            {trans.__(
              'What the CPU run made is still on the CPU, and a device variable may say “cpu”. Run the cells that set the device and make the model again.'
            )}
          </Fact>
        )}
        {remade.length > 0 && (
          <Fact tone="unsure">
            {trans.__('The steps that it ran made these again, in place of the kept values:')}{' '}
            <Names names={remade} />
          </Fact>
        )}
        {edited.map(cell => (
          <Fact key={cell.cellId} tone="unsure">
            {trans.__('Your edit is not in the kept variables until you run')}{' '}
            <PlaceLink place={{ ...cell, line: null }} brief />.
          </Fact>
        ))}
        {rebuilt.length > 0 && status.rebuiltFiles && (
          <Fact tone="unsure">
            {trans.__('Rebuilt with no training:')}{' '}
            <Names names={rebuilt.map(({ name }) => name)} />
          </Fact>
        )}
      </ul>
      {offered && (
        <RebuildOffer
          key={rebuild!.cells.map(({ source }) => source).join()}
          rebuild={rebuild!}
          hasWeights={lost.some(
            ({ name, hasWeights }) => hasWeights && rebuild!.makes.includes(name)
          )}
          main={leads}
        />
      )}
      {unmade.length > 0 && (
        <p className="jp-CudaTriage-caption">
          {trans.__('No safe way was found to rebuild these, so run their cells yourself:')}{' '}
          <Names names={unmade} />.
        </p>
      )}
      <LossDetails lost={lost} />
      {status.rebuiltFiles && <FilesView report={status.rebuiltFiles} />}
      {setUp.length > 0 && (
        <p className="jp-CudaTriage-caption">
          {trans.__('Set-up calls were not repeated:')} <Names names={setUp} />.
        </p>
      )}
    </>
  );
  return leads ? (
    <section className="jp-CudaTriage-carried">
      <h3 aria-live="polite">{title}</h3>
      {body}
    </section>
  ) : (
    <Fold title={title}>{body}</Fold>
  );
}
