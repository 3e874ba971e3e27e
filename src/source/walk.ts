// Walks one statement's tree. It keeps a list of pending visits, since recursion would overflow.
import type { Scope, Use } from './scope.js';
import { nameOf, type Node } from './syntax.js';
import type { Statement } from './types.js';
import { Values } from './values.js';

/** What happens to an expression. */
export type Mode = 'read' | 'bind' | 'delete';

export type Rule = (node: Node, walk: Walk, scope: Scope, mode: Mode) => void;

type Facts = Pick<Statement, 'calls' | 'imports' | 'assignments' | 'entries' | 'defaults'>;

export class Walk {
  readonly facts: Facts = { calls: [], imports: [], assignments: [], entries: [], defaults: [] };
  readonly identifiers = new Set<string>();
  readonly uses: Use[] = [];
  readonly values: Values;
  /** The scope of the body, if the statement is the header of a function or a class. */
  body: Scope | null = null;
  private readonly locals: Omit<Use, 'role'>[] = [];
  private visits: [Node, Scope, Mode][] = [];

  constructor(root: Node, scope: Scope, ruleFor: (node: Node) => Rule) {
    this.values = new Values(root);
    const pending: [Node, Scope, Mode][] = [[root, scope, 'read']];
    for (let visit = pending.pop(); visit; visit = pending.pop()) {
      ruleFor(visit[0])(visit[0], this, visit[1], visit[2]);
      this.visits.reverse().forEach(next => pending.push(next));
      this.visits = [];
    }
    // Only now, because `size = size` in a class body reads the global.
    this.locals.forEach(local => local.scope.addLocal(local.name));
  }

  visit(nodes: readonly Node[], scope: Scope, mode: Mode = 'read'): void {
    nodes.forEach(node => this.visits.push([node, scope, mode]));
  }

  /** Notes a name that is no variable, and returns it. */
  mention(node: Pick<Node, 'text'>): string {
    const name = nameOf(node);
    this.identifiers.add(name);
    return name;
  }

  /** Makes a name local without giving it a value. */
  declare(node: Pick<Node, 'text'>, scope: Scope): void {
    this.locals.push({ name: this.mention(node), scope });
  }

  use(node: Pick<Node, 'text'>, scope: Scope, mode: Mode): void {
    const name = this.mention(node);
    if (mode === 'bind' || mode === 'delete') {
      this.locals.push({ name, scope });
    }
    if (mode === 'bind') {
      this.uses.push({ role: 'binds', name, scope });
    } else if (!scope.isClassAttribute(name)) {
      this.uses.push({ role: 'reads', name, scope });
    }
  }
}
