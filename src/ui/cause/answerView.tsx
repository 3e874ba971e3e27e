// What goes under the headline of an answer: the evidence, and the one fix.
import React from 'react';
import type { Answer } from '../../model/cause/answer.js';
import { KernelProse } from '../common/prose.js';
import { useTrans } from '../common/scope.js';
import { SnippetView } from '../common/snippet.js';
import { CulpritFacts } from './culpritFacts.js';
import { Histogram } from './histogram.js';
import { MadeAt } from './madeAt.js';
// The stylesheet loads with these views, and so adds nothing to start-up.
import '../../../style/cause.css';

function Evidence({ answer }: { answer: Answer }): React.JSX.Element {
  const trans = useTrans();
  return (
    <p>
      {!answer.confirmed && (
        <b className="jp-CudaTriage-likely">{trans.__('Likely, not confirmed.')}</b>
      )}{' '}
      <KernelProse text={answer.detail} />
    </p>
  );
}

function Fix({ fix: { text, code } }: Pick<Answer, 'fix'>): React.JSX.Element {
  const trans = useTrans();
  return (
    <>
      <p>
        <b>{trans.__('Fix:')}</b> <KernelProse text={text} />
      </p>
      {code && <SnippetView key={code} snippet={{ language: 'python', code }} />}
    </>
  );
}

export function AnswerBody({ answer }: { answer: Answer }): React.JSX.Element {
  return (
    <>
      <Evidence answer={answer} />
      {'histogram' in answer ? (
        <>
          <CulpritFacts culprit={answer} />
          <Histogram bins={answer.histogram} />
        </>
      ) : (
        answer.madeAt && <MadeAt frame={answer.madeAt} />
      )}
      <Fix fix={answer.fix} />
    </>
  );
}

/** For the bar under the cell. */
export function BriefAnswer({ answer }: { answer: Answer }): React.JSX.Element {
  return (
    <div className="jp-CudaTriageBar-answer">
      <Evidence answer={answer} />
      {'madeAt' in answer && answer.madeAt && <MadeAt frame={answer.madeAt} brief />}
      <Fix fix={answer.fix} />
    </div>
  );
}
