import { shortageOf, type Shortage } from '../diagnosis/memoryFigures.js';
import type { Diagnosis } from '../diagnosis/rule.js';
import { latestSearch, searchOf } from '../model/cause/answer.js';
import { ranCleanSince } from '../model/history.js';
import { liveIncident, type Attempt, type Incident, type Replay } from '../model/investigation.js';
import type { KernelState } from '../model/state.js';
import { attemptsOn } from '../model/tried.js';
import type { Search } from '../protocol/cause.js';

/** The facts about an incident on which steps decide whether they are due. */
export interface Situation extends KernelState {
  incident: Incident;
  /** The finding that explains the others. */
  finding: Diagnosis;
  /** The attempts on this incident, and the replay of the latest. */
  attempts: Attempt[];
  replay: Replay | null;
  /** The latest search for the cause of this incident, or of one that led to it. */
  search: Search | null;
  /** It happened in the process that is running now. */
  live: boolean;
  /** The failing cell has since run to its end, whether in a replay or by the user's hand. */
  ranClean: boolean;
  /** Why memory ran out. Null for any other failure, and for one in a subprocess. */
  shortage: Shortage | null;
}

export function situationOf({ investigation, status }: KernelState, incident: Incident): Situation {
  const [finding] = incident.findings;
  const attempts = attemptsOn(investigation, incident);
  const outOfMemory = finding.action === 'reduce-memory' && !finding.subprocess;
  return {
    ...{ investigation, status, incident, finding, attempts },
    replay: attempts.at(-1)?.replay ?? null,
    search: latestSearch(investigation, incident),
    live: incident === liveIncident(investigation),
    ranClean: ranCleanSince(investigation, incident),
    shortage: outOfMemory ? (finding.memory ? shortageOf(finding.memory) : 'unknown') : null
  };
}

/** A full replay with guards ran to its end. That stands, however often the cell runs clean. */
export function wasNotReproduced({ replay, attempts }: Situation): boolean {
  const ranAll = replay?.verdict === 'not-reproduced' && !replay.short;
  return ranAll && attempts.at(-1)!.modes.includes('guards');
}

export function isCauseConfirmed({ incident }: Situation): boolean {
  return searchOf(incident)?.culprits[0]?.confirmed ?? false;
}

/** A bad value that has reached the GPU has broken CUDA, whichever library reported it. */
export function mustRestartForFix(situation: Situation): boolean {
  const { live, finding, ranClean } = situation;
  return isCauseConfirmed(situation) && live && !ranClean && finding.action !== 'fix-value';
}

/** Whether the fault is this kernel's own, and not a script's. */
export function isOwn(situation: Situation): boolean {
  return !situation.finding.subprocess;
}
