/** A text for the translator, in which `%1` stands for the first of the values after it. */
export type Phrase = [text: string, ...values: string[]];

/** Marks a text outside the rules for `npm run messages`. It is translated where it is shown. */
export const translatable = (text: string): string => text;
