// A cell as a tree, for following values through it. It keeps only what says where a value goes.
import type { Statement } from './types.js';

export interface Parameter {
  name: string;
  /** It is `*rest` or `**options`. */
  collects: boolean;
  default: Expression | null;
}

export interface CallExpression {
  type: 'call';
  callee: Expression;
  args: Expression[];
  /** The name is empty for `**options`. */
  keywords: { name: string; value: Expression }[];
}

export interface Comprehension {
  type: 'comprehension';
  loops: { target: Expression; source: Expression }[];
  tests: Expression[];
  items: Expression[];
  /** It is a generator expression. */
  lazy: boolean;
}

export type Expression =
  | CallExpression
  | Comprehension
  | { type: 'name'; name: string }
  /** `text` is a string's content, and anything else as it is written. */
  | { type: 'literal'; text: string }
  | { type: 'attribute'; of: Expression; name: string }
  | { type: 'item'; of: Expression; key: Expression }
  /** A list, a tuple or a set. A dictionary has `keys`, one for each item. */
  | { type: 'display'; items: Expression[]; keys?: Expression[] }
  | { type: 'spread'; of: Expression }
  /** `a or b`, or `a if test else b`. */
  | { type: 'either'; options: Expression[]; tests: Expression[] }
  /** Anything else that makes a new value. `operator` is also `:` for a slice and `f` for an f-string. */
  | { type: 'operation'; operator: string; operands: Expression[] }
  | { type: 'lambda'; parameters: Parameter[]; result: Expression }
  /** `target := value`, or `value as target`. */
  | { type: 'named'; target: Expression; value: Expression }
  | { type: 'yield'; value: Expression };

export type Form =
  | { type: 'assign'; targets: Expression[]; value: Expression }
  | { type: 'update'; target: Expression; value: Expression }
  | { type: 'delete'; target: Expression }
  | { type: 'expression' | 'return' | 'decorator'; value: Expression }
  | { type: 'for'; target: Expression; source: Expression }
  /** Any other header, such as `if` or `with`. */
  | { type: 'block'; keyword: string; value: Expression }
  | { type: 'function'; name: string; parameters: Parameter[] }
  | { type: 'class'; name: string; bases: Expression[] }
  | { type: 'nonlocal'; names: string[] }
  /** `break` or `continue`. */
  | { type: 'jump' }
  /** Its `Statement` tells all that is known: an import, a magic, `pass`, or text that did not parse. */
  | { type: 'plain' | 'unparsed' };

export interface Branch {
  statement: Statement;
  form: Form;
  /** The statements under a header, or the Python after a magic such as `%time`. */
  body: Branch[];
  /** Its offsets, with its body, in the source once line ends are `\n`. */
  start: number;
  end: number;
}
