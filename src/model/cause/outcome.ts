// What a search amounts to. Only a whole sweep with no gaps clears the data.
import type { TranslationBundle } from '@jupyterlab/translation';
import type { Search } from '../../protocol/cause.js';

export type Outcome = 'found' | 'clean' | 'partly-clean' | 'unchecked' | 'stopped';

export function outcomeOf({ state, culprits, checked, gaps }: Search): Outcome {
  if (culprits.length) {
    return 'found';
  }
  if (state !== 'done') {
    return 'stopped';
  }
  const compared = checked.filter(
    ({ rows, against, raised }) => against.length && rows > (raised?.count ?? 0)
  );
  if (!compared.length) {
    return 'unchecked';
  }
  const whole = compared.filter(({ rows, total, raised }) => rows >= total && !raised);
  return whole.length === checked.length && !gaps.length ? 'clean' : 'partly-clean';
}

/** Empty where a culprit was found, since that has a headline of its own. */
export function outcomeText(search: Search, trans: TranslationBundle): string {
  const texts: Record<Outcome, string> = {
    found: '',
    clean: trans.__('No bad value was found in the data.'),
    'partly-clean': trans.__('No bad value was found, but not everything could be checked.'),
    unchecked: trans.__('Nothing could be checked, so the data is not ruled out.'),
    stopped: trans.__('The search stopped early, so the data is not ruled out.')
  };
  return texts[outcomeOf(search)];
}
