import type { Mode } from '../model/modes.js';
import type { DocumentService } from '../service/documentService.js';
import type { Host } from './host.js';
import type { Situation } from './situation.js';

/** Steps that are due `first` go above those that are due `then`. */
export type Urgency = 'first' | 'then';

/** One thing that a user can do. Its texts are marked with `translatable`. */
export interface Step {
  label: string;
  /** Sentences under the button that say what it costs. */
  cost: string[];
  /** It restarts the kernel at a click, so the choice to keep the variables goes beside it. */
  restarts?: boolean;
  /** Whether to propose it. `above` are the steps that have been proposed already. */
  due(situation: Situation, above: readonly Step[]): Urgency | false;
  /** Absent where the step is advice, and there is nothing to click. */
  run?(host: Host, document: DocumentService): Promise<void> | void;
  /** The modes that it puts the kernel in. The last is the one that sets it apart. */
  modes?: readonly Mode[];
}

/** A step that shows a plan, and then replays it in its modes. */
export interface ReplayStep extends Step {
  modes: readonly Mode[];
  /** What it does, shown above the plan. */
  detail: string;
}

export function isReplay(step: Step): step is ReplayStep {
  return 'detail' in step;
}
