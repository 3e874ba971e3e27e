import type { Phrase } from '../diagnosis/phrase.js';
import type { CarryProgress } from '../protocol/carry.js';
import type { Search } from '../protocol/cause.js';
import type { EnvironmentReading, Variables } from '../protocol/environment.js';
import type { Freed } from '../protocol/gpuMemory.js';
import type { FilesReport } from '../protocol/keptFiles.js';
import type { LaunchState } from '../protocol/routes.js';
import type { Snapshot } from '../protocol/snapshot.js';
import type { BlockingReason } from './blocking.js';
import type { Failure } from './incident.js';
import type {
  BlockingState,
  Carry,
  Cell,
  Closure,
  Execution,
  Incident,
  Investigation,
  Replay
} from './investigation.js';
import type { LogReading } from './loggedFailure.js';
import type { Recovery } from './recovery.js';
import type { DataCheck, PhaseName, ProbeName, Progress, Searching } from './state.js';
import type { Ending } from './verdict.js';

/** Everything that can change a kernel's state. Only the service sends these. */
export type KernelEvent =
  // From the kernel's messages.
  | { type: 'execution-changed'; execution: Execution }
  | { type: 'process-changed'; process: string }
  | { type: 'failure-seen'; failure: Failure }
  | { type: 'reconnected' }
  | { type: 'end-missed' }
  // From probes.
  | { type: 'history-counted'; more: boolean }
  | { type: 'history-recovered'; recovery: Recovery }
  | { type: 'launch-read'; launch: LaunchState }
  | { type: 'environment-read'; blocking: BlockingReason; environment: EnvironmentReading | null }
  | { type: 'snapshot-taken'; executionId: string; snapshot: Snapshot }
  | { type: 'death-examined'; execution: Execution; exit: number | null; gpuInvolved: boolean }
  | { type: 'log-read'; execution: Execution; reading: LogReading }
  | { type: 'probe-ended'; probe: ProbeName; problem: Phrase | null }
  // From an attempt.
  | { type: 'attempt-began'; restarts: boolean; replays: boolean }
  | { type: 'phase-began'; phase: PhaseName }
  | { type: 'launch-requested'; launch: LaunchState; fallback: Variables }
  | { type: 'saving-began'; carry: Carry }
  | { type: 'carry-advanced'; carrying: CarryProgress | null }
  // With no outcome, nothing was saved or no restart came.
  | { type: 'carry-ended'; id: string; outcome: Carry['outcome'] }
  | { type: 'rebuild-advanced'; cell: Progress['cell'] }
  | { type: 'rebuild-ended'; files: FilesReport | null }
  | { type: 'modes-entered'; modes: string[]; before: Incident | null }
  | {
      type: 'replay-began';
      replay: Pick<
        Replay,
        | 'total'
        | 'edited'
        | 'leftOut'
        | 'short'
        | 'remade'
        | 'givenBack'
        | 'id'
        | 'since'
        | 'notebook'
      >;
      /** Where variables were kept: the runs that its steps repeat. */
      steps?: number[];
    }
  | { type: 'replay-refused' }
  | { type: 'replay-recalled' }
  | { type: 'replay-adopted'; origin: Investigation }
  | { type: 'cell-began'; index: number; cell: NonNullable<Progress['cell']> }
  | { type: 'steps-counted'; begun: number }
  | { type: 'stop-requested' }
  | { type: 'replay-judged'; ending: Ending; blocking: BlockingState }
  | { type: 'attempt-ended'; problem: Phrase | null; refused: string | null }
  // From a search for the cause. It has no result if it ended before the kernel began it.
  | { type: 'search-advanced'; searching: Searching }
  | {
      type: 'search-ended';
      incident: string | null;
      search: Search | null;
      check: DataCheck | null;
      problem: Phrase | null;
    }
  // From the switch for guards.
  | { type: 'guards-chosen'; lasting: boolean }
  | { type: 'arming-began' }
  | { type: 'arming-ended'; armed: boolean }
  // From the user's other actions.
  | { type: 'incident-ended'; how: Closure['how']; incident: Incident; outputs: string[] }
  | { type: 'notebook-stored'; session: string | null; cells: Cell[] }
  | { type: 'freeing-began' }
  | { type: 'memory-freed'; freed: Freed | null }
  | { type: 'action-ended'; problem: Phrase | null };
