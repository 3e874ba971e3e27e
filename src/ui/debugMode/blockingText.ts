import type { TranslationBundle } from '@jupyterlab/translation';
import type { BlockingReason } from '../../model/blocking.js';

/** Why blocking mode is on, off or unknown. */
export function blockingText(reason: BlockingReason, trans: TranslationBundle): string {
  const fallback = trans.__(
    'The server cannot set it for this kernel, so this tab sets it right after each restart.'
  );
  const reasons: Record<BlockingReason, string> = {
    'not-set': '',
    overridden: trans.__(
      'The server set it, but something in the kernel’s launch command changed it again.'
    ),
    cleared: trans.__('It was set, but code in the kernel has changed it.'),
    'at-launch': trans.__('The kernel was started with it. GPU code runs more slowly.'),
    assigned: fallback,
    'set-in-time': trans.__('Code in the kernel set it before CUDA started.'),
    'assigned-late': `${fallback} ${trans.__('CUDA had already started, probably in a startup file.')}`,
    'set-late': trans.__('CUDA had been used before the variable was set.'),
    'assigned-after-import': `${fallback} ${trans.__('A GPU framework was already imported, so that may have been too late.')}`,
    'set-after-import': trans.__(
      'It was set after imports, and before any other code. That is in time unless an import started CUDA.'
    ),
    'set-at-unknown-time': trans.__('It is set now, but CUDA may have started before that.'),
    'cleared-at-unknown-time': trans.__(
      'Code in the kernel has changed it, perhaps before CUDA started.'
    ),
    'cleared-after-start': trans.__(
      'Code in the kernel changed it after CUDA had started, so it is probably still in force.'
    ),
    changed: trans.__('Code in the kernel has set it and changed it again.'),
    'not-asked': trans.__('The kernel has not been asked, or is still busy.'),
    'no-answer': trans.__('The kernel did not answer.'),
    'not-python': trans.__('Only a Python kernel can be asked.')
  };
  return reasons[reason];
}
