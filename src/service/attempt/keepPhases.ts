// The phases that have the kernel keep the files, before any cell of a replay runs.
import { UUID } from '@lumino/coreutils';
import { translatable } from '../../diagnosis/phrase.js';
import { abortable } from '../../kernel/abortable.js';
import { Problem } from '../../kernel/problems.js';
import { stateOf } from '../../model/blocking.js';
import { carryInto } from '../../model/carries.js';
import { wasEdited } from '../../model/history.js';
import { layoutOf } from '../../model/layout.js';
import { pathTo } from '../../model/lineage.js';
import type { ReplayBrief } from '../../model/replayBrief.js';
import { SCRIPTS } from '../../model/scriptRun.js';
import { storedForm } from '../../model/storedForm.js';
import { firstRunBegan } from '../../model/pastReplays.js';
import type { AttemptContext, Phase } from './phase.js';

/** The process that is about to end knows where its trainers write. */
export const survey: Phase = {
  name: 'survey',
  isNeeded: ({ request }) => Boolean(request.estimate) && !request.unprotected,
  async run(context, signal) {
    const { request, stop } = context;
    // A kernel that hangs must still be restarted. The new process checks the room again.
    const estimate = await abortable(
      AbortSignal.any([signal, stop]),
      () => request.estimate!
    ).catch(() => null);
    if (estimate && !estimate.enough) {
      throw new Problem(
        translatable('There is not enough room in %1 to keep your files. Nothing has run.'),
        estimate.folder
      );
    }
    context.scope = estimate?.scope;
  }
};

function briefFor({ kernel, request }: AttemptContext): ReplayBrief {
  const open = kernel.link.notebooks.cells();
  return {
    version: 1,
    origin: storedForm(kernel.investigation),
    cells: request.cells!.map(({ session, cellId, source, code, duration, error }) => ({
      session,
      cellId,
      source,
      code,
      duration,
      error
    })),
    layouts: kernel.investigation.layouts?.map(({ session }) => layoutOf(session, open)),
    keepsLog: request.modes.some(({ tools }) => tools),
    blocking: stateOf(kernel.status.blocking)
  };
}

/** Hands the plan to the kernel, which copies what may be overwritten. */
export const keep: Phase = {
  name: 'keep',
  isNeeded: ({ request }) => Boolean(request.cells),
  async run(context, deadline) {
    const { kernel, request, before, processEnded, scope = null } = context;
    const { investigation, link } = kernel;
    const signal = AbortSignal.any([deadline, processEnded]);
    const cells = request.cells!;
    const id = (await abortable(signal, () => link.isPython())) ? UUID.uuid4() : undefined;
    if (!id && !request.unprotected) {
      throw new Problem(translatable('Only a Python kernel can keep your files. No cell has run.'));
    }
    const since = firstRunBegan(investigation, before!);
    const edited = wasEdited(cells, pathTo(investigation, before!));
    const notebook = link.notebooks.path();
    const { leftOut, needs, remade, givenBack } = request;
    const short = needs && true;
    const { past = [], steps: former = [] } = carryInto(investigation, investigation.process) ?? {};
    // With no restart, the cells only add to what the process has.
    const steps = request.restart
      ? cells.map(({ repeats }) => past.findIndex(run => run.id === repeats))
      : former;
    kernel.dispatch({
      type: 'replay-began',
      replay: {
        total: cells.length,
        edited,
        leftOut,
        short,
        remade,
        givenBack,
        id,
        since,
        notebook
      },
      steps: steps.includes(-1) ? undefined : steps
    });
    const brief = briefFor(context);
    // If the answer is lost, the kernel may have begun, and must be told to end.
    context.replay = { id, brief, latest: null, halted: true };
    if (id) {
      const replay = {
        ...{ id, kernel: kernel.id, notebook, note: JSON.stringify(brief) },
        steps: cells.map(({ source, code = source, error, unsure, rebinds }) => ({
          code,
          error,
          unsure,
          rebinds
        })),
        short,
        givenBack: short && givenBack,
        children: request.modes.some(({ name }) => name === SCRIPTS) || undefined,
        awaitThreads: Boolean(before!.inThread)
      };
      const keeping = request.unprotected ? null : { since, scope };
      const refusal = await kernel.callAgent('replay.begin', { replay, keeping }, signal);
      if (refusal) {
        delete context.replay;
        kernel.dispatch({ type: 'replay-refused' });
        throw new Problem(
          translatable('No cell has run, because your files cannot be kept: %1'),
          refusal
        );
      }
      link.announceChange();
    }
  }
};
