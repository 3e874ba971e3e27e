import React from 'react';
import type { MemoryFigures } from '../../diagnosis/memoryFigures.js';
import { shortageText } from '../../diagnosis/shortageText.js';
import { translatedPhrase } from '../../model/translatedPhrases.js';
import { useTrans } from './scope.js';

export function Shortage({ figures }: { figures: MemoryFigures | null }): React.JSX.Element | null {
  const trans = useTrans();
  const phrase = shortageText(figures);
  return phrase && <p>{translatedPhrase(phrase, trans)}</p>;
}
