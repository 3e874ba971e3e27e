// Follows the cells in the order they ran, and answers what a read of a name depended on.
import type { VariableFacts, VariablesSurvey } from '../../protocol/carry.js';
import { statementsOf } from '../statements.js';
import { Follower } from './follower.js';
import { Ledger } from './ledger.js';
import { SurveyHints } from './surveyHints.js';
import { reachOf, type Thing } from './things.js';
import type { PastCell } from './types.js';
import { Unit, unitsIn, type Read } from './units.js';
import { BUILT_IN } from './vocabulary.js';

export class Past {
  readonly units: Unit[] = [];
  readonly unitsByCell: Unit[][];
  readonly facts: ReadonlyMap<string, VariableFacts>;
  /** The units that may have bound or changed anything, and the star imports. */
  readonly unreadable: Unit[];
  readonly starImports: Unit[];
  private readonly ledger: Ledger;
  private readonly firstRuns: ReadonlyMap<string | undefined, number>;

  constructor(
    readonly cells: readonly PastCell[],
    survey: VariablesSurvey
  ) {
    this.firstRuns = new Map(cells.map(({ id }, cell) => [id, cell] as const).reverse());
    const sources = cells.map(({ source }) => source);
    this.ledger = new Ledger(new SurveyHints(sources, survey));
    this.facts = this.ledger.hints.facts;
    const follower = new Follower(this.ledger);
    this.unitsByCell = cells.map(({ source, finished, repeatable }, cell) => {
      const first = this.units.length;
      const units = unitsIn(source).map((branches, at) => new Unit(first + at, cell, branches));
      const follow = () => units.forEach(unit => follower.follow(unit));
      units.forEach(unit => this.units.push(unit));
      if (finished && repeatable) {
        follow();
      } else {
        // What was bound before it may be what a later cell sees.
        this.ledger.maybe(follow, 0);
      }
      return units;
    });
    this.unreadable = this.units.filter(({ writesAll }) => writesAll);
    this.starImports = this.units.filter(({ importsAll }) => importsAll);
  }

  /** Whether the cell did not finish, and has text that did not parse. */
  hasSyntaxError(cell: number): boolean {
    const { finished, source } = this.cells[cell]!;
    return !finished && statementsOf(source).some(({ certainty }) => certainty === 'guessed');
  }

  /** Whether the same cell of the notebook had run before. */
  isRepeat(cell: number): boolean {
    const { id } = this.cells[cell]!;
    return id !== undefined && this.firstRuns.get(id) !== cell;
  }

  isDeletion({ branches }: Unit): boolean {
    return branches[0]!.form.type === 'delete';
  }

  /** A read of the name after the last cell. */
  finalRead(name: string): Read {
    const binding = this.ledger.peek(name) ?? { things: [], binders: [], since: -1 };
    return { ...binding, name, reach: reachOf(binding.things) };
  }

  /** The last unit that may have given the name another object, or -1. */
  lastBinding(name: string): number {
    return this.ledger.changedAt.get(name) ?? -1;
  }

  /** Whether the name has been bound to more than one value. */
  hasVaried(name: string): boolean {
    return this.ledger.varied.has(name);
  }

  /** Whether what the read saw is still so after the last cell. `counts` picks the changes that matter. */
  isCurrent(read: Read, at: number, counts: (writer: Unit) => boolean = () => true): boolean {
    const isImport = this.facts.get(read.name)?.kind === 'imported';
    const isLater = (writer: number) => writer >= at && counts(this.units[writer]!);
    return (
      this.lastBinding(read.name) < at &&
      (isImport || !this.unreadable.some(unit => isLater(unit.at))) &&
      read.reach.every(({ writers }) => (writers.at(-1) ?? -1) < at || !writers.some(isLater))
    );
  }

  /** The units that may have bound the name that `at` read. */
  bindersOf({ name, binders, since }: Read, at: number): Unit[] {
    const isUnknown = since < 0 && !BUILT_IN.test(name);
    const hidden = [
      ...(since >= 0 || isUnknown ? this.unreadable : []),
      ...(isUnknown && !binders.length ? this.starImports : [])
    ];
    return [...binders.map(binder => this.units[binder]!), ...hidden].filter(
      unit => unit.at >= since && unit.at < at
    );
  }

  /** Calls `note` for each change to what the read saw, from its binding until `at`. */
  eachChange(read: Read, at: number, note: (writer: Unit, thing: Thing) => void): void {
    const noteAll = (writers: readonly number[], thing: Thing) => {
      for (const writer of writers) {
        if (writer > read.since && writer < at) {
          note(this.units[writer]!, thing);
        }
      }
    };
    for (const thing of read.reach) {
      noteAll(thing.writers, thing);
      noteAll(thing.switchers, thing);
    }
  }

  /** The units that made what the read saw: its bindings, and the changes since. */
  makersOf(read: Read, at: number): Unit[] {
    const makers = new Set(this.bindersOf(read, at));
    this.eachChange(read, at, writer => makers.add(writer));
    return [...makers];
  }

  /** The reads of values that were worked out from what one of `sources` made. */
  derivedFrom(sources: ReadonlySet<Unit>): (read: Read, at: number) => boolean {
    const derived = new Set<number>();
    const since = new Map<Thing, number>();
    const isDerived = ({ binders, reach }: Read, at: number) =>
      binders.some(binder => derived.has(binder)) ||
      reach.some(thing => (since.get(thing) ?? at) < at);
    for (const unit of sources.size ? this.units : []) {
      if (sources.has(unit) || unit.reads.some(read => isDerived(read, unit.at))) {
        derived.add(unit.at);
        unit.writes.forEach(thing => since.set(thing, since.get(thing) ?? unit.at));
      }
    }
    return sources.size ? isDerived : () => false;
  }
}
