import React from 'react';
import { chooseChecks, type ChosenCheck } from '../../diagnosis/advice/choose.js';
import type { Diagnosis } from '../../diagnosis/rule.js';
import type { Evidence } from '../../diagnosis/types.js';
import { explanationOf, translatedPhrase } from '../../model/translatedPhrases.js';
import { Fact } from './fact.js';
import { Fold } from './fold.js';
import { MarkedText, Prose } from './prose.js';
import { useTrans } from './scope.js';
import { SnippetView } from './snippet.js';

function EvidenceLines({ evidence }: { evidence: Evidence[] }): React.JSX.Element {
  const trans = useTrans();
  return (
    <>
      {evidence.map(({ text, count }) => (
        <pre key={text} className="jp-CudaTriage-quote">
          {text}
          {count > 1 && <b> {trans.__('(%1 times)', count.toLocaleString())}</b>}
        </pre>
      ))}
    </>
  );
}

export function Checks({ checks }: { checks: ChosenCheck[] }): React.JSX.Element | null {
  const trans = useTrans();
  return checks.length ? (
    <ol className="jp-CudaTriage-checks">
      {checks.map(({ text, phrase, snippet }) => (
        <li key={text}>
          <MarkedText text={translatedPhrase(phrase ?? [text], trans)} />
          {snippet && <SnippetView snippet={snippet} />}
        </li>
      ))}
    </ol>
  ) : null;
}

/** What a finding says, wherever it came from: the explanation, the checks and the evidence. */
export function FindingBody({
  findings: [first, ...others],
  explained = false,
  answered = false,
  checks = chooseChecks(first)
}: {
  findings: [Diagnosis, ...Diagnosis[]];
  /** The explanation has been shown higher up. */
  explained?: boolean;
  /** The cause is known, so the general checks are folded away. */
  answered?: boolean;
  checks?: ChosenCheck[];
}): React.JSX.Element {
  const trans = useTrans();
  const advice = (
    <>
      {first.sticky && checks.some(({ snippet }) => snippet?.language === 'python') && (
        <p>{trans.__('In the process that failed, only what is on the CPU can be read.')}</p>
      )}
      <Checks checks={checks} />
    </>
  );
  return (
    <>
      {!explained && (
        <p>
          <Prose text={explanationOf(first, trans)} />
        </p>
      )}
      {answered ? (
        <Fold title={trans.__('Other things to check')}>{advice}</Fold>
      ) : (
        <>
          <h4>{trans.__('What to check')}</h4>
          {advice}
        </>
      )}
      {first.evidence.length > 0 && (
        <Fold title={trans.__('Evidence')}>
          <EvidenceLines evidence={first.evidence} />
        </Fold>
      )}
      {first.notes.length > 0 && (
        <Fold title={trans.__('Good to know')}>
          {first.notes.map(note => (
            <p key={note}>
              <Prose text={note} />
            </p>
          ))}
        </Fold>
      )}
      {others.length > 0 && (
        <Fold title={trans.__('Also seen (%1)', others.length)}>
          {others.map(other => (
            <React.Fragment key={other.family}>
              <p>
                <Prose text={other.headline} />
              </p>
              <EvidenceLines evidence={other.evidence} />
            </React.Fragment>
          ))}
        </Fold>
      )}
    </>
  );
}

/** The deepest frame, where that lies in one of the user's own files, and the rank. */
export function Origin({ finding }: { finding: Diagnosis }): React.JSX.Element {
  const trans = useTrans();
  const frame = finding.frames.at(-1);
  return (
    <>
      {frame?.file && (
        <Fact tone="unsure">
          {trans.__('In %1, line %2', frame.file, frame.line)}
          {frame.source && <code className="jp-CudaTriage-source">{frame.source}</code>}
        </Fact>
      )}
      {finding.rank !== null && (
        <Fact tone="unsure">{trans.__('Rank %1 reported it first.', finding.rank)}</Fact>
      )}
    </>
  );
}
