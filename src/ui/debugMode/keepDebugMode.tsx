import React from 'react';
import { activeVariables } from '../../model/inForce.js';
import { launchFor } from '../../model/modes.js';
import { setAtNextRestart } from '../../service/actions.js';
import type { KernelService } from '../../service/kernelService.js';
import { REPLAYS } from '../../steps/replays.js';
import { Button } from '../common/button.js';
import { useTrans } from '../common/scope.js';

/** Takes back "At next restart". What a replay set for one process only still ends with it. */
export function KeepDebugMode({ kernel }: { kernel: KernelService }): React.JSX.Element | null {
  const trans = useTrans();
  const { once } = launchFor(REPLAYS.flatMap(({ modes }) => modes));
  const lasting = Object.entries(activeVariables(kernel)).filter(
    ([name, value]) => once[name] !== value
  );
  return lasting.length ? (
    <div className="jp-CudaTriage-step">
      <Button
        disabled={Boolean(kernel.status.progress)}
        onClick={() => void setAtNextRestart(kernel, Object.fromEntries(lasting))}
      >
        {trans.__('Keep debug mode')}
      </Button>
      <span className="jp-CudaTriage-caption">
        {trans.__('Keeps %1. Nothing restarts.', lasting.map(([name]) => name).join(', '))}
      </span>
    </div>
  ) : null;
}
