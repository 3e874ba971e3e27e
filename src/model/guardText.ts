import { translatable, type Phrase } from '../diagnosis/phrase.js';
import type { GuardResult } from '../protocol/snapshot.js';
import type { Incident } from './investigation.js';

/** Null until the kernel has answered, and where only text arrives, as from a loader's worker. */
export function guardResultOf({
  snapshot,
  findings: [{ action, cause }]
}: Incident): GuardResult | null {
  const result = snapshot?.errors?.find(({ guard }) => guard?.cause === cause)?.guard;
  if (action !== 'fix-value' || !result) {
    return null;
  }
  // An explanation is shown above this, with the one fix.
  return snapshot?.explanation ? { ...result, fix: '' } : result;
}

export function guardPhrases(result: GuardResult): Phrase[] {
  const { operation, argument, variable, position, value, limit, bad, total, fix } = result;
  const where = position.length ? `${argument}[${position.join(', ')}]` : argument;
  const found: Phrase = variable
    ? [
        translatable('In %1, `%2` (your `%3`) is %4, but %5.'),
        operation,
        where,
        variable,
        value,
        limit
      ]
    : [translatable('In %1, `%2` is %3, but %4.'), operation, where, value, limit];
  const count: Phrase = [translatable('Bad values: %1 of %2.'), String(bad), String(total)];
  return [found, ...(position.length ? [count] : []), ...(fix ? [[fix] as Phrase] : [])];
}
