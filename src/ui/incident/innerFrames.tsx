import React from 'react';
import type { Frame } from '../../diagnosis/rule.js';
import { isTopLevel, libraryPath } from '../../diagnosis/traceback/stack.js';
import { useTrans } from '../common/scope.js';

function FileLine({ frame, brief }: { frame: Frame; brief: boolean }): React.JSX.Element {
  const trans = useTrans();
  const path = (libraryPath(frame) ?? frame.file!).split(/[\\/]/);
  // A library is known by its package, and the whole path is in the tooltip.
  const file = libraryPath(frame) && path.length > 1 ? `${path.at(-1)} (${path[0]})` : path.at(-1);
  return (
    <div title={frame.file!}>
      {isTopLevel(frame)
        ? trans.__('In %1, line %2', file, frame.line)
        : trans.__('In %1, line %2, in %3', file, frame.line, frame.function)}
      {frame.source && !brief && (
        <code className="jp-CudaTriage-source jp-mod-oneLine" title={frame.source}>
          {frame.source}
        </code>
      )}
    </div>
  );
}

/** Where a stack goes on below its last cell: in one of the user's files, and in a library. */
export function InnerFrames({
  deepest,
  brief = false
}: {
  deepest: Frame | undefined;
  brief?: boolean;
}): React.JSX.Element {
  const frames = [deepest?.file ? deepest : [], deepest?.library ?? []].flat();
  // One quoted line is all that fits above the main button.
  return (
    <>
      {frames.map((frame, index) => (
        <FileLine key={index} frame={frame} brief={brief || index > 0} />
      ))}
    </>
  );
}
