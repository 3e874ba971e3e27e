import React, { useId, useState } from 'react';
import { asRun, type Rebuild } from '../../model/plan/rebuildPlan.js';
import { attempt } from '../../steps/restarting.js';
import { Button } from '../common/button.js';
import { Fold } from '../common/fold.js';
import { useDocument, useHost } from '../common/scope.js';
import { PlannedCellView } from '../plan/plannedCellView.js';
import { Names } from './lostList.js';

interface Props {
  rebuild: Rebuild;
  hasWeights: boolean;
  main: boolean;
}

/** The one click that runs the cells which make the lost variables. */
export function RebuildOffer({ rebuild, hasWeights, main }: Props): React.JSX.Element {
  const [host, document, captionId] = [useHost(), useDocument(), useId()];
  const { trans } = host;
  const [choices, setChoices] = useState<Record<number, boolean>>({});
  const cells = rebuild.cells.map((cell, index) => ({ ...cell, run: choices[index] ?? cell.run }));
  const chosen = cells.filter(({ run }) => run);
  const undecided = cells.some(({ run }) => run === null);
  const busy = document.kernel!.investigation.history.at(-1)?.outcome === 'running';
  const start = () => {
    void attempt(host, document, { modes: [], restart: false, rebuild: chosen.map(asRun) });
    host.showPanel({ focus: true, unasked: true });
  };
  return (
    <>
      <div className="jp-CudaTriage-step">
        <Button
          main={main}
          disabled={busy || undecided || !chosen.length}
          aria-describedby={captionId}
          onClick={start}
        >
          {trans.__('Rebuild what was lost')}
        </Button>
        <span id={captionId} className="jp-CudaTriage-caption">
          {trans.__('Runs the cells that make')} <Names names={rebuild.makes} />.{' '}
          {hasWeights && trans.__('A rebuilt model is untrained: what it had learnt here is gone.')}{' '}
          {undecided && trans.__('Choose Run or Skip first.')}
        </span>
      </div>
      <Fold
        title={trans.__('The cells that it runs (%1)', cells.length)}
        open={rebuild.cells.some(({ hazards }) => hazards.length)}
      >
        <ol className="jp-CudaTriage-plan">
          {cells.map((cell, index) => (
            <PlannedCellView
              key={index}
              cell={cell}
              missing={[]}
              choose={run => setChoices({ ...choices, [index]: run })}
            />
          ))}
        </ol>
      </Fold>
    </>
  );
}
