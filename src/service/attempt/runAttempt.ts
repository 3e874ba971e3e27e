import { translatable } from '../../diagnosis/phrase.js';
import { isInterrupt, phraseOf, Problem, Refusal } from '../../kernel/problems.js';
import { pendingCarry } from '../../model/carries.js';
import { isArmed } from '../../model/inForce.js';
import { unfinishedReplay } from '../../model/investigation.js';
import { needsNewProcess } from '../../model/modes.js';
import type { PhaseName } from '../../model/state.js';
import { endWithItsCell } from '../deletedCell.js';
import { discardCarry } from '../discardCarry.js';
import type { KernelService } from '../kernelService.js';
import { readBack, readBackEverywhere } from '../readBack.js';
import { follow } from './followPhase.js';
import { judge } from './judgePhase.js';
import { keep, survey } from './keepPhases.js';
import type {
  AttemptContext,
  AttemptRequest,
  AttemptTarget,
  Phase,
  ReplayContext
} from './phase.js';
import { rebuild } from './rebuildPhase.js';
import { replay } from './replayPhase.js';
import { restore, restoreRest } from './restorePhases.js';
import { save } from './savePhase.js';
import { arm, prepare, putBack, restart } from './startPhases.js';

const PHASES: Phase[] = [
  ...[survey, prepare, save, restart, restore, arm],
  ...[keep, replay, follow, judge, restoreRest, rebuild, putBack]
];

export type Deadlines = Record<PhaseName, number | null>;

export const DEADLINES_MS: Deadlines = {
  survey: 60_000,
  // The server holds a request for up to a minute while the kernel starts.
  prepare: 90_000,
  // Longer than the server takes to give up on a mode and start the kernel again.
  restart: 180_000,
  arm: 180_000,
  // Checkpoints can take minutes to copy, and a cell may train for hours.
  keep: null,
  rebuild: null,
  // The user sees these go on, and can skip a variable or do without them all.
  save: null,
  restore: null,
  replay: null,
  follow: null,
  judge: 30_000,
  'put-back': 30_000
};

const stops = new WeakMap<KernelService, AbortController>();

async function runPhase<Context extends ReplayContext>(
  phase: Phase<Context>,
  context: Context,
  limit: number | null
): Promise<void> {
  const { kernel } = context;
  const deadline = new AbortController();
  const late = new Problem(
    translatable('There was no answer in time. Check the connection to the server.')
  );
  const timer = limit === null ? undefined : setTimeout(() => deadline.abort(late), limit);
  kernel.dispatch({ type: 'phase-began', phase: phase.name });
  try {
    await phase.run(
      context,
      phase.always ? deadline.signal : AbortSignal.any([deadline.signal, kernel.closed])
    );
  } finally {
    clearTimeout(timer);
  }
}

/** Runs the phases that a request needs, in order. It never throws: the status says what failed. */
export async function runAttempt(
  target: AttemptTarget,
  request: AttemptRequest,
  deadlines = DEADLINES_MS
): Promise<void> {
  const { kernel } = target;
  if (kernel.status.progress || kernel.isDisposed) {
    return;
  }
  const control = new AbortController();
  const context: AttemptContext = {
    ...target,
    request,
    stop: control.signal,
    processEnded: kernel.processEnded
  };
  stops.set(kernel, control);
  kernel.dispatch({
    type: 'attempt-began',
    restarts: request.restart,
    replays: Boolean(request.cells ?? request.rebuild)
  });
  const errors: unknown[] = [];
  let armed = false;
  for (const phase of PHASES) {
    const halted =
      errors.length > 0 || context.stop.aborted || context.left.aborted || kernel.isDisposed;
    if ((phase.always || !halted) && phase.isNeeded(context)) {
      await runPhase(phase, context, deadlines[phase.name]).catch(error => errors.push(error));
      armed ||= phase === arm && !errors.length;
    }
  }
  // The first error is the cause. Being stopped is none.
  const error = errors.find(
    other => other !== context.stop.reason && !(context.stop.aborted && isInterrupt(other))
  );
  // A refusal can only be about what a mode asks of the launch. Guards ask nothing of it.
  const mode = request.modes.at(-1);
  const refused = error instanceof Refusal && mode && needsNewProcess(mode) ? mode.name : null;
  kernel.dispatch({
    type: 'attempt-ended',
    problem: error ? phraseOf(error) : null,
    refused
  });
  if (!request.cells) {
    endWithItsCell(kernel);
  }
  // A restart whose answer was lost may still come, and must find the file.
  if (pendingCarry(kernel.investigation)?.into === null && !context.restartBegan) {
    discardCarry(kernel);
  }
  // The kernel may be half way into its modes, or may have restarted since it was read back.
  // It also stops tracing NaNs by itself, once it has the answer.
  const mayDiffer = !armed || context.processEnded.aborted || isArmed(kernel, 'first_nan');
  if (mayDiffer && !kernel.isDisposed) {
    void readBackEverywhere(kernel);
  }
}

/** Finishes a replay or a restore that another tab or an earlier page began. It never throws. */
export async function resumeAttempt(kernel: KernelService): Promise<void> {
  const { id, stopAsked: halted } = unfinishedReplay(kernel.investigation) ?? {};
  // Until a restart has come, another tab may be about to make it, and the file is that tab's.
  const restarted = pendingCarry(kernel.investigation)?.into;
  if (!(id ?? restarted) || kernel.status.progress || kernel.isDisposed) {
    return;
  }
  const control = new AbortController();
  const context: ReplayContext = {
    ...{ kernel, stop: control.signal, processEnded: kernel.processEnded },
    replay: id ? { id, brief: null, latest: null, halted } : undefined
  };
  stops.set(kernel, control);
  kernel.dispatch({ type: 'attempt-began', restarts: false, replays: Boolean(id) });
  const errors: unknown[] = [];
  for (const phase of [follow, judge, restoreRest]) {
    if (phase.isNeeded(context)) {
      await runPhase(phase, context, DEADLINES_MS[phase.name]).catch(error => errors.push(error));
    }
  }
  const problem = errors.length ? phraseOf(errors[0]) : null;
  kernel.dispatch({ type: 'attempt-ended', problem, refused: null });
  if (!kernel.isDisposed) {
    void readBack(kernel);
  }
}

/** Asks the attempt that is under way to end. Each click interrupts, since a cell may catch one. */
export function stopAttempt(kernel: KernelService): void {
  const { progress } = kernel.status;
  if (progress) {
    kernel.dispatch({ type: 'stop-requested' });
    stops.get(kernel)!.abort();
    // While a save waits behind a cell of the user's, there is nothing of ours to interrupt.
    const waits =
      progress.phase === 'save' && kernel.investigation.history.at(-1)?.outcome === 'running';
    if (!waits && ['save', 'keep', 'replay', 'follow', 'rebuild'].includes(progress.phase)) {
      kernel.link.interrupt();
    }
  }
}
