import React from 'react';
import { isCheckOnOffer } from '../../model/cause/offer.js';
import { lastCount } from '../../model/history.js';
import type { KernelService } from '../../service/kernelService.js';
import { findCause } from '../../steps/findCause.js';
import { KernelProse } from '../common/prose.js';
import { useDocument, useTrans } from '../common/scope.js';
import { StepButton } from '../common/stepButton.js';
import { AnswerBody } from './answerView.js';
import { SearchProgress } from './searchProgress.js';
import { SearchDetails, SearchOutcome } from './searchView.js';

/** The search for a cause in a kernel that has not failed on its data yet. */
export function DataCheckView({ kernel }: { kernel: KernelService }): React.JSX.Element | null {
  const trans = useTrans();
  const { incident } = useDocument();
  if (!isCheckOnOffer(kernel, incident)) {
    return null;
  }
  const { searching } = kernel.status;
  const check = searching ? null : kernel.status.check;
  const culprit = check?.search.culprits[0];
  return (
    <section className="jp-CudaTriage-part">
      <h4>{trans.__('Before a long run')}</h4>
      {!check && (
        <p>
          {trans.__(
            'Check your data against the model, to find a bad label or id before it breaks CUDA. Run the cells that make them first.'
          )}
        </p>
      )}
      {check && check.count !== lastCount(kernel.investigation) && (
        <p className="jp-CudaTriage-notice">
          {trans.__('Cells have run since this check, so it may be out of date.')}
        </p>
      )}
      <div aria-live="polite">
        {culprit && (
          <p className="jp-CudaTriage-notice jp-mod-bad">
            <b>
              <KernelProse text={culprit.headline} />
            </b>
          </p>
        )}
      </div>
      {culprit && <AnswerBody answer={culprit} />}
      <SearchOutcome search={check?.search ?? null} />
      {check && <SearchDetails search={check.search} />}
      {searching ? <SearchProgress kernel={kernel} /> : <StepButton step={findCause} />}
    </section>
  );
}
