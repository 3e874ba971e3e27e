import type { TranslationBundle } from '@jupyterlab/translation';

/** What no copy of a file can take back, and code that was not checked for it. */
const NEED_A_CHOICE = [
  'uploads',
  'deletes-remotely',
  'changes-a-database',
  'sends',
  'submits-a-job',
  'unread'
] as const;

/** In the order in which one line's hazards are listed. */
export const HAZARD_KINDS = [
  ...NEED_A_CHOICE,
  'starts-a-tracked-run',
  'installs',
  'downloads',
  'unzips',
  'waits-for-input',
  'resets-variables',
  'runs-a-script',
  'failed',
  'interrupted'
] as const;

export type HazardKind = (typeof HAZARD_KINDS)[number];

/** What is still there after a restart, once it has happened. */
export const FETCHING = new Set<HazardKind>(['installs', 'downloads', 'unzips']);

export interface Hazard {
  kind: HazardKind;
  /** The statement in question, on one line. */
  text: string;
  /** It has already happened, so the plan leaves it out unless the user asks for it. */
  done?: true;
}

export function needsChoice({ kind }: Hazard): boolean {
  return NEED_A_CHOICE.some(each => each === kind);
}

export function hazardLabels(trans: TranslationBundle): Record<HazardKind, string> {
  return {
    uploads: trans.__('Uploads'),
    'deletes-remotely': trans.__('Deletes on another machine'),
    'changes-a-database': trans.__('Changes a database'),
    sends: trans.__('Sends'),
    'submits-a-job': trans.__('Submits a job'),
    'starts-a-tracked-run': trans.__('Starts a new tracked run'),
    unzips: trans.__('Unzips only the files that are missing'),
    installs: trans.__('Installs'),
    downloads: trans.__('Downloads'),
    'waits-for-input': trans.__('Waits for input'),
    'resets-variables': trans.__('Changes a CUDA variable'),
    'runs-a-script': trans.__('Runs a script'),
    unread: trans.__('Too long to check, and may upload'),
    failed: trans.__('Failed last time'),
    interrupted: trans.__('Was interrupted, and may not end by itself')
  };
}
