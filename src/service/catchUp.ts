// Finds out what a kernel did while this tab was not watching.
import { translatable } from '../diagnosis/phrase.js';
import { Problem } from '../kernel/problems.js';
import { pendingCarry } from '../model/carries.js';
import { lastCount } from '../model/history.js';
import { unfinishedReplay, type Investigation } from '../model/investigation.js';
import { resumeAttempt } from './attempt/runAttempt.js';
import type { KernelService } from './kernelService.js';
import { probe } from './probes.js';
import { adopt, recall, recoverHistory } from './recall.js';

/** Asks whether the kernel has run cells that this tab did not see. It runs no code. */
export function countCells(kernel: KernelService): Promise<boolean> {
  return probe(kernel, 'history', async () => {
    const { processEnded, link, investigation } = kernel;
    const { closure, process } = investigation;
    // Another tab saw the cells up to an incident's end.
    const asked = Math.max(
      lastCount(investigation),
      closure?.process === process ? closure.count : 0
    );
    const more = (await link.isPython()) && (await link.hasRunMoreThan(asked));
    // A cell that began meanwhile has shown its count, and that settles it.
    if (!processEnded.aborted && !kernel.status.counted) {
      kernel.dispatch({ type: 'history-counted', more });
    }
  });
}

function knows({ attempts, closure }: Investigation, id: string): boolean {
  return closure?.replay === id || attempts.some(({ replay }) => replay?.id === id);
}

/** Takes over a replay that is under way or ended unseen, and then recovers the history. */
export function catchUp(kernel: KernelService): Promise<boolean> {
  return probe(kernel, 'history', async () => {
    const isPython = await kernel.link.isPython();
    if (!isPython && (kernel.investigation.missed || kernel.investigation.replayElsewhere)) {
      throw new Problem(translatable('Only a Python kernel can be asked.'));
    }
    if (!isPython || kernel.status.progress) {
      return;
    }
    const { investigation } = kernel;
    const isOwn = unfinishedReplay(investigation) ?? pendingCarry(investigation)?.into;
    const account = isOwn ? null : await recall(kernel, null);
    if (account && !knows(kernel.investigation, account.id) && !kernel.status.progress) {
      adopt(kernel, account);
    }
    kernel.dispatch({ type: 'replay-recalled' });
    await resumeAttempt(kernel);
    if (!kernel.status.counted) {
      await countCells(kernel);
    }
    if (kernel.investigation.missed && !kernel.status.progress) {
      await recoverHistory(kernel);
    }
  });
}
