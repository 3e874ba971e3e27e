import { pendingCarry } from '../model/carries.js';
import { debugMode } from '../model/inForce.js';
import { unfinishedReplay } from '../model/investigation.js';
import { endWithItsCell, openedHere } from './deletedCell.js';
import type { KernelService } from './kernelService.js';
import { assignFallback } from './fallback.js';
import { examineDeath, probe, probeLaunch } from './probes.js';
import { readBack, readBackAfter } from './readBack.js';
import { keepSnapshots } from './snapshots.js';

/** A tab that is hidden paints nothing. */
const PAINT_DEADLINE_MS = 100;

/** Asking the kernel takes time from the page, and the user is waiting for the headline. */
function afterPaint(work: () => void): void {
  void new Promise(resolve => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, document.hidden ? 0 : PAINT_DEADLINE_MS);
  }).then(work);
}

/** Whether a click, before a reload or in another tab, has changed the running process. */
function wasChangedByClick(kernel: KernelService): boolean {
  const { attempts, process } = kernel.investigation;
  return debugMode(kernel) !== 'off' || attempts.at(-1)?.process === process;
}

/** Runs each probe when it is due. The kernel is asked only after a failure or a click. */
export function keepUp(kernel: KernelService): void {
  const { executed, processChanged, reconnected, changedElsewhere } = kernel.link.news;
  const read = () => void readBack(kernel);
  const assign = () => void probe(kernel, 'assign', () => assignFallback(kernel));

  const catchUp = () => void import('./catchUp.js').then(module => module.catchUp(kernel));
  const resume = () =>
    (unfinishedReplay(kernel.investigation) ?? pendingCarry(kernel.investigation)?.into) &&
    catchUp();

  void probeLaunch(kernel).then(() => {
    if (wasChangedByClick(kernel)) {
      read();
      catchUp();
    }
  });
  kernel.failed.connect(() =>
    afterPaint(() => {
      read();
      if (kernel.investigation.missed || !kernel.status.counted) {
        catchUp();
      }
    })
  );
  kernel.failed.connect(() => openedHere.add(kernel));
  changedElsewhere.connect(read);
  changedElsewhere.connect(catchUp);
  // This comes before the new process answers, and so before the cells of Restart and Run All.
  reconnected.connect(assign);
  reconnected.connect(resume);
  resume();

  let processKnown = kernel.investigation.process !== null;
  processChanged.connect(() => {
    const restarted = processKnown;
    processKnown = true;
    assign();
    // An attempt reads back by itself.
    if (kernel.status.progress) {
      return;
    }
    endWithItsCell(kernel);
    resume();
    if (kernel.investigation.incident || wasChangedByClick(kernel)) {
      read();
    } else if (restarted) {
      void probeLaunch(kernel);
    }
  });

  executed.connect((_, execution) => {
    // A replay looks into a death by itself.
    if (execution.outcome === 'died' && !kernel.status.progress) {
      void examineDeath(kernel, execution);
    }
    if (execution.outcome === 'ok') {
      endWithItsCell(kernel);
    }
    // No restart came after the save, and this cell has outdated it.
    const isOutdated = execution.count && execution.outcome === 'ok' && !kernel.status.progress;
    if (isOutdated && pendingCarry(kernel.investigation)?.into === null) {
      void import('./discardCarry.js').then(({ discardCarry }) => discardCarry(kernel));
    }
    readBackAfter(kernel, execution);
  });

  keepSnapshots(kernel);
}
