import type { TranslationBundle } from '@jupyterlab/translation';
import type { Certainty } from '../protocol/replay.js';
import { FIRST_NAN } from './firstNan.js';
import type { Attempt, Replay } from './investigation.js';
import { fellShort } from './pastReplays.js';
import { SCRIPTS } from './scriptRun.js';
import { hasLine } from './verdict.js';

function obstacleText(own: Certainty | undefined, trans: TranslationBundle): string {
  switch (own) {
    case 'certainly':
      return trans.__('No verdict: this code needs a GPU, so the error is the CPU run’s own.');
    case 'probably':
      return trans.__(
        'No verdict: this code seems to need a GPU, so the error is probably the CPU run’s own.'
      );
    default:
      return trans.__(
        'No verdict: the CPU run ended in another failure, with no sign of a bad value. It may be the run’s own.'
      );
  }
}

/** Whether the line at which a replay failed must not be called the real one. */
function isUnprovenLine(modes: string[], before: Attempt['before'], { script }: Replay): boolean {
  return (
    // The sanitizer may abort the process at a later line than the fault's.
    modes.includes('sanitizer') ||
    (modes.includes(FIRST_NAN) && before?.findings[0].action === 'fix-value') ||
    (modes.includes(SCRIPTS) && script?.reach !== 'guarded')
  );
}

/** How a replay ended, in a few words. */
export function verdictText(
  { modes, before }: Attempt,
  replay: Replay,
  trans: TranslationBundle
): string {
  const { verdict, done, total, error, caught, obstacle, edited, leftOut, lineless, cutBy, id } =
    replay;
  const onCpu = modes.includes('cpu');
  // Guards are on there too, so a bad value ends the run as an incident of its own.
  if (onCpu && !lineless && (verdict === 'moved' || verdict === 'same-line')) {
    return trans.__('The CPU gives this error.');
  }
  switch (verdict) {
    case 'moved':
      if (lineless) {
        return trans.__('It failed in another cell, at no known line.');
      }
      if (isUnprovenLine(modes, before, replay)) {
        return trans.__('It failed again, at another line.');
      }
      return before && !hasLine(before)
        ? trans.__('It failed again, this time with a line.')
        : trans.__('The error moved to its real line.');
    case 'same-line':
      return trans.__('It failed at the same line.');
    case 'same-cell':
      return trans.__('It failed in the same cell, at no known line.');
    case 'different':
      if (replay.script?.exit && !replay.after && !error) {
        return trans.__(
          'No verdict: the script ended with status %1, and no CUDA error. Its output is under the cell.',
          replay.script.exit
        );
      }
      if (!onCpu && fellShort(replay)) {
        return trans.__(
          'No verdict: a different error came first. It may come from the kept variables, which the full replay does not use.'
        );
      }
      if (!onCpu) {
        return trans.__('A different error came first.');
      }
      if (caught) {
        return trans.__('The CPU gives this error. It was caught, so the code went on.');
      }
      return error ? trans.__('The CPU gives this error.') : obstacleText(obstacle?.own, trans);
    case 'not-reproduced':
      if (replay.short) {
        return trans.__(
          'No verdict: it did not fail with your kept variables. The full replay comes next.'
        );
      }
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
