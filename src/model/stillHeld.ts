// What to do next where "Free memory" has left most of the memory where it was.
import { formatBytes } from '../diagnosis/bytes.js';
import { translatable, type Phrase } from '../diagnosis/phrase.js';
import type { Freed, Holders } from '../protocol/gpuMemory.js';

type Variable = Holders['variables'][number];

export interface NextStep {
  /** Backticks mark code. */
  text: Phrase;
  /** Python for the user to copy. */
  code?: string;
}

const WORTH_DELETING = 2 ** 20;
/** Libraries such as cuBLAS keep workspaces in PyTorch's memory, which no variable holds. */
const WORKSPACES = 128 * 2 ** 20;
/** These are mostly results, which are cheaper to lose than a model or an optimiser. */
const PLAIN_DATA = ['Tensor', 'list', 'tuple', 'dict', 'set', 'deque', 'defaultdict'];
/** The kernel cuts a name at 80 characters, and any text can be a key of `globals()`. */
const WHOLE_NAME = /^[\p{ID_Start}_]\p{ID_Continue}{0,78}$/u;

function namedBytes({ variables, smaller, traceback, outputs }: Holders): number {
  return variables.reduce((sum, { bytes }) => sum + bytes, smaller + traceback + outputs);
}

export function unnamedBytes(holders: Holders): number {
  return Math.max(0, (holders.allocated ?? 0) - namedBytes(holders));
}

function deleting({ name }: Variable, text: string, bytes: number): NextStep {
  return { text: [text, name, formatBytes(bytes)], code: `del ${name}` };
}

/** Null if more was freed than is left. */
export function nextStepAfter(freed: Freed, holders: Holders): NextStep | null {
  const [named, unnamed] = [namedBytes(holders), unnamedBytes(holders)];
  if (Math.max(freed.allocated, freed.reserved) > named + unnamed) {
    return null;
  }
  const variables = holders.variables.filter(({ name }) => WHOLE_NAME.test(name));
  const keeper = variables.find(({ graph }) => graph);
  if (keeper && unnamed > Math.max(named / 2, WORTH_DELETING)) {
    const text = translatable(
      '`%1` keeps an autograd graph, which may hold up to %2. If you can do without it, run this and free memory again.'
    );
    return deleting(keeper, text, unnamed);
  }
  const large = variables.filter(({ bytes }) => bytes >= Math.max(WORTH_DELETING, unnamed / 10));
  const holder =
    large.find(({ kind, bytes }) => PLAIN_DATA.includes(kind) && bytes >= named / 4) ?? large[0];
  if (holder) {
    const text = translatable(
      '`%1` still holds %2. If you can do without it, run this and free memory again.'
    );
    return deleting(holder, text, holder.bytes);
  }
  const text =
    named + unnamed > WORKSPACES
      ? translatable(
          'Tensors still hold %1, but no variable was found whose deletion would free much of it. A library may keep them. A restart gives it all back.'
        )
      : translatable(
          'This kernel’s tensors hold only %1. Ask for less at once, or look for other users under “GPU memory and processes”.'
        );
  return { text: [text, formatBytes(named + unnamed)] };
}
