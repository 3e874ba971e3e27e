import type { TranslationBundle } from '@jupyterlab/translation';
import type { Phrase } from '../diagnosis/phrase.js';
import type { Diagnosis } from '../diagnosis/rule.js';
import { translated } from './translated.js';

export function translatedPhrase([text, ...values]: Phrase, trans: TranslationBundle): string {
  // eslint-disable-next-line jupyter/no-dynamic-translation -- the literals are in those modules
  return values.length ? trans.__(text, ...values) : translated(text, trans);
}

export function explanationOf(
  { explanation, phrases }: Diagnosis,
  trans: TranslationBundle
): string {
  return (
    phrases?.map(phrase => translatedPhrase(phrase, trans)).join(' ') ??
    translated(explanation, trans)
  );
}
