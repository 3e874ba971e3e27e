import { shortageOf } from '../memoryFigures.js';
import { composed } from '../composed.js';
import type { Phrase } from '../phrase.js';
import type { Diagnosis } from '../rule.js';
import type { Check } from '../types.js';
import type { Candidate } from './candidates.js';
import { frameworkOf, type Clue } from './clues.js';

export const MAX_CHECKS = 3;

/** What a live kernel says of itself. It outranks what the text suggests. */
export interface Installation {
  /** As in "Linux x86_64". */
  system: string;
  packages: Record<string, string>;
  wheels?: Record<string, { cuda?: string[] }>;
}

/** A check to show. `phrase` is its text with the values kept apart, for the translator. */
export type ChosenCheck = Check & { phrase?: Phrase };

type Grounds = Pick<Diagnosis, 'checks' | 'clues'> & Partial<Pick<Diagnosis, 'memory'>>;

const SYSTEMS = ['windows', 'mac', 'linux'] as const;

function withKernel(clues: Clue[], { system, wheels }: Installation): Clue[] {
  return [
    ...clues.filter(clue => !SYSTEMS.some(name => name === clue)),
    system.startsWith('Windows') ? 'windows' : system.startsWith('Darwin') ? 'mac' : 'linux',
    ...(wheels?.torch?.cuda?.length ? (['cuda-torch'] as const) : [])
  ];
}

function isInstalled([name, least = '0']: [string, string?], { packages }: Installation): boolean {
  const version = packages[name];
  return version !== undefined && version.localeCompare(least, 'en', { numeric: true }) >= 0;
}

/** The likeliest checks that fit a failure's circumstances. */
export function chooseChecks(found: Grounds, kernel?: Installation): ChosenCheck[] {
  const { clues: inText = [], memory } = found;
  const clues = kernel ? withKernel(inText, kernel) : inText;
  const framework = frameworkOf(clues) ?? (!kernel || kernel.packages.torch ? 'torch' : undefined);
  const system = SYSTEMS.find(name => clues.includes(name)) ?? 'linux';
  const shortage = memory ? shortageOf(memory) : 'unknown';
  const fits = (check: Candidate) =>
    (check.framework?.some(name => name === framework) ?? true) &&
    (check.system ?? system) === system &&
    (check.given?.some(clue => clues.includes(clue)) ?? true) &&
    !check.without?.some(clue => clues.includes(clue)) &&
    (check.shortage?.includes(shortage) ?? true) &&
    !(kernel && check.unlessInstalled && isInstalled(check.unlessInstalled, kernel));
  // A rule may list one check twice: early under a condition, and later for every case.
  return found.checks
    .filter(fits)
    .filter((check, index, all) => all.findIndex(({ text }) => text === check.text) === index)
    .slice(0, MAX_CHECKS)
    .map(({ text, snippet, values }) => ({
      text: values ? composed([[text, ...values]]).explanation : text,
      ...(snippet && { snippet }),
      ...(values && { phrase: [text, ...values] satisfies Phrase })
    }));
}
