import type { TranslationBundle } from '@jupyterlab/translation';

/** For text from the modules that know no translator, such as the rules. */
export function translated(text: string, trans: TranslationBundle): string {
  // The translator would take "%1" and "%%" for placeholders.
  if (/%[\d%]/.test(text)) {
    return text;
  }
  // eslint-disable-next-line jupyter/no-dynamic-translation -- the literals are in those modules
  return trans.__(text);
}
