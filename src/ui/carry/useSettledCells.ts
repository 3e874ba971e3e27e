import { useEffect, useState } from 'react';
import type { Cell } from '../../model/investigation.js';
import { useDocument } from '../common/scope.js';

const PAUSE_MS = 300;

/** The notebook's code cells as of the last pause in typing. A plan takes too long for each key. */
export function useSettledCells(): Cell[] {
  const document = useDocument();
  const [cells, setCells] = useState(() => document.codeCells);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    // Output changes the notebook too.
    const update = () => {
      const now = document.codeCells;
      setCells(former => (JSON.stringify(former) === JSON.stringify(now) ? former : now));
    };
    const onChange = () => {
      clearTimeout(timer);
      timer = setTimeout(update, PAUSE_MS);
    };
    const changed = document.notebook?.modelContentChanged;
    changed?.connect(onChange);
    update();
    return () => (clearTimeout(timer), void changed?.disconnect(onChange));
  }, [document]);
  return cells;
}
