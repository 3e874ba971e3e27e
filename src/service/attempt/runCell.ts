import { joined, tracebackOf } from '../../diagnosis/scan/outputScanner.js';
import type { Output } from '../../diagnosis/types.js';
import { abortable } from '../../kernel/abortable.js';
import { ProcessEnded } from '../../kernel/problems.js';
import type { Cell, Execution } from '../../model/investigation.js';
import type { ReplayedCell } from '../../model/replayEnding.js';
import type { AttemptContext } from './phase.js';

const KEPT_STDERR = 100_000;

/**
 * Runs one cell, and fills in `seen` as it goes, so that a wait that ends early loses nothing.
 * Errors are taken from the kernel's messages, because `%%capture` and `%run` report success.
 */
export async function runCell(
  { kernel, session, stop }: AttemptContext,
  cell: Cell & { code?: string },
  seen: Pick<ReplayedCell, 'execution' | 'traceback' | 'stderr'>,
  signal: AbortSignal
): Promise<void> {
  const onExecuted = (_: unknown, execution: Execution) => {
    const ours = seen.execution
      ? execution.id === seen.execution.id
      : execution.source === cell.source && execution.outcome === 'running';
    seen.execution = ours ? execution : seen.execution;
  };
  const onOutput = (
    _: unknown,
    { execution, output }: { execution: Execution; output: Output }
  ) => {
    if (execution.id === seen.execution?.id) {
      seen.traceback ||= tracebackOf(output);
      if (output.name === 'stderr') {
        seen.stderr = (seen.stderr + joined(output.text)).slice(-KEPT_STDERR);
      }
    }
  };
  const { executed, output } = kernel.link.news;
  executed.connect(onExecuted);
  output.connect(onOutput);
  try {
    await abortable(AbortSignal.any([signal, kernel.processEnded]), () => session.run(cell, stop));
  } catch (error) {
    // The end of the process is the cell's outcome, and no failure of the replay.
    if (!(error instanceof ProcessEnded) && seen.execution?.outcome !== 'died') {
      throw error;
    }
  } finally {
    executed.disconnect(onExecuted);
    output.disconnect(onOutput);
  }
}
