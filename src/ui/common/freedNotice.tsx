import React from 'react';
import { formatBytes } from '../../diagnosis/bytes.js';
import type { Status } from '../../model/state.js';
import { nextStepAfter } from '../../model/stillHeld.js';
import { translatedPhrase } from '../../model/translatedPhrases.js';
import type { Freed } from '../../protocol/gpuMemory.js';
import type { KernelService } from '../../service/kernelService.js';
import { askHolders } from '../../service/questions.js';
import { MarkedText } from './prose.js';
import { useDocument, useTrans } from './scope.js';
import { SnippetView } from './snippet.js';
import { useAnswer } from './useAnswer.js';

/** What was freed, and what to do if that was not the bulk of it. */
function Outcome({ kernel, freed }: { kernel: KernelService; freed: Freed }): React.JSX.Element {
  const trans = useTrans();
  const { value: holders } = useAnswer(askHolders, kernel, freed);
  const next = holders && nextStepAfter(freed, holders);
  const helped = !next && freed.allocated + freed.reserved > 0;
  return (
    <div className={`jp-CudaTriage-notice${helped ? ' jp-mod-good' : ''}`}>
      {trans.__(
        'Freed %1 of tensors, and gave %2 back to the GPU.',
        formatBytes(freed.allocated),
        formatBytes(freed.reserved)
      )}{' '}
      {next && <MarkedText text={translatedPhrase(next.text, trans)} />}
      {next?.code && <SnippetView snippet={{ language: 'python', code: next.code }} />}
    </div>
  );
}

export function FreedNotice({
  freed,
  freeing
}: Pick<Status, 'freed' | 'freeing'>): React.JSX.Element {
  const [trans, { kernel }] = [useTrans(), useDocument()];
  const text = freeing
    ? trans.__('Waiting for the kernel…')
    : trans.__(
        'The traceback and the output cache were dropped. PyTorch has no GPU memory to count here.'
      );
  return (
    <div role="status">
      {freeing || freed === 'uncounted' ? (
        <p className="jp-CudaTriage-notice jp-mod-good">{text}</p>
      ) : (
        freed && kernel && <Outcome kernel={kernel} freed={freed} />
      )}
    </div>
  );
}
