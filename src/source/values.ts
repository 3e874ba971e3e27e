import { stringContent } from './strings.js';
import { dottedName, nameOf, withoutParentheses, type Node } from './syntax.js';
import type { Part, Value } from './types.js';

const STRINGS = new Set(['String', 'FormatString', 'ContinuedString']);

function isString({ type }: Node): boolean {
  return STRINGS.has(type);
}

function contentOf(node: Node): string {
  const parts = node.type === 'ContinuedString' ? node.children : [node];
  return parts.map(part => stringContent(part.text)).join('');
}

function numberOf(text: string): number | undefined {
  const number = Number(text.replaceAll('_', ''));
  return Number.isNaN(number) ? undefined : number;
}

function literalOf(node: Node): Value['literal'] {
  const [first, second] = node.children;
  switch (node.type) {
    case 'String':
      return contentOf(node);
    case 'ContinuedString':
      return node.children.every(part => part.type === 'String') ? contentOf(node) : undefined;
    case 'Number':
      return numberOf(node.text);
    case 'UnaryExpression':
      return second?.type === 'Number' ? numberOf(first!.text + second.text) : undefined;
    case 'Boolean':
      return node.text === 'True';
    case 'None':
      return null;
    default:
      return undefined;
  }
}

/** A node, with the way to it from the root. */
interface Path {
  node: Node;
  parent: Path | null;
  inString: boolean;
}

/** What `.name` or `["name"]` adds to a name. */
function memberOf({ children }: Node): { text: string; key?: Node } | null {
  const last = children.at(-1)!;
  if (last.type === 'PropertyName') {
    return { text: nameOf(last) };
  }
  const key = last.children.length === 3 ? last.children[1]! : null;
  return key?.type === 'String' ? { text: contentOf(key), key } : null;
}

/** Items in the order of their offsets. */
class Placed<T> {
  readonly items: T[] = [];
  private readonly offsets: number[] = [];

  add(item: T, offset: number): void {
    this.items.push(item);
    this.offsets.push(offset);
  }

  between(from: number, to: number): T[] {
    return this.items.slice(this.countBefore(from), this.countBefore(to));
  }

  private countBefore(offset: number): number {
    let [low, high] = [0, this.offsets.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = this.offsets[middle]! < offset ? [middle + 1, high] : [low, middle];
    }
    return low;
  }
}

/** The strings and names of one statement, and the values of the expressions in it. */
export class Values {
  private readonly placedStrings = new Placed<string>();
  private readonly placedParts = new Placed<Part>();
  /** The strings that have become the end of a name. */
  private readonly keys = new Set<Node | undefined>();
  readonly strings = this.placedStrings.items;
  readonly parts = this.placedParts.items;

  constructor(private readonly root: Node) {
    const pending: Path[] = [{ node: root, parent: null, inString: false }];
    for (let path = pending.pop(); path; path = pending.pop()) {
      const { node } = path;
      if (isString(node)) {
        this.addString(node);
      } else if (node.type === 'VariableName') {
        this.addName(path);
      }
      const inside =
        node.type === 'ContinuedString'
          ? node.children.flatMap(part => part.children)
          : node.children;
      const [parent, inString] = [path, path.inString || isString(node)];
      inside
        .filter(({ type }, at) => type !== 'VariableName' || inside[at + 1]?.type !== 'AssignOp')
        .reverse()
        .forEach(child => pending.push({ node: child, parent, inString }));
    }
  }

  /** The value of an expression. Several nodes make one, as in `1, 2` or `*rest`. */
  of(nodes: readonly Node[]): Value {
    const last = nodes.at(-1)!;
    const [from, to] = [nodes[0]!.from, last.from + last.text.length];
    const value: Value = {
      text: this.root.text.slice(from - this.root.from, to - this.root.from),
      strings: this.placedStrings.between(from, to),
      parts: this.placedParts.between(from, to)
    };
    const node = withoutParentheses(last);
    const [literal, name] = nodes.length === 1 ? [literalOf(node), dottedName(node)] : [];
    if (literal !== undefined) {
      value.literal = literal;
    } else if (name && !name.startsWith('.')) {
      value.name = name;
    }
    return value;
  }

  private addString(node: Node): void {
    const text = contentOf(node);
    this.placedStrings.add(text, node.from);
    if (!this.keys.has(node)) {
      this.placedParts.add({ kind: 'string', text }, node.from);
    }
  }

  private addName(start: Path): void {
    const leads = ({ node, parent }: Path, type: string) =>
      parent?.node.type === type && parent.node.children[0] === node;
    let [path, text] = [start, nameOf(start.node)];
    while (leads(path, 'MemberExpression')) {
      const member = memberOf(path.parent!.node);
      if (!member) {
        break;
      }
      this.keys.add(member.key);
      [path, text] = [path.parent!, `${text}.${member.text}`];
    }
    const kind = leads(path, 'CallExpression') ? 'callee' : start.inString ? 'field' : 'name';
    this.placedParts.add({ kind, text }, start.node.from);
  }
}
