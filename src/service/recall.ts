// Asks the kernel for its own account of a replay, and of the cells that it has run.
import { translatable } from '../diagnosis/phrase.js';
import { Problem } from '../kernel/problems.js';
import type { Execution } from '../model/investigation.js';
import { recoveryOf, type PastRun } from '../model/pastRuns.js';
import { readBrief, type ReplayBrief } from '../model/replayBrief.js';
import type { ReplayAccount } from '../protocol/replay.js';
import type { KernelService } from './kernelService.js';

export function recall(
  kernel: KernelService,
  wanted: string | null,
  signal?: AbortSignal
): Promise<ReplayAccount | null> {
  const notebook = kernel.link.notebooks.path();
  return kernel.callAgent('replay.recall', { kernel: kernel.id, notebook, wanted }, signal);
}

export function briefOf({ link }: KernelService, { note }: ReplayAccount): ReplayBrief {
  const brief = readBrief(note, link.notebooks.cells());
  if (!brief) {
    throw new Problem(translatable('A later release of CUDA Triage began the last replay.'));
  }
  return brief;
}

export function adopt(kernel: KernelService, account: ReplayAccount): void {
  kernel.dispatch({ type: 'replay-adopted', origin: briefOf(kernel, account).origin });
}

async function pastRuns(kernel: KernelService, signal?: AbortSignal): Promise<PastRun[]> {
  const { startedAt, cells } = await kernel.callAgent('past_cells.read', {}, signal);
  await kernel.settled();
  return cells.map(cell => ({ ...cell, startedAt }));
}

function record(kernel: KernelService, process: string, runs: PastRun[]): void {
  const cells = kernel.link.notebooks.cells();
  const recovery = recoveryOf(kernel.investigation, process, runs, cells);
  kernel.dispatch({ type: 'history-recovered', recovery });
}

export async function recoverHistory(kernel: KernelService): Promise<void> {
  const runs = await pastRuns(kernel);
  record(kernel, kernel.investigation.process!, runs);
}

/**
 * Recovers the history up to the replay's last step, so that later cells do not sway its verdict.
 * `cutOff` is the outcome of a step in which the process ended. The result is that last step.
 */
export async function recoverReplay(
  kernel: KernelService,
  { steps }: ReplayAccount,
  { origin, cells }: ReplayBrief,
  cutOff: Execution['outcome'],
  signal: AbortSignal
): Promise<PastRun | undefined> {
  const past =
    origin.process === kernel.investigation.process ? await pastRuns(kernel, signal) : [];
  const byCount = new Map(past.map(run => [run.count, run]));
  steps.forEach(({ count, startedAt, duration, outcome, raised }, index) => {
    const { session, cellId, source } = cells[index]!;
    const shown = byCount.get(count)?.outputs ?? [];
    const printed = shown.filter(output => output.output_type !== 'error');
    byCount.set(count, {
      ...{ count, source, startedAt, outputs: raised ? [...printed, raised] : printed },
      known: {
        session,
        cellId,
        source,
        duration,
        outcome: outcome === 'running' ? cutOff : outcome
      }
    });
  });
  const last = steps.at(-1)?.count ?? 0;
  const runs = [...byCount.values()].filter(({ count }) => count <= last);
  record(kernel, origin.process!, runs);
  if (past.length) {
    kernel.dispatch({ type: 'history-counted', more: runs.length < byCount.size });
  }
  return byCount.get(last);
}
