// Waits until the kernel says that a replay is over and its files are back.
import { joined, tracebackOf } from '../../diagnosis/scan/outputScanner.js';
import { abortable } from '../../kernel/abortable.js';
import { ConnectionLost, isInterrupt, ProcessEnded } from '../../kernel/problems.js';
import { ranIn } from '../../model/history.js';
import type { ReplayedCell } from '../../model/replayEnding.js';
import type { ReplayAccount } from '../../protocol/replay.js';
import type { KernelService } from '../kernelService.js';
import { probeLaunch } from '../probes.js';
import { adopt, briefOf, recall, recoverReplay } from '../recall.js';
import type { Phase, ReplayContext } from './phase.js';

/** The kernel answers only between steps, so this is no rate of polling while a cell runs. */
const BETWEEN_QUESTIONS_MS = 300;
const NEXT_PROCESS_MS = 60_000;

/** A request that is sent during a restart can lose its reply. */
function processAfter(
  kernel: KernelService,
  former: string | null,
  signal: AbortSignal
): Promise<void> {
  let stopWaiting = () => {};
  const wait = () =>
    new Promise<void>(resolve => {
      const check = () => kernel.investigation.process === former || resolve();
      const timer = setTimeout(resolve, NEXT_PROCESS_MS);
      stopWaiting = () => (clearTimeout(timer), kernel.changed.disconnect(check));
      kernel.changed.connect(check);
      check();
    });
  return abortable(signal, wait).finally(() => stopWaiting());
}

async function ask(context: ReplayContext, signal: AbortSignal): Promise<ReplayAccount | null> {
  const { kernel, stop } = context;
  const { id, halted } = context.replay!;
  const { process } = kernel.investigation;
  let reconnected = false;
  const onReconnected = () => (reconnected = true);
  kernel.link.news.reconnected.connect(onReconnected);
  try {
    if (halted || stop.aborted) {
      await kernel.callAgent('replay.end', { replay_id: id! }, signal);
    }
    return await recall(kernel, id!, signal);
  } catch (error) {
    const replyLost = error instanceof ConnectionLost && reconnected;
    if (error instanceof ProcessEnded) {
      await processAfter(kernel, process, signal);
    } else if (!replyLost && !isInterrupt(error)) {
      throw error;
    }
  } finally {
    kernel.link.news.reconnected.disconnect(onReconnected);
  }
  return ask(context, signal);
}

async function untilOver(
  context: ReplayContext,
  signal: AbortSignal
): Promise<ReplayAccount | null> {
  const { kernel } = context;
  const replay = context.replay!;
  let [next, shown] = [Infinity, ''];
  // Short steps can pass between two answers, so the running one is told by its code.
  const showStep = () => {
    const running = kernel.investigation.history.at(-1);
    const cells = running?.outcome === 'running' && running.id !== shown ? replay.brief?.cells : [];
    const index = (cells ?? []).findIndex(
      ({ source, code }, at) => at >= next && [source, code].includes(running!.source)
    );
    if (index >= 0) {
      const { source, duration } = cells![index]!;
      [next, shown] = [index + 1, running!.id];
      kernel.dispatch({
        type: 'cell-began',
        index,
        cell: { source, duration, startedAt: Date.now() }
      });
    }
  };
  kernel.changed.connect(showStep);
  try {
    for (;;) {
      const account = await ask(context, signal);
      if (account && account.id !== replay.id) {
        // Another tab has begun a later replay since.
        adopt(kernel, account);
        Object.assign(replay, { id: account.id, brief: null, latest: null, halted: false });
      }
      replay.brief ??= account && briefOf(kernel, account);
      if (!account || account.ended) {
        return account;
      }
      next = account.steps.length;
      showStep();
      await abortable(signal, () => new Promise(done => setTimeout(done, BETWEEN_QUESTIONS_MS)));
    }
  } finally {
    kernel.changed.disconnect(showStep);
  }
}

/** The last step that began, as this tab saw it or else as the kernel tells it. */
async function lastStep(
  { kernel, replay }: ReplayContext,
  account: ReplayAccount,
  signal: AbortSignal
): Promise<ReplayedCell | null> {
  const [latest, brief, outcome] = [replay!.latest, replay!.brief!, account.steps.at(-1)];
  const seen = latest?.execution;
  if (!outcome || (seen && seen.outcome !== 'running' && seen.count! >= outcome.count)) {
    return latest && { ...latest, outcome: seen?.count === outcome?.count ? outcome : undefined };
  }
  await probeLaunch(kernel, signal);
  const cutOff = kernel.status.launch.exit === null ? 'interrupted' : 'died';
  const { outputs = [] } = (await recoverReplay(kernel, account, brief, cutOff, signal)) ?? {};
  const ran = ranIn(kernel.investigation, brief.origin.process);
  return {
    execution: ran.findLast(({ count }) => count === outcome.count) ?? null,
    traceback: outputs.map(tracebackOf).findLast(Boolean) ?? '',
    stderr: joined(outputs.find(({ name }) => name === 'stderr')?.text),
    earlierError: brief.cells[account.steps.length - 1]!.error,
    isLast: account.steps.length === brief.cells.length,
    outcome
  };
}

export const follow: Phase<ReplayContext> = {
  name: 'follow',
  always: true,
  isNeeded: ({ replay, kernel }) =>
    Boolean(replay?.id) && !replay!.unreachable && !kernel.isDisposed,
  async run(context, deadline) {
    const { kernel, processEnded } = context;
    const replay = context.replay!;
    const signal = AbortSignal.any([deadline, kernel.closed]);
    if (replay.brief && (processEnded.aborted || replay.latest?.execution?.outcome === 'died')) {
      await processAfter(kernel, replay.brief.origin.process, signal);
    }
    const account = await untilOver(context, signal);
    if (account) {
      replay.latest = await lastStep(context, account, signal);
      kernel.dispatch({ type: 'steps-counted', begun: account.steps.length });
    }
    replay.over = {
      files: account?.files ?? null,
      processEnded: replay.brief?.origin.process !== kernel.investigation.process
    };
  }
};
