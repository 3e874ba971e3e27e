import React from 'react';
import { lineText } from '../../model/currentLine.js';
import type { Place } from '../../model/investigation.js';
import { goTo, locate } from '../../steps/places.js';
import { LinkButton } from './button.js';
import { useDocument, useHost } from './scope.js';
import { useSignal } from './useSignal.js';

/** A longer line would push the main button out of sight. */
const MAX_SHOWN = 100;

/** A place as "cell 5, line 2", kept true through edits and moves, with the line that ran. */
export function PlaceLink({
  place,
  brief = false
}: {
  place: Place;
  brief?: boolean;
}): React.JSX.Element {
  const [host, document] = [useHost(), useDocument()];
  const { trans } = host;
  const located = locate(host, document, place);
  useSignal((located?.document ?? document).notebook?.modelContentChanged);
  const text = lineText(place);
  const shown = text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
  const source = text && !brief && <code className="jp-CudaTriage-source">{shown}</code>;
  if (!located) {
    const ours = place.cellId !== null && place.session === document.sessionId && document.notebook;
    // Another tab's request does not say which cell it is.
    const twins = document.codeCells.filter(cell => cell.source === place.source).length > 1;
    return (
      <>
        {ours
          ? trans.__('a cell that has been deleted, or cannot be found')
          : twins
            ? trans.__('code that several cells hold')
            : trans.__('code from outside this notebook')}
        {source}
      </>
    );
  }
  const { index, line } = located;
  const cell =
    line === null ? trans.__('cell %1', index + 1) : trans.__('cell %1, line %2', index + 1, line);
  return (
    <>
      <LinkButton onClick={() => void goTo(host, located)}>
        {located.document === document
          ? cell
          : trans.__('%1 of %2', cell, located.document.sessionContext.name)}
      </LinkButton>
      {text && line === null && ` ${trans.__('(the cell has changed since)')}`}
      {source}
    </>
  );
}
