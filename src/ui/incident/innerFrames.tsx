import React, { useCallback } from 'react';
import type { Frame } from '../../diagnosis/rule.js';
import { isTopLevel, libraryPath } from '../../diagnosis/traceback/stack.js';
import { findFile, openFile } from '../../steps/scriptFiles.js';
import { LinkButton } from '../common/button.js';
import { useDocument, useHost } from '../common/scope.js';
import { useAnswer } from '../common/useAnswer.js';

function FileLine({ frame, brief }: { frame: Frame; brief: boolean }): React.JSX.Element {
  const [host, document] = [useHost(), useDocument()];
  const { trans } = host;
  const { line, source } = frame;
  const find = useCallback(
    async (file: string | null) => findFile(host, document, { file, line, source }),
    [host, document, line, source]
  );
  const { value: onServer } = useAnswer(find, libraryPath(frame) ? null : frame.file);
  const path = (libraryPath(frame) ?? frame.file!).split(/[\\/]/);
  // A library is known by its package, and the whole path is in the tooltip.
  const file = libraryPath(frame) && path.length > 1 ? `${path.at(-1)} (${path[0]})` : path.at(-1);
  const text = isTopLevel(frame)
    ? trans.__('In %1, line %2', file, line)
    : trans.__('In %1, line %2, in %3', file, line, frame.function);
  return (
    <div title={frame.file!}>
      {onServer ? (
        <LinkButton onClick={() => void openFile(host, onServer, line)}>{text}</LinkButton>
      ) : (
        text
      )}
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
