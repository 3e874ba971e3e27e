// Runs the cells that make lost variables again. The kernel keeps the files, as in a replay.
import { UUID } from '@lumino/coreutils';
import { translatable } from '../../diagnosis/phrase.js';
import { Problem } from '../../kernel/problems.js';
import type { Execution } from '../../model/investigation.js';
import { lineageOf } from '../../model/lineage.js';
import { recall } from '../recall.js';
import type { AttemptContext, Phase } from './phase.js';
import { runCell } from './runCell.js';

async function sendCells(context: AttemptContext, signal: AbortSignal): Promise<void> {
  const { kernel, request, stop, left } = context;
  for (const [index, cell] of request.rebuild!.entries()) {
    const isCutOff = () => stop.aborted || left.aborted;
    if (isCutOff() || !(await kernel.callAgent('replay.claim', { index }, signal)).granted) {
      return;
    }
    const { source, duration } = cell;
    kernel.dispatch({
      type: 'rebuild-advanced',
      cell: { source, duration, startedAt: Date.now() }
    });
    const seen = { execution: null as Execution | null, traceback: '', stderr: '' };
    await runCell(context, cell, seen, signal);
    if (seen.execution?.outcome === 'failed') {
      throw new Problem(
        translatable('A cell failed, so the rest did not run: %1'),
        seen.execution.error!
      );
    }
    if (seen.execution?.outcome !== 'ok') {
      return;
    }
  }
}

export const rebuild: Phase = {
  name: 'rebuild',
  isNeeded: ({ request }) => Boolean(request.rebuild),
  async run(context, deadline) {
    const { kernel, request, processEnded } = context;
    const { investigation, link } = kernel;
    const signal = AbortSignal.any([deadline, processEnded]);
    const id = UUID.uuid4();
    const where = { kernel: kernel.id, notebook: link.notebooks.path() };
    const steps = request.rebuild!.map(({ source, code = source, rebinds }) => ({
      code,
      error: null,
      rebinds
    }));
    const began = lineageOf(investigation, investigation.process)[0]?.startedAt;
    try {
      const refusal = await kernel.callAgent(
        'replay.begin',
        {
          replay: { id, ...where, note: '', steps, awaitThreads: false },
          keeping: { since: began ? began / 1000 : null, scope: null }
        },
        signal
      );
      if (refusal) {
        throw new Problem(
          translatable('No cell has run, because your files cannot be kept: %1'),
          refusal
        );
      }
      await sendCells(context, signal);
    } finally {
      await kernel.callAgent('replay.end', { replay_id: id }, signal);
      const account = await recall(kernel, id, signal);
      kernel.dispatch({ type: 'rebuild-ended', files: account?.id === id ? account.files : null });
    }
  }
};
