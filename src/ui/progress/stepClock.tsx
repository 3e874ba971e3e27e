import React, { useEffect, useState } from 'react';
import { formatDuration } from '../common/duration.js';
import { useTrans } from '../common/scope.js';

/** A step that is shorter than this is over before its time can be read. */
const LONG_MS = 2000;
/** How long until a cell counts as far slower than before. A new process is always a bit slower. */
const slowAfter = (duration: number) => 5 * duration + 15_000;

interface Props {
  startedAt: number;
  /** Of its earlier run. */
  duration: number | null;
  /** Whether blocking mode may be why it is slow. */
  blocking: boolean;
}

/** How long the running step has taken, beside its earlier time. */
export function StepClock({ startedAt, duration, blocking }: Props): React.JSX.Element {
  const trans = useTrans();
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const elapsed = Math.max(0, now - startedAt);
  return (
    <>
      {Math.max(elapsed, duration ?? 0) >= LONG_MS && (
        <p>
          {trans.__('Running for %1.', formatDuration(elapsed, trans))}{' '}
          {duration !== null && trans.__('It took %1 last time.', formatDuration(duration, trans))}
        </p>
      )}
      {blocking && duration !== null && elapsed > slowAfter(duration) && (
        <p className="jp-CudaTriage-notice">
          {trans.__(
            'This step is now far slower. Blocking mode slows GPU code, and can hang code that uses several GPUs.'
          )}
        </p>
      )}
    </>
  );
}
