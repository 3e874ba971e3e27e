import type { Phrase } from './phrase.js';

/** An explanation of several parts: joined in English, and kept apart for the translator. */
export function composed(phrases: Phrase[]): { explanation: string; phrases: Phrase[] } {
  const kept = phrases.filter(([text]) => text);
  const sentences = kept.map(([text, ...values]) =>
    text.replace(/%(\d)/g, (_, position: string) => values[Number(position) - 1] ?? '')
  );
  return { explanation: sentences.join(' ').trim(), phrases: kept };
}
