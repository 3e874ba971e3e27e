import React from 'react';
import { placeOfFrame } from '../../model/cause/answer.js';
import type { KernelFrame } from '../../protocol/snapshot.js';
import { PlaceLink } from '../common/placeLink.js';
import { useDocument, useTrans } from '../common/scope.js';

/** The line that made the object at fault. */
export function MadeAt({
  frame,
  brief = false
}: {
  frame: KernelFrame;
  brief?: boolean;
}): React.JSX.Element {
  const trans = useTrans();
  const { kernel, incident } = useDocument();
  const place = kernel && incident && placeOfFrame(kernel.investigation, incident, frame);
  if (place) {
    return (
      <p>
        {trans.__('It comes from')} <PlaceLink place={place} brief={brief} />
      </p>
    );
  }
  return (
    <p>
      {frame.count === null && frame.line
        ? trans.__('It comes from %1, line %2', frame.file, frame.line)
        : trans.__('It comes from a cell that this page did not see run')}
      {frame.source && <code className="jp-CudaTriage-source">{frame.source}</code>}
    </p>
  );
}
