// Follows a unit into the notebook's own functions and classes.
import type { Branch, Expression } from '../../source/tree.js';
import type { Statement } from '../../source/types.js';
import { bindLocal, boundTo } from './access.js';
import { execute } from './blocks.js';
import { frameIn, within, type Arguments, type Context } from './context.js';
import { evaluate } from './expressions.js';
import type { Ledger } from './ledger.js';
import { containerOf, gather, lookUp, reachOf, Thing, union } from './things.js';
import type { Code, Frame, Things } from './things.js';
import type { Unit } from './units.js';
import { HOOKS, IMPLICIT, MAKES_MODULE } from './vocabulary.js';

/**
 * Past these, no more of a unit's calls are followed. Effort is about the number of things
 * handled. Once the cells have used up the total, each gets little.
 */
const MAX_DEPTH = 600;
const EFFORT = { total: 5_000_000, most: 100_000, least: 3000 };

function yields(body: Code['body']): boolean {
  return (
    Array.isArray(body) &&
    body.some(({ form, statement, body: inner }) => {
      const isOwn = form.type !== 'function' && form.type !== 'class';
      return isOwn && (/^(?:\w+ = \(?)?yield\b/.test(statement.text) || yields(inner));
    })
  );
}

export class Follower implements Context {
  frame: Frame | null = null;
  statement!: Statement;
  inLoop = false;
  private effort = 0;
  private allowed = 0;
  private depth = 0;
  private readonly running = new Set<Code>();
  /** What has been set off in this unit, by function and object, with what it gave. */
  private readonly started = new Map<Thing, Map<Thing, Things>>();
  private readonly resumed = new Set<Thing>();

  constructor(readonly ledger: Ledger) {}

  follow(unit: Unit): void {
    this.ledger.begin(unit);
    this.allowed = this.effort + (this.effort < EFFORT.total ? EFFORT.most : EFFORT.least);
    this.started.clear();
    this.resumed.clear();
    this.execute(unit.branches);
  }

  evaluate(expression: Expression, discarded = false): Things {
    this.depth++;
    const things = evaluate(expression, discarded, this);
    this.depth--;
    this.effort += 1 + things.length;
    return things;
  }

  execute(branches: readonly Branch[]): void {
    this.depth += 3;
    execute(branches, this);
    this.depth -= 3;
  }

  invoke(callee: Thing, given: Arguments): Things {
    const { code, bound } = callee;
    if (!code) {
      return callee.shape === 'class' ? [this.instanceOf(callee, given)] : [];
    }
    const passed = bound ? { ...given, positional: [bound.self, ...given.positional] } : given;
    const results = this.run(code, passed);
    if (!yields(code.body)) {
      return results;
    }
    const made = new Thing('object').hold(results);
    const sources = union([callee], ...passed.positional, ...passed.named.values());
    const resume = () => void made.hold(this.run(code, passed));
    return [Object.assign(made, { state: 'iterator' as const, sources, resume })];
  }

  setOff(things: Things, methods: RegExp, offered: Things = []): Things {
    const isUsed = methods === IMPLICIT || methods === HOOKS;
    const results: Things[] = [];
    const reach = things.length && this.affords(1) ? reachOf(things) : [];
    this.effort += reach.length;
    // A class holds its methods, which run only on an object.
    for (const thing of reach.filter(({ code, bound }) => !code?.owner || bound)) {
      if (isUsed && thing.state) {
        this.resume(thing);
      }
      if (isUsed && thing.code) {
        results.push(this.start(thing, thing, offered));
      }
      for (const made of thing.shape === 'class' ? [] : reachOfClasses(thing.classes)) {
        for (const name of [...made.fields.keys()].filter(key => methods.test(key))) {
          results.push(gather(made.field(name), method => this.start(method, thing, offered)));
        }
      }
    }
    return union(...results);
  }

  affords(effort: number): boolean {
    this.effort += effort;
    const isTooMuch = this.effort > this.allowed || this.depth > MAX_DEPTH;
    if (isTooMuch) {
      Object.assign(this.ledger.unit, { readsAll: true, writesAll: true, works: true });
    }
    return !isTooMuch;
  }

  private resume(thing: Thing): void {
    this.ledger.write([thing]);
    if (thing.resume && !this.resumed.has(thing)) {
      this.resumed.add(thing);
      this.ledger.maybe(thing.resume);
    }
  }

  private start(method: Thing, self: Thing, offered: Things): Things {
    const byObject = this.started.get(method) ?? new Map<Thing, Things>();
    this.started.set(method, byObject);
    if (method.code && (!byObject.has(self) || offered.length)) {
      const spread = offered.length ? offered : [new Thing('object')];
      const callee = method === self ? method : boundTo(self, method);
      const { unit } = this.ledger;
      const { evaluates } = unit;
      byObject.set(self, []);
      this.ledger.maybe(() =>
        byObject.set(self, this.invoke(callee, { positional: [], named: new Map(), spread }))
      );
      // That a library could call a model's `forward` does not make this an evaluation.
      unit.evaluates = self.role ? evaluates : unit.evaluates;
    }
    return byObject.get(self) ?? [];
  }

  private instanceOf(made: Thing, given: Arguments): Thing {
    const instance = Object.assign(new Thing('instance'), { classes: [made], origin: made.origin });
    const isModule = MAKES_MODULE.test(made.origin);
    this.ledger.unit.works = true;
    instance.role = isModule ? 'module' : /Trainer$/.test(made.origin) ? 'weights' : undefined;
    instance.state = lookUp([made], '__next__').length ? 'iterator' : undefined;
    if (!lookUp([made], '__init__').length) {
      // A dataclass, or a library's base class, keeps its arguments.
      instance.hold(union(...given.positional, given.spread));
      given.named.forEach((things, name) => instance.hold(things, name));
    }
    for (const method of ['__init__', '__post_init__'].flatMap(name => lookUp([made], name))) {
      this.invoke(boundTo(instance, method), given);
    }
    return instance;
  }

  private run(code: Code, { positional, named, spread }: Arguments): Things {
    if (this.running.has(code)) {
      // A recursive call is taken to do no more than the call that it is in.
      return union(...positional);
    }
    if (!this.affords(10 + spread.length + positional.flat().length)) {
      return [];
    }
    const frame = frameIn(code.frame);
    if (code.owner) {
      Object.assign(frame, { owner: code.owner, self: positional[0] });
    }
    code.parameters.forEach(({ name, collects }, at) => {
      const rest = () => [containerOf(union(...positional.slice(at), ...named.values(), spread))];
      const things = collects
        ? rest()
        : (named.get(name) ?? positional[at] ?? union(spread, code.defaults[at]!));
      bindLocal(frame, name, things, this);
    });
    this.running.add(code);
    within(this, frame, code.statement, () =>
      Array.isArray(code.body)
        ? this.execute(code.body)
        : frame.results.push(...this.evaluate(code.body))
    );
    this.running.delete(code);
    return [...new Set(frame.results)];
  }
}

/** Those classes and their bases. */
function reachOfClasses(classes: Things): Things {
  return classes.length
    ? union(classes, reachOfClasses(gather(classes, made => made.classes)))
    : [];
}
