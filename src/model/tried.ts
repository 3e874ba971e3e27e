import { carryInto } from './carries.js';
import { latestRunOf, leadUp, ranCleanSince, ranIn } from './history.js';
import type { Attempt, Execution, Incident, Investigation, Replay } from './investigation.js';

/** The attempts on this incident and on those that led to it, the oldest first. */
export function attemptsOn({ attempts }: Investigation, incident: Incident): Attempt[] {
  const ids = new Set([incident.id]);
  const chain: Attempt[] = [];
  for (const attempt of attempts.toReversed()) {
    const led = attempt.replay?.after && ids.has(attempt.replay.after);
    if (attempt.before && (led || ids.has(attempt.before.id))) {
      ids.add(attempt.before.id);
      chain.unshift(attempt);
    }
  }
  return chain;
}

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

/** What an attempt's replay ran, as far as the history still has it. */
export function stepsOf(investigation: Investigation, { replay, process }: Attempt): Execution[] {
  const start = replay?.start ?? 0;
  const begun = replay ? Math.min(replay.done + 1, replay.total) : 0;
  return ranIn(investigation, process).slice(start, start + begun);
}

/** Whether a replay ended in a cell of which it is not known how it ended the first time. */
export function endedInUnsureStep(investigation: Investigation, attempt: Attempt): boolean {
  const last = stepsOf(investigation, attempt).at(-1);
  const earlier = leadUp(investigation, attempt.before!).slice(0, -1);
  return earlier.some(
    ({ unsure, source }) => unsure && source.trimEnd() === last?.source.trimEnd()
  );
}

/** Whether the user, and not a replay, has since run the failing cell to its end. */
export function isOver(investigation: Investigation, incident: Incident): boolean {
  if (!ranCleanSince(investigation, incident)) {
    return false;
  }
  const attempt = attemptsOn(investigation, incident).at(-1);
  const latest = latestRunOf(investigation.history, incident.execution)!;
  return !attempt || !stepsOf(investigation, attempt).includes(latest);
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
