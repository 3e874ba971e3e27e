import { arrange } from './arrange.js';
import { joined, OutputScanner, type ReadAs } from './scan/outputScanner.js';
import type { Diagnosis } from './rule.js';
import type { Notebook, Output } from './types.js';

/** What saved outputs show, not yet arranged. Entries that are not outputs are passed over. */
export function scanOutputs(outputs: unknown, source = '', readAs: ReadAs = 'cell'): Diagnosis[] {
  const scanner = new OutputScanner(source, readAs);
  for (const output of Array.isArray(outputs) ? outputs : []) {
    if (typeof output === 'object' && output) {
      scanner.push(output as Output);
    }
  }
  return scanner.diagnoses();
}

/** Cells count in the notebook's order: saved execution counts are missing or repeat too often. */
export function diagnoseNotebook({ cells }: Notebook, readAs: ReadAs = 'log'): Diagnosis[] {
  return arrange(
    cells.flatMap((cell: Notebook['cells'][number] | null, index) =>
      scanOutputs(cell?.outputs, joined(cell?.source), readAs).map(found => ({
        ...found,
        cell: index
      }))
    )
  );
}
