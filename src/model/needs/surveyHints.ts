// The survey saw each name's last value, so it corrects what the text says of its last binding.
import type { VariableFacts, VariablesSurvey } from '../../protocol/carry.js';
import type { Statement } from '../../source/types.js';
import { statementsOf } from '../statements.js';
import { imported, reachOf, Thing, union, type Binding, type Things } from './things.js';
import type { Unit } from './units.js';

/** What a star import usually binds under these names. */
const USUAL_IMPORTS = new Map([
  ['np', 'numpy'],
  ['pd', 'pandas'],
  ['plt', 'matplotlib.pyplot'],
  ['nn', 'torch.nn'],
  ['F', 'torch.nn.functional']
]);

interface Namespace {
  unit: Unit;
  peek(name: string): Binding | undefined;
}

export class SurveyHints {
  readonly facts: ReadonlyMap<string, VariableFacts>;
  private readonly lastBinder = new Map<string, { cell: number; statement: Statement }>();
  private readonly holders = new Map<string, string[]>();
  /** The names that have reached their last binding. */
  private readonly settled = new Set<string>();

  constructor(sources: readonly string[], { variables }: VariablesSurvey) {
    this.facts = new Map(variables.map(facts => [facts.name, facts]));
    const boundByCalls: string[] = [];
    sources.forEach((source, cell) => {
      for (const statement of statementsOf(source)) {
        statement.binds.forEach(name => this.lastBinder.set(name, { cell, statement }));
        boundByCalls.push(...(statement.deferred ? statement.binds : []));
      }
    });
    boundByCalls.forEach(name => (this.lastBinder.get(name)!.cell = -1));
    for (const { name, holds } of variables) {
      for (const held of holds) {
        const holders = this.holders.get(held) ?? [];
        holders.push(name);
        this.holders.set(held, holders);
      }
    }
  }

  /** The kernel has it, though no cell binds it. */
  isUnexplained(name: string): boolean {
    return this.facts.has(name) && !this.lastBinder.has(name);
  }

  /** Whether this statement leaves the name with a value that nothing can change. */
  isConstant(name: string, statement: Statement, unit: Unit): boolean {
    return this.isLast(name, statement, unit) && this.facts.get(name)?.kind === 'constant';
  }

  /** For a name from a star import, a script, or a cell that is not on record. */
  thingsOfFree(name: string): Things {
    const facts = this.facts.get(name);
    if (!facts || facts.kind === 'imported' || facts.kind === 'defined') {
      return [imported(USUAL_IMPORTS.get(name) ?? name)];
    }
    const things = facts.kind === 'constant' ? [] : [new Thing('object')];
    this.mark(things, facts);
    return things;
  }

  refine(name: string, things: Things, statement: Statement, namespace: Namespace): Things {
    const facts = this.facts.get(name);
    if (!facts || !this.isLast(name, statement, namespace.unit)) {
      return things;
    }
    if (facts.kind !== 'data' && facts.kind !== 'stateful') {
      return facts.kind === 'constant' ? [] : things;
    }
    const own = things.length ? things : [new Thing('object')];
    this.mark(own, facts);
    const refined = this.withSharing(facts, own, namespace);
    this.settled.add(name);
    return refined;
  }

  private isLast(name: string, statement: Statement, { cell }: Unit): boolean {
    const last = this.lastBinder.get(name);
    return last?.statement === statement && last.cell === cell;
  }

  /** Only where it is clear which thing the name is. */
  private mark([thing, other]: Things, { kind, hasWeights, savable }: VariableFacts): void {
    if (thing && !other && thing.shape !== 'imported') {
      thing.state ??= kind === 'stateful' ? 'iterator' : undefined;
      thing.onGpu ||= !savable;
      if (hasWeights && !reachOf([thing]).some(({ role }) => role)) {
        thing.role = 'weights';
      }
    }
  }

  /** Adds the sharing that the kernel found and the text did not show. */
  private withSharing({ name, holds }: VariableFacts, own: Things, namespace: Namespace): Things {
    const known = (other: string) =>
      this.settled.has(other) || this.isUnexplained(other) ? namespace.peek(other) : undefined;
    const reach = new Set(reachOf(own));
    const holders = new Set(this.holders.get(name));
    const aliases: Thing[] = [];
    for (const other of new Set([...holds, ...holders])) {
      const theirs = known(other)?.things ?? [];
      if (!theirs.length || theirs.some(thing => reach.has(thing))) {
        continue;
      }
      if (!holders.has(other)) {
        own.forEach(thing => thing.hold(theirs));
      } else if (holds.includes(other)) {
        aliases.push(...theirs);
      } else if (!reachOf(theirs).some(thing => own.includes(thing))) {
        // It was taken out of the other, or is put into it later.
        const wasTaken = namespace.unit.reads.some(read => read.reach.includes(theirs[0]!));
        theirs.forEach(thing => (wasTaken ? aliases.push(thing.inner) : thing.hold(own)));
      }
    }
    return union(own, aliases);
  }
}
