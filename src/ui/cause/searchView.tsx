// All of a search's result but its first culprit: what was checked, and what was not.
import React from 'react';
import { coverageText, figure, rowsText } from '../../model/cause/figures.js';
import { outcomeOf, outcomeText } from '../../model/cause/outcome.js';
import type { Coverage, Search } from '../../protocol/cause.js';
import { Fold } from '../common/fold.js';
import { KernelProse, MarkedText } from '../common/prose.js';
import { useTrans } from '../common/scope.js';
import { AnswerBody } from './answerView.js';

function Checked({ checked }: { checked: Coverage[] }): React.JSX.Element {
  const trans = useTrans();
  return (
    <>
      {checked.map((coverage, index) => (
        <p key={index}>
          <MarkedText text={coverageText(coverage, trans)} />
        </p>
      ))}
    </>
  );
}

function Gaps({ search: { gaps, checked } }: { search: Search }): React.JSX.Element {
  const trans = useTrans();
  return (
    <>
      {gaps.map((gap, index) => (
        <p key={index}>
          <KernelProse text={gap} />
        </p>
      ))}
      {checked.map(
        ({ variable, raised }, index) =>
          raised && (
            <p key={index}>
              <code>{variable}</code>:{' '}
              {trans._n(
                '%2 row raised an error:',
                '%2 rows raised an error:',
                raised.count,
                figure(raised.count)
              )}{' '}
              {rowsText(raised.rows, raised.count, trans)}
              <code className="jp-CudaTriage-source">{raised.error}</code>
            </p>
          )
      )}
    </>
  );
}

/** With nothing to report but why, the reasons are not folded away. */
const leadsWithGaps = (search: Search) => ['unchecked', 'stopped'].includes(outcomeOf(search));

/** How a search ended that found nothing, or was stopped. It stays mounted, so it is announced. */
export function SearchOutcome({ search }: { search: Search | null }): React.JSX.Element {
  const trans = useTrans();
  const outcome = search && outcomeOf(search);
  return (
    <div aria-live="polite">
      {search && (outcome !== 'found' || search.state !== 'done') && (
        <div className={`jp-CudaTriage-notice${outcome === 'clean' ? ' jp-mod-good' : ''}`}>
          <b>
            {outcomeText(search, trans) ||
              trans.__('The search stopped early, so there may be more.')}
          </b>
          <Checked checked={search.checked} />
          {outcome === 'stopped' && !search.checked.length && (
            <p>{trans.__('No row had been checked yet.')}</p>
          )}
          {leadsWithGaps(search) && <Gaps search={search} />}
        </div>
      )}
    </div>
  );
}

export function SearchDetails({ search }: { search: Search }): React.JSX.Element {
  const trans = useTrans();
  const { state, checked, gaps } = search;
  const [first, ...others] = search.culprits;
  const unchecked = gaps.length + checked.filter(({ raised }) => raised).length;
  return (
    <>
      {others.length > 0 && (
        <Fold title={trans.__('Also found (%1)', others.length)}>
          {others.map((culprit, index) => (
            <React.Fragment key={index}>
              <h4>
                <KernelProse text={culprit.headline} />
              </h4>
              <AnswerBody answer={culprit} />
            </React.Fragment>
          ))}
        </Fold>
      )}
      {first && state === 'done' && checked.length > 0 && (
        <Fold title={trans.__('What was checked')}>
          <Checked checked={checked} />
        </Fold>
      )}
      {unchecked > 0 && !leadsWithGaps(search) && (
        <Fold title={trans.__('What could not be checked (%1)', unchecked)}>
          <Gaps search={search} />
        </Fold>
      )}
    </>
  );
}
