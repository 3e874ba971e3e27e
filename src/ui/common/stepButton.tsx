import React, { useId } from 'react';
import { translated } from '../../model/translated.js';
import type { Step } from '../../steps/step.js';
import { KeepVariables, RestartCost } from '../carry/keepVariables.js';
import { Button } from './button.js';
import { useDocument, useHost } from './scope.js';

/** A step as a button, with its cost beside it. */
export function StepButton({
  step,
  main = false
}: {
  step: Step;
  main?: boolean;
}): React.JSX.Element {
  const [host, document, captionId] = [useHost(), useDocument(), useId()];
  const { run } = step;
  const label = translated(step.label, host.trans);
  const caption = step.cost.map(sentence => translated(sentence, host.trans)).join(' ');
  const disabled = !document.kernel || Boolean(document.kernel.status.progress);
  return (
    <div className="jp-CudaTriage-step">
      {run ? (
        <Button
          main={main}
          disabled={disabled}
          aria-describedby={captionId}
          onClick={() => {
            host.registry.noteFocus(document.widget);
            void run(host, document);
          }}
        >
          {label}
        </Button>
      ) : (
        <strong>{label}</strong>
      )}
      <span id={captionId} className="jp-CudaTriage-caption">
        {caption} {step.restarts && <RestartCost />}
      </span>
      {step.restarts && <KeepVariables />}
    </div>
  );
}
