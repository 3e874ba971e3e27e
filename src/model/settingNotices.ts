// The lines to name beside blocking mode. What the kernel saw outranks what their text suggests.
import { BLOCKING, type EnvironmentReading, type VariableChange } from '../protocol/environment.js';
import { stateOf, wasCleared, type BlockingReason } from './blocking.js';
import type { Execution, Place } from './investigation.js';
import { failedSettings, isLate, mayTurnBlockingOff, ownSettings } from './ownSettings.js';
import type { Mistake } from './settingMistakes.js';

export interface Notice {
  mistake: Mistake | 'clears';
  name: string;
  written: string;
  value: string;
  place: Place | null;
  file?: VariableChange['file'];
}

function placeOf({ cell }: VariableChange, executions: readonly Execution[]): Place | null {
  const execution = executions.findLast(({ count }) => count === cell?.count);
  if (!cell || !execution) {
    return null;
  }
  const { session, cellId, source } = execution;
  // IPython drops a cell's leading blank lines before it counts.
  const blank = source.split('\n').findIndex(line => line.trim());
  return { session, cellId, source, line: cell.line + blank };
}

function seenByKernel(
  mistake: Notice['mistake'],
  change: VariableChange | null | undefined,
  executions: readonly Execution[]
): Notice | undefined {
  const place = change ? placeOf(change, executions) : null;
  return change && (place ?? change.file)
    ? {
        mistake,
        name: BLOCKING,
        written: BLOCKING,
        value: change.value ?? '',
        place,
        file: change.file
      }
    : undefined;
}

/** The line that undid blocking mode, or that set it too late. */
function decisiveLine(
  executions: readonly Execution[],
  blocking: BlockingReason,
  watch: EnvironmentReading['watch']
): Notice | undefined {
  if (!wasCleared(blocking)) {
    const late = blocking === 'set-late' && watch?.afterStart?.value === '1';
    return late ? seenByKernel('too-late', watch.afterStart, executions) : undefined;
  }
  const change = [watch?.beforeStart, watch?.afterStart].find(seen => seen && seen.value !== '1');
  const written = () => {
    const candidates = ownSettings(executions).filter(mayTurnBlockingOff);
    const setting = candidates.findLast(({ runs }) => runs) ?? candidates.at(-1);
    return setting && { ...setting, mistake: 'clears' as const };
  };
  return seenByKernel('clears', change, executions) ?? written();
}

export function settingNotices(
  executions: readonly Execution[],
  blocking: BlockingReason,
  reading: EnvironmentReading | null
): Notice[] {
  const decisive = decisiveLine(executions, blocking, reading?.watch);
  // The kernel found CUDA not yet started after so many cells, whatever they seem to do.
  const beforeStart = reading && !reading.cudaStarted ? (reading.cellsRun ?? 0) : 0;
  const failed = failedSettings(executions).filter(setting => {
    const settled = setting.name === BLOCKING && (decisive ?? stateOf(blocking) === 'on');
    const early = !setting.statement.deferred && setting.execution.count! <= beforeStart;
    return !isLate(setting) || !(settled || early);
  });
  return [...(decisive ? [decisive] : []), ...(failed as Notice[])];
}
