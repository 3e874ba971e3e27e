import React, { useId } from 'react';
import { translatedPhrase } from '../../model/translatedPhrases.js';
import { objectionTo } from '../../model/variableValues.js';
import { LinkButton } from '../common/button.js';
import { MarkedText } from '../common/prose.js';
import { useTrans } from '../common/scope.js';

interface Props {
  name: string;
  /** Null unsets the variable. */
  value: string | null;
  isNew: boolean;
  change: (value: string | null) => void;
  remove: () => void;
}

/** One variable of the form, with what is wrong with its value. */
export function VariableRow({ name, value, isNew, change, remove }: Props): React.JSX.Element {
  const [trans, objectionId] = [useTrans(), useId()];
  const objection = objectionTo(name, value);
  const refused = objection !== null && !objection.doubt;
  return (
    <fieldset className="jp-CudaTriage-variable">
      <legend>
        <code>{name}</code>
      </legend>
      <input
        type="text"
        aria-label={trans.__('Value')}
        aria-invalid={refused}
        aria-describedby={objectionId}
        autoFocus={isNew}
        spellCheck={false}
        maxLength={1024}
        disabled={value === null}
        value={value ?? ''}
        onChange={event => change(event.target.value)}
      />
      <div id={objectionId} role="status">
        {objection && (
          <p className={`jp-CudaTriage-notice${refused ? ' jp-mod-bad' : ''}`}>
            <MarkedText text={translatedPhrase(objection.text, trans)} />
          </p>
        )}
      </div>
      <label>
        <input
          type="checkbox"
          checked={value === null}
          onChange={event => change(event.target.checked ? null : '')}
        />
        {trans.__('Unset')}
      </label>
      <LinkButton onClick={remove}>{trans.__('Remove')}</LinkButton>
    </fieldset>
  );
}
