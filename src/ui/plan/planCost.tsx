import type { TranslationBundle } from '@jupyterlab/translation';
import React from 'react';
import { totalDuration } from '../../model/plan/plan.js';
import { formatDuration } from '../common/duration.js';
import { useTrans } from '../common/scope.js';
import type { Planning } from './usePlan.js';

const SHORTEST_SHOWN_MS = 100;

function fateOfVariables({ plan, keeps, timeSaved }: Planning, trans: TranslationBundle): string {
  if (!keeps) {
    return trans.__('Variables and unsaved weights are lost.');
  }
  if (plan.order !== 'needed') {
    return trans.__('Variables that it does not make again come back after it.');
  }
  return timeSaved < SHORTEST_SHOWN_MS
    ? trans.__('It starts from your variables.')
    : trans.__('It starts from your variables, which saves %1.', formatDuration(timeSaved, trans));
}

/** The caption of the button that starts a replay. */
export function PlanCost({ planning }: { planning: Planning }): React.JSX.Element {
  const trans = useTrans();
  const { cells } = planning.plan;
  const chosen = cells.filter(cell => cell.run);
  const undecided = cells.filter(cell => cell.run === null).length;
  if (planning.waiting) {
    return <>{trans.__('Asking the kernel what it can keep. If it is hung, untick the box.')}</>;
  }
  if (undecided) {
    return (
      <>
        {trans._n(
          'Choose Run or Skip for %1 step first.',
          'Choose Run or Skip for %1 steps first.',
          undecided
        )}
      </>
    );
  }
  return (
    <>
      {fateOfVariables(planning, trans)}{' '}
      {planning.keeps && !planning.keepsGpu && `${trans.__('What is on the GPU is lost.')} `}
      {chosen.some(cell => cell.duration === null)
        ? trans._n(
            '%1 step, whose time is not known.',
            '%1 steps, whose time is not known.',
            chosen.length
          )
        : trans._n(
            '%1 step, which took %2.',
            '%1 steps, which took %2.',
            chosen.length,
            formatDuration(totalDuration(chosen), trans)
          )}
    </>
  );
}
