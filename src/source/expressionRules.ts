import { AS_OPERATOR } from './misparses.js';
import { Scope } from './scope.js';
import { dottedName, splitAt, type Node } from './syntax.js';
import type { Call } from './types.js';
import type { Mode, Rule, Walk } from './walk.js';

const isFor = ({ type }: Node) => type === 'for';

/** Brackets can group the targets of an assignment or a `del`. */
const passOn: Rule = ({ children }, walk, scope, mode) => walk.visit(children, scope, mode);

/** Binds the parameters inside the function. Defaults and annotations belong outside it. */
export function visitParameters(list: Node, walk: Walk, outside: Scope, inside: Scope): void {
  list.children.forEach((node, index) => {
    const isParameter =
      node.type === 'VariableName' && list.children[index - 1]?.type !== 'AssignOp';
    walk.visit([node], isParameter ? inside : outside, isParameter ? 'bind' : 'read');
  });
}

function visitComprehension(nodes: readonly Node[], walk: Walk, outside: Scope): void {
  const inside = new Scope('comprehension', outside);
  let [scope, loops] = [inside, 0];
  let mode: Mode = 'read';
  for (const node of nodes) {
    if (node.type === 'for') {
      [scope, mode] = [inside, 'bind'];
    } else if (node.type === 'in') {
      // Only the first iterable is evaluated outside.
      [scope, mode] = [loops++ ? inside : outside, 'read'];
    } else if (node.type === 'if') {
      [scope, mode] = [inside, 'read'];
    } else {
      walk.visit([node], scope, mode);
    }
  }
}

function visitWalrus(nodes: readonly Node[], walk: Walk, scope: Scope): void {
  walk.visit(nodes.slice(0, 1), scope.walrusScope, 'bind');
  walk.visit(nodes.slice(1), scope);
}

export function visitArguments(
  list: Node,
  walk: Walk,
  scope: Scope
): Pick<Call, 'args' | 'keywords'> {
  const nodes = list.children.filter(({ type }) => type !== '(' && type !== ')');
  if (nodes.some(isFor)) {
    visitComprehension(nodes, walk, scope);
    return { args: [walk.values.of(nodes)], keywords: [] };
  }
  const found: Pick<Call, 'args' | 'keywords'> = { args: [], keywords: [] };
  for (const argument of splitAt(nodes, ',')) {
    const [first, operator, ...value] = argument;
    if (operator?.type === 'AssignOp' && operator.text === '=' && value.length) {
      found.keywords.push({ name: walk.mention(first!), value: walk.values.of(value) });
      walk.visit(value, scope);
      continue;
    }
    if (operator?.text === ':=') {
      visitWalrus(argument, walk, scope);
    } else {
      walk.visit(argument, scope);
    }
    if (first!.type !== '**') {
      found.args.push(walk.values.of(argument));
    }
  }
  return found;
}

const comprehension: Rule = ({ children }, walk, scope) =>
  visitComprehension(children, walk, scope);

export const EXPRESSION_RULES: Record<string, Rule> = {
  VariableName: (node, walk, scope, mode) => walk.use(node, scope, mode),
  PropertyName: (node, walk) => void walk.mention(node),
  ParenthesizedExpression: passOn,
  TupleExpression: passOn,
  ArrayExpression: passOn,
  ComprehensionExpression: comprehension,
  ArrayComprehensionExpression: comprehension,
  SetComprehensionExpression: comprehension,
  DictionaryComprehensionExpression: comprehension,
  NamedExpression: ({ children }, walk, scope) => visitWalrus(children, walk, scope),

  DictionaryExpression({ children }, walk, scope) {
    for (const [key, colon, value] of splitAt(children.slice(1, -1), ',')) {
      const literal = colon?.type === ':' && walk.values.of([key!]).literal;
      if (typeof literal === 'string' && value) {
        walk.facts.entries.push({ key: literal, value: walk.values.of([value]) });
      }
    }
    walk.visit(children, scope);
  },

  BinaryExpression({ children }, walk, scope) {
    if (children[1]?.text === AS_OPERATOR) {
      walk.visit(children.slice(0, 1), scope);
      walk.visit(children.slice(2), scope, 'bind');
    } else {
      walk.visit(children, scope);
    }
  },

  CallExpression({ children }, walk, scope) {
    walk.visit(children.slice(0, -1), scope);
    walk.facts.calls.push({
      callee: dottedName(children[0]!),
      ...visitArguments(children.at(-1)!, walk, scope),
      deferred: scope.deferred
    });
  },

  LambdaExpression({ children }, walk, scope) {
    const inside = new Scope('function', scope);
    for (const node of children) {
      if (node.type === 'ParamList') {
        visitParameters(node, walk, scope, inside);
      } else {
        walk.visit([node], inside);
      }
    }
  }
};
