import React from 'react';
import type { ScriptRun } from '../../model/scriptRun.js';
import { Fact } from '../common/fact.js';
import { useTrans } from '../common/scope.js';

/** Says so where a script did not get what the click promised. */
export function ScriptReach({ reach }: ScriptRun): React.JSX.Element | null {
  const trans = useTrans();
  const why = trans.__(
    'They cannot reach python -I or -E, a container, another machine, or a Python that is named by its path and given its own PYTHONPATH.'
  );
  const text = {
    guarded: null,
    unblocked: trans.__('A script turned CUDA_LAUNCH_BLOCKING off. Remove that line first.'),
    missed: `${trans.__('Guards did not reach the script.')} ${why}`,
    unknown: `${trans.__('Guards may not have reached the script that failed.')} ${why}`
  }[reach];
  return text ? <Fact tone="unsure">{text}</Fact> : null;
}
