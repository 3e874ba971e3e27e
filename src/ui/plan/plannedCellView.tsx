import React, { useId } from 'react';
import { hazardLabels, needsChoice, type Hazard } from '../../model/plan/hazardKinds.js';
import { headlineOf } from '../../model/plan/headline.js';
import { withRepeats, type PlannedCell } from '../../model/plan/plan.js';
import { locate } from '../../steps/places.js';
import { formatDuration } from '../common/duration.js';
import { useDocument, useHost } from '../common/scope.js';

const HAZARDS_SHOWN = 4;
const NAMES_SHOWN = 6;

interface Props {
  cell: PlannedCell;
  /** Names that later cells will lack if this one is skipped. */
  missing: string[];
  choose: (run: boolean) => void;
  /** Takes the cell with its downloads and installs put back in, or left out again. */
  change?: (cell: PlannedCell) => void;
}

export function PlannedCellView({ cell, missing, choose, change }: Props): React.JSX.Element {
  const [host, document, group] = [useHost(), useDocument(), useId()];
  const { trans } = host;
  const located = locate(host, document, { ...cell, line: null });
  const here = located?.document === document;
  const name = here
    ? trans.__('Cell %1', located.index + 1)
    : cell.session === document.sessionId && cell.cellId && document.notebook
      ? trans.__('Deleted cell')
      : trans.__('Other code');
  const unchanged = here && located.cell.model.sharedModel.getSource() === cell.source;
  const shown = cell.part ? cell.code! : cell.source;
  const labels = hazardLabels(trans);
  const skips = cell.shortened === undefined ? cell.run === false : cell.code === cell.shortened;
  const labelOf = ({ kind, done }: Hazard) =>
    done && skips ? trans.__('Skipped, as it ran before') : labels[kind];
  const lasting = cell.hazards.filter(needsChoice);
  const hazards = [...lasting, ...cell.hazards.filter(hazard => !needsChoice(hazard))];
  return (
    <li
      className={`jp-CudaTriage-plannedCell${cell.run === null ? ' jp-mod-undecided' : ''}`}
      aria-label={name}
    >
      <label>
        {!lasting.length && (
          <input
            type="checkbox"
            checked={cell.run === true}
            onChange={event => choose(event.target.checked)}
          />
        )}
        <b>{name}</b>
        <span>{cell.duration !== null && !cell.part && formatDuration(cell.duration, trans)}</span>
      </label>
      <code title={shown.slice(0, 2000)}>{headlineOf(shown)}</code>
      {cell.part && (
        <details>
          <summary>
            {cell.part === 'set-up'
              ? trans.__('Only its set-up lines run.')
              : trans.__('Only the lines that are needed run.')}
          </summary>
          <pre className="jp-CudaTriage-quote">{shown.replace(/^#?\s*\n/gm, '')}</pre>
        </details>
      )}
      {!unchanged && (
        <details>
          <summary>
            {here
              ? trans.__('Edited since. The old source runs.')
              : trans.__('The recorded source runs.')}
          </summary>
          <pre className="jp-CudaTriage-quote">{cell.source}</pre>
        </details>
      )}
      {hazards.slice(0, HAZARDS_SHOWN).map(hazard => (
        <div key={hazard.kind + hazard.text} className="jp-CudaTriage-fact">
          {labelOf(hazard)}
          {hazard.text && (
            <>
              : <code>{hazard.text.slice(0, 200)}</code>
            </>
          )}
        </div>
      ))}
      {hazards.length > HAZARDS_SHOWN && (
        <div>{trans.__('And %1 more such lines.', hazards.length - HAZARDS_SHOWN)}</div>
      )}
      {change && cell.shortened !== undefined && cell.run !== false && (
        <label>
          <input
            type="checkbox"
            checked={!skips}
            onChange={event => change(withRepeats(cell, event.target.checked))}
          />
          {trans.__('Download or install again')}
        </label>
      )}
      {lasting.length > 0 && (
        <div role="radiogroup" aria-label={name} className="jp-CudaTriage-choice">
          {[false, true].map(run => (
            <label key={String(run)}>
              <input
                type="radio"
                name={group}
                checked={cell.run === run}
                onChange={() => choose(run)}
              />
              {run ? trans.__('Run') : trans.__('Skip')}
            </label>
          ))}
        </div>
      )}
      {missing.length > 0 && (
        <div className="jp-CudaTriage-fact jp-mod-bad">
          {trans.__(
            'Later steps use what it defines: %1',
            missing.slice(0, NAMES_SHOWN).join(', ') + (missing.length > NAMES_SHOWN ? ', …' : '')
          )}
        </div>
      )}
    </li>
  );
}
