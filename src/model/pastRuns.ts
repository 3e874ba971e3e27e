// Makes executions and failures of what the kernel says that it has run.
import { scanOutputs } from '../diagnosis/notebook.js';
import { joined, tracebackOf } from '../diagnosis/scan/outputScanner.js';
import type { Output } from '../diagnosis/types.js';
import { ranIn, sameCell } from './history.js';
import type { Failure } from './incident.js';
import type { Cell, Execution, Investigation } from './investigation.js';
import type { Recovery } from './recovery.js';

export interface PastRun {
  count: number;
  source: string;
  outputs: Output[];
  startedAt: number;
  unsure?: boolean;
  /** A replay's record knows these. IPython's history does not. */
  known?: Cell & Pick<Execution, 'duration' | 'outcome'>;
}

const NO_CELL = { session: null, cellId: null };

/** Of several cells with this source, the next one down is taken, as Run All would. */
function cellFor(
  source: string,
  cells: readonly Cell[],
  previous?: Cell
): (Cell & Pick<Execution, 'hasTwins'>) | undefined {
  // IPython drops the line ends after a cell's last line.
  const holds = (cell: Cell) => cell.source.trimEnd() === source.trimEnd();
  const start = cells.findIndex(cell => previous && sameCell(cell, previous)) + 1;
  const found = cells.slice(start).find(holds) ?? cells.find(holds);
  return found && cells.filter(holds).length > 1 ? { ...found, hasTwins: true } : found;
}

function endOf({ outputs }: PastRun): Pick<Execution, 'outcome' | 'error'> {
  const raised = outputs.find(output => output.output_type === 'error');
  if (!raised) {
    return { outcome: 'ok', error: null };
  }
  return {
    outcome: raised.ename === 'KeyboardInterrupt' ? 'interrupted' : 'failed',
    error: `${joined(raised.ename)}: ${joined(raised.evalue)}`.slice(0, 500).split('\n')[0]!
  };
}

export function recoveryOf(
  investigation: Investigation,
  process: string,
  runs: readonly PastRun[],
  cells: readonly Cell[]
): Recovery {
  const byCount = new Map(ranIn(investigation, process).map(run => [run.count!, run]));
  const failures: Failure[] = [];
  const watched = investigation.incident?.execution;
  for (const run of runs) {
    const { count, source, startedAt, outputs, known, unsure } = run;
    const seen = byCount.get(count);
    // A step that the kernel sent to itself was seen as code, which several cells may hold.
    const adds = known && (seen?.source !== known.source || (known.cellId && !seen.cellId));
    if (seen && seen.outcome !== 'running' && !adds) {
      continue;
    }
    const end = endOf(run);
    const found = scanOutputs(outputs, source);
    // A page that opens in the middle of a cell sees its error, and not which cell it is.
    const isWatched =
      found.length > 0 &&
      watched?.process === process &&
      watched.count === null &&
      watched.error === end.error;
    const execution: Execution = {
      ...{ id: isWatched ? watched.id : `${process}-${count}`, process, count, source, startedAt },
      ...{ duration: null, detached: false },
      ...(seen ?? known ?? cellFor(source, cells, byCount.get(count - 1)) ?? NO_CELL),
      ...(known && { hasTwins: undefined }),
      ...{ ...end, ...known, recovered: true, unsure }
    };
    byCount.set(count, execution);
    // A cell that has been edited since, in a kernel that went on working, has been dealt with.
    const stillCounts =
      execution.cellId !== null || run === runs.at(-1) || found.some(({ sticky }) => sticky);
    if (found.length && stillCounts) {
      failures.push({
        execution,
        found,
        traceback: outputs.map(tracebackOf).findLast(Boolean) ?? ''
      });
    }
  }
  const executions = [...byCount.values()].sort((a, b) => a.count! - b.count!);
  return { process, executions, failures };
}
