import { latestRunOf, ranCleanSince, ranIn } from './history.js';
import type { Attempt, Execution, Incident, Investigation } from './investigation.js';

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

/** What an attempt's replay ran, as far as the history still has it. */
export function stepsOf(investigation: Investigation, { replay, process }: Attempt): Execution[] {
  const start = replay?.start ?? 0;
  const begun = replay ? Math.min(replay.done + 1, replay.total) : 0;
  return ranIn(investigation, process).slice(start, start + begun);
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
