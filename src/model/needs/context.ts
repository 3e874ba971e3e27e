import type { Branch, CallExpression, Expression } from '../../source/tree.js';
import type { Statement } from '../../source/types.js';
import type { Ledger } from './ledger.js';
import { Thing, type Frame, type Things } from './things.js';

/** Follows code without running it. Statements, expressions and calls reach each other through it. */
export interface Context {
  readonly ledger: Ledger;
  /** Null at the top level of a cell. */
  frame: Frame | null;
  statement: Statement;
  inLoop: boolean;
  /** `discarded` is whether nothing uses the result. */
  evaluate(expression: Expression, discarded?: boolean): Things;
  execute(branches: readonly Branch[]): void;
  /** False once the unit has taken too much work to follow. It then counts as able to do anything. */
  affords(effort: number): boolean;
  /** Calls a function or a class of the notebook. */
  invoke(callee: Thing, given: Arguments): Things;
  /**
   * Runs the notebook's code that a library may call when it uses these things: the functions that
   * they hold, and those of their `methods` that match. That code is given `offered`.
   */
  setOff(things: Things, methods: RegExp, offered?: Things): Things;
}

export interface Arguments {
  positional: Things[];
  named: Map<string, Things>;
  /** What may go to any parameter, as `*rest` may. */
  spread: Things;
}

/** A call whose arguments have been evaluated. */
export interface Call extends Arguments {
  syntax: CallExpression;
  /** The last part of the callee's name. */
  name: string;
  discarded: boolean;
  all: Things;
  /** Whether the unit had done any work before the arguments were evaluated. */
  workedBefore: boolean;
}

export function passing(...positional: Things[]): Arguments {
  return { positional, named: new Map(), spread: [] };
}

export function frameIn(outer: Frame | null): Frame {
  const cells = new Thing('function').hold(outer ? [outer.cells] : []);
  const { self, owner } = outer ?? {};
  return { names: new Map(), outer, nonlocals: new Set(), cells, results: [], self, owner };
}

export function within<T>(
  context: Context,
  frame: Frame | null,
  statement: Statement,
  action: () => T
): T {
  const before = { frame: context.frame, statement: context.statement };
  Object.assign(context, { frame, statement });
  const result = action();
  Object.assign(context, before);
  return result;
}

/** As in `torch.backends.cudnn`. Empty for anything but names and dots. */
export function dotted(expression: Expression): string {
  if (expression.type === 'attribute') {
    const owner = dotted(expression.of);
    return owner && `${owner}.${expression.name}`;
  }
  return expression.type === 'name' ? expression.name : '';
}

export function literalOf(expression: Expression | undefined): string | undefined {
  return expression?.type === 'literal' ? expression.text : undefined;
}

export function keywordOf({ syntax }: Call, wanted: string): Expression | undefined {
  return syntax.keywords.find(({ name }) => name === wanted)?.value;
}
