// Turns the parser's nodes into expressions. Text that is nested too deeply makes these throw.
import { AS_OPERATOR } from './misparses.js';
import { stringContent } from './strings.js';
import { nameOf, splitAt, type Node } from './syntax.js';
import type { CallExpression, Comprehension, Expression, Parameter } from './tree.js';

const MAX_DEPTH = 150;
const BRACKET = /^[()[\]{}]$/;
const IS_VALUE = /Expression$|^(?:VariableName|\w*String|Number|Boolean|None|Slice|Format\w+)$/;
const LAZY = new Set(['ComprehensionExpression', 'ArgList']);

const inside = ({ children }: Node) => children.filter(({ type }) => !BRACKET.test(type));
const values = (nodes: readonly Node[], depth: number) =>
  nodes.filter(({ type }) => IS_VALUE.test(type)).map(node => expressionOf(node, depth));

function itemOf(nodes: readonly Node[], depth: number): Expression {
  const [first, operator] = nodes;
  const found = values(nodes, depth);
  if (first?.text === '*' || first?.text === '**') {
    return { type: 'spread', of: found[0]! };
  }
  if (operator?.text === ':=') {
    return { type: 'named', target: found[0]!, value: found[1]! };
  }
  return found.length === 1 ? found[0]! : { type: 'operation', operator: '', operands: found };
}

/** One expression, or several between commas, which make a tuple. */
export function listOf(nodes: readonly Node[], depth = 0): Expression {
  const items = splitAt(nodes, ',').map(item => itemOf(item, depth));
  const isOne = items.length === 1 && nodes.at(-1)!.type !== ',';
  return isOne ? items[0]! : { type: 'display', items };
}

function comprehensionOf(node: Node, depth: number): Comprehension {
  const clauses: { keyword: string; nodes: Node[] }[] = [{ keyword: '', nodes: [] }];
  for (const child of inside(node)) {
    if (/^(?:for|in|if)$/.test(child.type)) {
      clauses.push({ keyword: child.type, nodes: [] });
    } else {
      clauses.at(-1)!.nodes.push(child);
    }
  }
  const after = (word: string) =>
    clauses.filter(({ keyword }) => keyword === word).map(({ nodes }) => listOf(nodes, depth));
  const sources = after('in');
  return {
    type: 'comprehension',
    loops: after('for').map((target, at) => ({ target, source: sources[at]! })),
    tests: after('if'),
    items: values(clauses[0]!.nodes, depth),
    lazy: LAZY.has(node.type)
  };
}

export function argumentsOf(list: Node, depth = 0): Pick<CallExpression, 'args' | 'keywords'> {
  if (list.children.some(({ type }) => type === 'for')) {
    return { args: [comprehensionOf(list, depth)], keywords: [] };
  }
  const found: Pick<CallExpression, 'args' | 'keywords'> = { args: [], keywords: [] };
  for (const argument of splitAt(inside(list), ',')) {
    const [first, operator, ...value] = argument;
    if (operator?.type === 'AssignOp' && operator.text === '=') {
      found.keywords.push({ name: nameOf(first!), value: itemOf(value, depth) });
    } else if (first!.text === '**') {
      found.keywords.push({ name: '', value: itemOf(argument, depth) });
    } else {
      found.args.push(itemOf(argument, depth));
    }
  }
  return found;
}

export function parametersOf(list: Node | undefined, depth = 0): Parameter[] {
  return splitAt(list ? inside(list) : [], ',').flatMap(nodes => {
    const [head = [], value] = splitAt(nodes, 'AssignOp');
    const name = head.find(({ type }) => type === 'VariableName');
    const given = value ? itemOf(value, depth) : null;
    return name ? { name: nameOf(name), collects: name !== head[0], default: given } : [];
  });
}

function dictionaryOf(node: Node, depth: number): Expression {
  const entries = splitAt(inside(node), ',').map(entry => splitAt(entry, ':'));
  return {
    type: 'display',
    keys: entries.map(([key, value]) => itemOf(value ? key! : [], depth)),
    items: entries.map(entry => itemOf(entry.at(-1)!, depth))
  };
}

function binaryOf(node: Node, depth: number): Expression {
  const operator = node.children[1]!.text;
  const operands = values(node.children, depth);
  if (operator === AS_OPERATOR) {
    return { type: 'named', value: operands[0]!, target: operands[1]! };
  }
  return operator === 'or' || operator === 'and'
    ? { type: 'either', options: operands, tests: [] }
    : { type: 'operation', operator, operands };
}

function expressionOf(node: Node, outerDepth: number): Expression {
  const depth = outerDepth + 1;
  if (depth > MAX_DEPTH) {
    throw new RangeError('The expression is nested too deeply.');
  }
  const { type, children, text } = node;
  const last = children.at(-1)!;
  switch (type) {
    case 'VariableName':
      return { type: 'name', name: nameOf(node) };
    case 'String':
      return { type: 'literal', text: stringContent(text) };
    case 'Number':
    case 'Boolean':
    case 'None':
      return { type: 'literal', text };
    case 'MemberExpression': {
      const of = expressionOf(children[0]!, depth);
      return last.type === 'PropertyName'
        ? { type: 'attribute', of, name: nameOf(last) }
        : { type: 'item', of, key: listOf(inside(last), depth) };
    }
    case 'CallExpression':
      return {
        type: 'call',
        callee: expressionOf(children[0]!, depth),
        ...argumentsOf(last, depth)
      };
    case 'ParenthesizedExpression':
    case 'AwaitExpression':
    case 'NamedExpression':
      return itemOf(inside(node), depth);
    case 'TupleExpression':
    case 'ArrayExpression':
    case 'SetExpression':
      return { type: 'display', items: splitAt(inside(node), ',').map(at => itemOf(at, depth)) };
    case 'DictionaryExpression':
      return dictionaryOf(node, depth);
    case 'ConditionalExpression': {
      const [yes, test, no] = values(children, depth);
      return { type: 'either', options: [yes!, no!], tests: [test!] };
    }
    case 'BinaryExpression':
      return binaryOf(node, depth);
    case 'LambdaExpression': {
      const list = children.find(child => child.type === 'ParamList');
      const result = expressionOf(last, depth);
      return { type: 'lambda', parameters: parametersOf(list, depth), result };
    }
    case 'YieldExpression':
      return { type: 'yield', value: listOf(children.slice(1), depth) };
    default: {
      const operator =
        type === 'Slice' ? ':' : /String$/.test(type) ? 'f' : children[0]?.text === '~' ? '~' : '';
      return type.endsWith('ComprehensionExpression')
        ? comprehensionOf(node, depth)
        : { type: 'operation', operator, operands: values(children, depth) };
    }
  }
}
