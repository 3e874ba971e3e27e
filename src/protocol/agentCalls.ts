import type { RestoreResult, SaveOrder, SaveResult, VariablesSurvey } from './carry.js';
import type { Search, SearchedFailure } from './cause.js';
import type { EnvironmentReading, Variables } from './environment.js';
import type { Freed, Holders } from './gpuMemory.js';
import type { FilesEstimate } from './keptFiles.js';
import type { Keeping, PastCells, ReplayAccount, ReplayOrder, StepOutcome } from './replay.js';
import type { Identity, SetupFacts, Versions } from './setupFacts.js';
import type { Snapshot } from './snapshot.js';

type NoArguments = Record<string, never>;

/**
 * Every function of the agent that the browser calls, as `module.function`. The arguments are the
 * function's parameters by name. tests/test_protocol.py holds the Python side to these types.
 */
export interface AgentCalls {
  'environment.read': { args: { name: string; others: string[] }; result: EnvironmentReading };
  'environment.assign': { args: { variables: Variables }; result: null };
  'snapshot.take': { args: { first_line: string; with_libraries: boolean }; result: Snapshot };
  /** With no failure, the code to check is that of the notebook's `cells`, run or not. */
  'cause.begin': { args: { failure: SearchedFailure | null; cells: string[] }; result: Search };
  /** It answers when the search ends, or after a tenth of a second. */
  'cause.poll': { args: NoArguments; result: Search };
  'cause.stop': { args: NoArguments; result: Search };
  'guards.arm': { args: NoArguments; result: null };
  'guards.disarm': { args: NoArguments; result: null };
  'eager.arm': { args: NoArguments; result: null };
  'first_nan.arm': { args: NoArguments; result: null };
  'anomaly.arm': { args: NoArguments; result: null };
  'cpu_run.arm': { args: NoArguments; result: null };
  'files.estimate': { args: { sources: string[]; since: number | null }; result: FilesEstimate };
  /** The result is why the files cannot be kept. Nothing has begun then. */
  'replay.begin': { args: { replay: ReplayOrder; keeping: Keeping | null }; result: string | null };
  /** It is not granted once the replay has ended, or the kernel has taken it over. */
  'replay.claim': {
    args: { index: number };
    result: { granted: boolean; previous: StepOutcome | null };
  };
  'replay.end': { args: { replay_id: string }; result: null };
  'replay.recall': {
    args: { kernel: string; notebook: string; wanted: string | null };
    result: ReplayAccount | null;
  };
  /** The path of a frame's file from `root`, or null if it is not there. The cell enters `folders`. */
  'children_paths.locate': {
    args: { file: string; line: number; source: string; folders: string[]; root: string };
    result: string | null;
  };
  'carry_survey.read': { args: { gpu: boolean }; result: VariablesSurvey };
  'carry.save': { args: { order: SaveOrder }; result: SaveResult };
  /** What cells of this process have made stays, unless `replace` is true or names it. */
  'carry.restore': { args: { kernel: string; replace: boolean | string[] }; result: RestoreResult };
  'carry.discard': { args: { kernel: string }; result: null };
  'past_cells.read': { args: NoArguments; result: PastCells };
  'holders.largest': { args: NoArguments; result: Holders };
  /** The result is null where PyTorch has no GPU memory to count. */
  'leftovers.release': { args: NoArguments; result: Freed | null };
  /** `probe` is the source of a script that the agent runs in a subprocess. */
  'setup_facts.read': { args: { probe: string }; result: SetupFacts };
  'identity.with_versions': { args: NoArguments; result: Versions & { identity: Identity } };
}

export type AgentCall = keyof AgentCalls;
