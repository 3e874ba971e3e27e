// What the replays so far have shown, and what the next one takes over from them.
import { carryInto } from './carries.js';
import { leadUp } from './history.js';
import type { Attempt, Incident, Investigation, Replay } from './investigation.js';
import { attemptsOn, stepsOf } from './tried.js';

/** A replay on kept variables that ends without the failure says nothing about the failure. */
export function fellShort({ short, verdict, after }: Replay): boolean {
  return Boolean(short) && (verdict === 'not-reproduced' || (verdict === 'different' && !after));
}

/**
 * Whether a mode has had its try. A replay that was stopped, or ended by an ordinary error, does
 * not count. The exception is the CPU run, whose purpose is to get an ordinary error.
 */
export function wasReplayedWith(attempts: readonly Attempt[], mode: string): boolean {
  return attempts.some(
    ({ modes, replay }) =>
      modes.includes(mode) &&
      replay?.verdict &&
      replay.verdict !== 'stopped' &&
      (replay.error ? mode === 'cpu' : !fellShort(replay))
  );
}

/** Whether a replay ended in a cell of which it is not known how it ended the first time. */
export function endedInUnsureStep(investigation: Investigation, attempt: Attempt): boolean {
  const last = stepsOf(investigation, attempt).at(-1);
  const earlier = leadUp(investigation, attempt.before!).slice(0, -1);
  return earlier.some(
    ({ unsure, source }) => unsure && source.trimEnd() === last?.source.trimEnd()
  );
}

/** In seconds since 1970. The files that a replay puts back keep the times of this run. */
export function firstRunBegan(investigation: Investigation, incident: Incident): number | null {
  const times = [
    (leadUp(investigation, incident)[0]?.startedAt ?? 0) / 1000,
    (carryInto(investigation, incident.execution.process)?.past[0]?.startedAt ?? 0) / 1000,
    ...attemptsOn(investigation, incident).map(({ replay }) => replay?.since ?? 0)
  ].filter(Boolean);
  return times.length ? Math.min(...times) : null;
}
