import type { TranslationBundle } from '@jupyterlab/translation';
import type { Attempt, Replay } from './investigation.js';
import { hasLine } from './verdict.js';

/** How a replay ended, in a few words. */
export function verdictText(
  { modes, before }: Attempt,
  { verdict, done, total, error, edited, leftOut, lineless, cutBy, id }: Replay,
  trans: TranslationBundle
): string {
  const onCpu = modes.includes('cpu');
  switch (verdict) {
    case 'moved':
      if (lineless) {
        return trans.__('It failed in another cell, at no known line.');
      }
      return before && !hasLine(before)
        ? trans.__('It failed again, this time with a line.')
        : trans.__('The error moved to its real line.');
    case 'same-line':
      return trans.__('It failed at the same line.');
    case 'same-cell':
      return trans.__('It failed in the same cell, at no known line.');
    case 'different':
      return onCpu && error
        ? trans.__('The CPU gives this error.')
        : trans.__('A different error came first.');
    case 'not-reproduced':
      if (leftOut) {
        return trans._n(
          'Not reproduced with %1 step left out. The fault may need it.',
          'Not reproduced with %1 steps left out. The fault may need them.',
          leftOut
        );
      }
      if (edited) {
        return trans.__(
          'Not reproduced with the cells as you have edited them. Your edit may be the fix.'
        );
      }
      return onCpu
        ? trans.__(
            'It ran clean on the CPU. That points to GPU-only code, the build or the hardware, unless the fault is random.'
          )
        : trans.__(
            'Not reproduced. That does not mean fixed: it may depend on random data or on timing.'
          );
    case 'stopped':
      if (cutBy === 'skip') {
        return trans.__('No verdict: the cell that failed was not run to its end.');
      }
      return cutBy === 'process'
        ? trans.__(
            'The replay was cut short at step %1 of %2, when its kernel ended.',
            done + 1,
            total
          )
        : trans.__('The replay was stopped at step %1 of %2.', Math.min(done + 1, total), total);
    default:
      if (id) {
        return trans.__('The replay may still be running. The kernel has not said how it ended.');
      }
      return trans.__(
        'The replay was cut short at step %1 of %2, when its page or notebook closed.',
        done + 1,
        total
      );
  }
}
