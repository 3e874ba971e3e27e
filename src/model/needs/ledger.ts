// Keeps what each name holds while the cells are followed, and notes what each unit does to it.
import type { Statement } from '../../source/types.js';

import type { SurveyHints } from './surveyHints.js';
import { imported, reachOf, union, type Thing, type Binding, type Things } from './things.js';
import type { Unit } from './units.js';
import { BUILT_IN, PAST_RESULT } from './vocabulary.js';

type Names = Map<string, Binding>;
type Change = { names: Names; name: string; before: Binding | undefined; after: Binding };

const UNBOUND: Binding = { things: [], binders: [], since: -1 };

function merge(bindings: readonly Binding[]): Binding {
  return {
    things: union(...bindings.map(({ things }) => things)),
    binders: [...new Set(bindings.flatMap(({ binders }) => binders))],
    since: Math.min(...bindings.map(({ since }) => since))
  };
}

export class Ledger {
  unit!: Unit;
  readonly globals: Names = new Map();
  /** The last unit that may have given each name another value. */
  readonly changedAt = new Map<string, number>();
  readonly varied = new Set<string>();
  /** How many conditions the code that is being followed lies under. */
  doubts = 0;
  /** The models that the latest cell to use any has used. A backward pass changes them. */
  recentModels = { cell: -1, things: new Set<Thing>() };
  private readonly journal: Change[] = [];
  private readonly noted = new Set<Binding>();
  /** The names that no cell has bound. */
  private readonly free: Names = new Map();

  constructor(readonly hints: SurveyHints) {}

  begin(unit: Unit): void {
    this.unit = unit;
    this.noted.clear();
  }

  /** What a name holds now, if anything is known of it. */
  peek(name: string): Binding | undefined {
    return this.globals.get(name) ?? this.free.get(name);
  }

  read(name: string): Things {
    const binding = this.globals.get(name) ?? this.unbound(name);
    const { unit } = this;
    if (binding.since !== unit.at && !this.noted.has(binding)) {
      this.noted.add(binding);
      const reach = reachOf(binding.things);
      const read = { ...binding, name, reach };
      unit.reads.push(read);
      if (binding.since < 0 && !this.doubts && !BUILT_IN.test(name)) {
        unit.doubtful.push(read);
      }
      reach.forEach(thing => thing.role && this.noteModel(thing));
    }
    return binding.things;
  }

  bind(name: string, value: Things, statement?: Statement): void {
    const { at, binds } = this.unit;
    const things = statement ? this.hints.refine(name, value, statement, this) : value;
    const importOf = (list: Things = []) =>
      list.length === 1 && list[0]!.shape === 'imported' ? list[0]!.origin : null;
    const before = this.globals.get(name)?.things;
    const isSame = importOf(things) !== null && importOf(things) === importOf(before);
    if (!isSame) {
      if (before) {
        this.varied.add(name);
      }
      this.changedAt.set(name, at);
    }
    binds.add(name);
    this.set(this.globals, name, { things: isSame ? before! : things, binders: [at], since: at });
  }

  set(names: Names, name: string, after: Binding): void {
    this.journal.push({ names, name, before: names.get(name), after });
    names.set(name, after);
  }

  write(things: Things): void {
    const { at, writes } = this.unit;
    for (const thing of things) {
      thing.places = undefined;
      if (thing.shape !== 'imported' && !writes.has(thing)) {
        writes.add(thing);
        thing.writers.push(at);
        if (thing.shape === 'array') {
          // What an array holds is the same memory.
          this.write(thing.held);
        }
      }
    }
  }

  /** Draws from one of the global generators. */
  draw(generator: string): void {
    const seeded = this.globals.has(generator);
    this.unit.draws = true;
    this.unit.drawsUnseeded ||= !seeded;
    if (seeded) {
      this.write(this.read(generator));
    }
  }

  /** Follows each of several ways from the same start. A name then holds what any of them left. */
  oneOf(ways: readonly (() => void)[]): void {
    this.doubts++;
    const outcomes = ways.map(way => this.tryOut(way));
    this.doubts--;
    this.join(outcomes, changes => changes.slice(-1));
  }

  /** For code that may not run, or may stop at any point. */
  maybe(way: () => void, doubt = 1): void {
    this.doubts += doubt;
    const outcome = this.tryOut(way);
    this.doubts -= doubt;
    this.join([outcome, []], changes => changes);
  }

  private tryOut(way: () => void): Change[] {
    const start = this.journal.length;
    way();
    const changes = this.journal.splice(start);
    for (const { names, name, before } of changes.toReversed()) {
      if (before) {
        names.set(name, before);
      } else {
        names.delete(name);
      }
    }
    return changes;
  }

  private join(outcomes: Change[][], lasting: (changes: Change[]) => Change[]): void {
    const changed = new Map<Names, Map<string, Change[][]>>();
    outcomes.forEach((changes, way) => {
      for (const change of changes) {
        const byName = changed.get(change.names) ?? new Map<string, Change[][]>();
        const byWay = byName.get(change.name) ?? outcomes.map((): Change[] => []);
        byWay[way]!.push(change);
        changed.set(change.names, byName.set(change.name, byWay));
      }
    });
    for (const [names, byName] of changed) {
      for (const [name, byWay] of byName) {
        const before = (names === this.globals ? this.peek(name) : names.get(name)) ?? UNBOUND;
        const ends = byWay.flatMap(changes =>
          changes.length ? lasting(changes).map(({ after }) => after) : before
        );
        this.set(names, name, merge(ends));
      }
    }
  }

  private unbound(name: string): Binding {
    const isBuiltIn = BUILT_IN.test(name) && !this.hints.isUnexplained(name);

    // A function that a script defined may read any global.
    const isUnseenCode =
      this.hints.isUnexplained(name) && this.hints.facts.get(name)!.kind === 'defined';
    this.unit.readsAll ||= isUnseenCode || PAST_RESULT.test(name);
    const binding = this.free.get(name) ?? {
      ...UNBOUND,
      things: isBuiltIn ? [imported(`builtins.${name}`)] : this.hints.thingsOfFree(name)
    };
    this.free.set(name, binding);
    return binding;
  }

  private noteModel(thing: Thing): void {
    if (this.recentModels.cell !== this.unit.cell) {
      this.recentModels = { cell: this.unit.cell, things: new Set() };
    }
    this.recentModels.things.add(thing);
  }
}
