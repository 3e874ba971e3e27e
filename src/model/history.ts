import { brokeKernel } from './brokeKernel.js';
import type { Cell, Execution, Incident, Investigation } from './investigation.js';

export const MAX_EXECUTIONS = 1000;
export const MAX_SOURCE_CHARACTERS = 500_000;

/** The newest executions that fit within the bounds. */
export function bounded(history: Execution[]): Execution[] {
  let start = history.length;
  let characters = 0;
  while (start > Math.max(0, history.length - MAX_EXECUTIONS)) {
    characters += history[start - 1]!.source.length;
    if (characters > MAX_SOURCE_CHARACTERS) {
      break;
    }
    start--;
  }
  return start ? history.slice(start) : history;
}

function appended(history: Execution[], execution: Execution): Execution[] {
  const kept = bounded([...history, execution]);
  // A cell that is over the bound by itself may be the one that fails, and its bar needs it.
  return kept.length ? kept : [execution];
}

/** The count of the latest cell that the running process is known to have begun. */
export function lastCount({ history, process }: Investigation): number {
  return history.findLast(execution => execution.process === process)?.count ?? 0;
}

export function withExecution(investigation: Investigation, execution: Execution): Investigation {
  if (execution.count === null) {
    return investigation;
  }
  const { history } = investigation;
  const began = execution.outcome === 'running';
  const index = began ? -1 : history.findLastIndex(({ id }) => id === execution.id);
  return {
    ...investigation,
    ...(began && execution.count > lastCount(investigation) + 1 && { missed: true }),
    history: index < 0 ? appended(history, execution) : history.with(index, execution)
  };
}

/** Starts a new process. Older history stays only if it led to the incident, or to a death. */
export function withProcess(investigation: Investigation, process: string): Investigation {
  const last = investigation.history.at(-1);
  const died = last?.outcome === 'died' && last.process === investigation.process;
  const kept = [investigation.incident?.execution.process, died && last.process];
  const history = investigation.history.filter(execution => kept.includes(execution.process));
  return { ...investigation, process, history, warnings: [], missed: false };
}

export function ranIn({ history }: Investigation, process: string | null): Execution[] {
  return history.filter(execution => execution.process === process);
}

/** Whether these are all that a process ran, from its first cell on. */
export function isComplete(executions: readonly Execution[]): boolean {
  return executions.every((execution, index) => execution.count === index + 1);
}

export function sameCell(a: Pick<Execution, 'session' | 'cellId'>, b: typeof a): boolean {
  return a.cellId !== null && a.cellId === b.cellId && a.session === b.session;
}

/** The cell that holds this source. Of several, none is chosen. */
export function cellWith(source: string, cells: readonly Cell[]): Partial<Execution> | undefined {
  const [first, twin] = cells.filter(cell => cell.source === source);
  return twin ? { hasTwins: true } : first;
}

/** Code that no cell is known to hold, as in a console, is known by its text. */
export function isRunOf(run: Cell, cell: Cell): boolean {
  return cell.cellId === null
    ? cell.source !== '' && run.source === cell.source
    : sameCell(run, cell);
}

export function latestRunOf(history: readonly Execution[], cell: Cell): Execution | undefined {
  return history.findLast(run => isRunOf(run, cell));
}

/** Whether the failing cell has since run to its end, in a kernel that the failure had not broken. */
export function ranCleanSince(
  { history }: Investigation,
  { execution, findings }: Incident
): boolean {
  const latest = latestRunOf(history, execution);
  const healthy = !brokeKernel({ findings }) || latest?.process !== execution.process;
  // A twin's clean run would pass for the failing cell's.
  const isKnown = execution.cellId !== null || !execution.hasTwins;
  return (
    isKnown && latest?.outcome === 'ok' && !latest.unsure && latest.id !== execution.id && healthy
  );
}

/** What the incident's process ran, up to and with the failure. */
export function leadUp(investigation: Investigation, { execution }: Incident): Execution[] {
  const ran = ranIn(investigation, execution.process);
  return ran.slice(0, ran.findIndex(({ id }) => id === execution.id) + 1);
}

/** Whether any of these cells now has code that it never ran with. */
export function wasEdited(cells: readonly Cell[], ran: readonly Execution[]): boolean {
  return cells.some(cell => {
    const earlier = ran.filter(run => sameCell(run, cell));
    return earlier.length > 0 && earlier.every(({ source }) => source !== cell.source);
  });
}
