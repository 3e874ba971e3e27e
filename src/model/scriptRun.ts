// A cell that is run again in the same kernel, with blocking mode and guards in its scripts.
import type { ChildrenOutcome } from '../protocol/replay.js';
import type { Attempt, Incident, Replay } from './investigation.js';

/** The name of its mode. */
export const SCRIPTS = 'scripts';

export type ScriptRun = NonNullable<Replay['script']>;

/** Python 3.8 shows a script's path as it was typed, and any Python may leave a `./` in it. */
function isSameFile(a: string, b: string): boolean {
  const parts = (path: string) =>
    path
      .split(/[\\/]/)
      .filter(part => part !== '.')
      .join('/');
  return parts(a) === parts(b);
}

/** A cell may start several programs, so it is the one with the failing file that counts. */
export function reachOf(
  { reached, blocking, files }: ChildrenOutcome,
  failure: Incident | null
): ScriptRun['reach'] {
  const [finding] = failure?.findings ?? [];
  const file = finding?.frames.at(-1)?.file;
  if (finding?.action === 'fix-value') {
    return 'guarded';
  }
  if (!reached) {
    return 'missed';
  }
  if (file && !files.some(loaded => isSameFile(loaded, file))) {
    return 'unknown';
  }
  return blocking ? 'guarded' : 'unblocked';
}

/** Whether this attempt ended in the incident, in a script that is known to have been blocking. */
export function wasScriptBlocking(attempt: Attempt | undefined, incident: Incident): boolean {
  return attempt?.replay?.after === incident.id && attempt.replay.script?.reach === 'guarded';
}
