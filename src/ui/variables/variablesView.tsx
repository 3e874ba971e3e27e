import React, { useEffect, useId, useRef, useState } from 'react';
import { requestedVariables } from '../../model/inForce.js';
import { usualValue } from '../../model/variableValues.js';
import type { Variables } from '../../protocol/environment.js';
import type { KernelService } from '../../service/kernelService.js';
import { readBack } from '../../service/readBack.js';
import { restartIn } from '../../steps/restarting.js';
import { KeepVariables, RestartCost } from '../carry/keepVariables.js';
import { Button } from '../common/button.js';
import { useDocument, useHost } from '../common/scope.js';
import { useDraft } from '../common/useDraft.js';
import { VariableRow } from './variableRow.js';

/** Changes to the variables that are requested. Undefined takes one off the list. */
type Edits = Partial<Variables>;

const drafts = new WeakMap<KernelService, Edits>();

function edited(variables: Variables, edits: Edits | undefined): Variables {
  const entries = Object.entries({ ...variables, ...edits });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Variables;
}

/** The variables that the kernel has now, and those to restart it with. */
export function VariablesView({ kernel }: { kernel: KernelService }): React.JSX.Element {
  const [host, document, captionId] = [useHost(), useDocument(), useId()];
  const { trans } = host;
  const [form, list] = [useRef<HTMLElement>(null), useRef<HTMLSelectElement>(null)];
  const [edits, setEdits] = useDraft(drafts, kernel);
  const [picked, setPicked] = useState('');
  const [added, setAdded] = useState('');
  useEffect(() => void readBack(kernel), [kernel]);
  const inForce = kernel.status.environment?.variables;
  const chosen = edited(requestedVariables(kernel), edits);
  const change = (name: string, value: Edits[string]) => setEdits({ ...edits, [name]: value });
  const add = () => {
    if (picked) {
      change(picked, inForce?.[picked] ?? usualValue(picked));
      setAdded(picked);
      setPicked('');
    } else {
      list.current?.focus();
    }
  };
  const remove = (name: string) => {
    change(name, undefined);
    list.current?.focus();
  };
  const restart = async () => {
    const wrong = form.current?.querySelector<HTMLElement>('[aria-invalid="true"]');
    if (wrong) {
      wrong.focus();
      return;
    }
    let tried = false;
    const variables = () => {
      tried = true;
      return chosen;
    };
    const title = trans.__('Restart with these variables?');
    await restartIn(host, document, { modes: [], variables }, title);
    if (tried && !kernel.status.problem) {
      drafts.delete(kernel);
    } else if (tried && host.registry.current?.kernel === kernel) {
      // The refusal is shown above the form, which still holds what was typed.
      host.showPanel({ view: 'variables' });
    }
  };
  return (
    <section ref={form}>
      <h3>{trans.__('Restart with variables')}</h3>
      {Object.entries(chosen).map(([name, value]) => (
        <VariableRow
          key={name}
          name={name}
          value={value}
          isNew={name === added}
          change={next => change(name, next)}
          remove={() => remove(name)}
        />
      ))}
      <div className="jp-CudaTriage-adder">
        <label className="jp-CudaTriage-field">
          {trans.__('Add a variable')}
          <select ref={list} value={picked} onChange={({ target }) => setPicked(target.value)}>
            <option value="" />
            {kernel.status.launch.allowed
              .filter(name => !(name in chosen))
              .map(name => (
                <option key={name}>{name}</option>
              ))}
          </select>
        </label>
        <Button onClick={add}>{trans.__('Add')}</Button>
      </div>
      <div className="jp-CudaTriage-step">
        <Button main aria-describedby={captionId} onClick={() => void restart()}>
          {trans.__('Restart with these variables')}
        </Button>
        <span id={captionId} className="jp-CudaTriage-caption">
          {trans.__('They stay until debug mode is turned off.')} <RestartCost />
        </span>
        <KeepVariables />
      </div>
      <h4>{trans.__('In the kernel now')}</h4>
      <pre className="jp-CudaTriage-quote">
        {inForce
          ? Object.entries(inForce)
              .map(entry => entry.join('='))
              .join('\n') || trans.__('None of them is set.')
          : trans.__('Unknown: the kernel has not answered.')}
      </pre>
    </section>
  );
}
