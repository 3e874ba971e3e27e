// What the kernel has said about the cause of an incident, after a search or in its snapshot.
import type { Culprit, Search } from '../../protocol/cause.js';
import type { KernelFrame, SnapshotExplanation } from '../../protocol/snapshot.js';
import { deepestPlace } from '../blamedPlace.js';
import { codeIn } from '../carries.js';
import type { Incident, Investigation, Place } from '../investigation.js';
import { framesOf } from '../snapshot.js';
import { attemptsOn } from '../tried.js';
import { isSearch, isSnapshotExplanation } from './shapes.js';

export type Answer = Culprit | SnapshotExplanation;

export function searchOf({ search }: Incident): Search | null {
  return isSearch(search) ? search : null;
}

/** A replay ends in a new incident, so the search may be on one that led to this one. */
export function latestSearch(investigation: Investigation, incident: Incident): Search | null {
  const earlier = attemptsOn(investigation, incident).map(({ before }) => before!);
  return [...earlier, incident].map(searchOf).findLast(Boolean) ?? null;
}

export function snapshotExplanation({ snapshot }: Incident): SnapshotExplanation | null {
  return isSnapshotExplanation(snapshot?.explanation) ? snapshot.explanation : null;
}

/** What to say first about an incident, in place of the rules' headline. */
export function answerOf(incident: Incident): Answer | null {
  return searchOf(incident)?.culprits[0] ?? snapshotExplanation(incident);
}

/** The line of a cell that a frame of the incident's process stands for. Null in a file. */
export function placeOfFrame(
  investigation: Investigation,
  { execution }: Incident,
  frame: KernelFrame
): Place | null {
  const ran = codeIn(investigation, execution.process);
  const cell = ran.findLast(({ count }) => count !== null && count === frame.count) ?? null;
  return deepestPlace(framesOf([frame]), cell, ran);
}
