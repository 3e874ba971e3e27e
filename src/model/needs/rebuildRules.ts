// Which units may run to make a lost variable again, and what each of them needs.
import { isPlainSetUp, isTraining, startOf } from './cellStarts.js';
import { isFixed } from './fixes.js';
import { keptModelsOf, unitsBehindKeptData } from './keptValues.js';
import { GENERATORS } from './libraryState.js';
import type { Past } from './past.js';
import type { Policy } from './selection.js';
import { type Thing } from './things.js';
import type { Read, Unit } from './units.js';
import { BUILT_IN } from './vocabulary.js';
import { holdsWeights, weightHolders } from './weights.js';

/** The restore has brought these back, or they are the user's to repeat. */
const NOT_REPEATED = /^(?:folder|environment|login|tracked-run)$/;
const isNotRepeated = ({ setUp }: Unit) => setUp.some(({ kind }) => NOT_REPEATED.test(kind));

export class RebuildRules implements Policy {
  /** The units of each cell that come before any training. */
  readonly starts: Unit[][];
  private readonly possible = new Set<Unit>();
  private readonly supplied = new Set<Read>();
  /** The models that are there already. Nothing may change them, or take their place. */
  private readonly keptModels: Set<Thing>;
  /** Numbers that these drew again would not go with the kept data. */
  private readonly behindKept: Set<Unit>;
  private readonly classesInUse: Set<Thing>;
  private readonly isFromTraining: (read: Read, at: number) => boolean;

  constructor(
    private readonly past: Past,
    lost: readonly string[]
  ) {
    const ofKept = [...past.facts.keys()].flatMap(name => past.finalRead(name).reach);
    this.classesInUse = new Set(ofKept.flatMap(({ classes }) => classes));
    this.keptModels = keptModelsOf(past, lost);
    this.isFromTraining = past.derivedFrom(new Set(past.units.filter(({ trains }) => trains)));
    this.behindKept = unitsBehindKeptData(past);
    this.starts = past.cells.map((_, cell) => startOf(past, cell, lost));
    for (const unit of this.starts.flat()) {
      const supplied = unit.reads.filter(read => this.canSupply(read, unit.at));
      supplied.forEach(read => this.supplied.add(read));
      if (this.isAllowed(unit) && supplied.length === unit.reads.length) {
        this.possible.add(unit);
      }
    }
  }

  canRun(unit: Unit): boolean {
    return this.possible.has(unit);
  }

  /** Whether the name is a class that has no kept instances, and is as its definition made it. */
  isUnusedClass(name: string): boolean {
    const { things, reach } = this.past.finalRead(name);
    return (
      things.length === 1 &&
      things[0]!.shape === 'class' &&
      !this.classesInUse.has(things[0]!) &&
      reach.every(({ writers }) => !writers.length)
    );
  }

  serves(read: Read, { at }: Pick<Unit, 'at'>): boolean {
    if (GENERATORS.includes(read.name)) {
      return true;
    }
    if (!this.past.facts.has(read.name)) {
      return false;
    }
    // A new optimiser or trainer has to hold the model that was kept, not a copy of it.
    const isKeptModel =
      read.things.some(thing => this.keptModels.has(thing)) &&
      this.past.finalRead(read.name).things.some(thing => read.things.includes(thing));
    const reader = this.past.units[at];
    return (
      isKeptModel ||
      this.past.isCurrent(read, at, writer => !isTraining(writer)) ||
      (reader !== undefined && isFixed(read, reader, this.past))
    );
  }

  makersOf(read: Read, { at }: Pick<Unit, 'at'>): Unit[] {
    const { required, optional } = this.sourcesOf(read, at);
    return [...required, ...optional].filter(unit => this.canRun(unit));
  }

  runsWith(unit: Unit): Unit[] {
    return [unit];
  }

  canSupply(read: Read, at: number): boolean {
    if (this.serves(read, { at })) {
      return true;
    }
    const { required, binders } = this.sourcesOf(read, at);
    const isBound = binders.length > 0 || BUILT_IN.test(read.name);
    return isBound && required.every(unit => this.canRun(unit));
  }

  /** The units that bind the name, looking past any that only hand a model on. */
  bindersOf(read: Read, at: number): Unit[] {
    const { past } = this;
    const binders = past
      .bindersOf(read, at)
      .filter(({ cell }) => !past.hasSyntaxError(cell))
      .sort((a, b) => a.at - b.at);
    // Of several tries at a cell that failed or is not repeated, the last one says what was meant.
    const last = binders.findLastIndex(
      ({ binds, branches }) => binds.has(read.name) && branches[0]!.form.type !== 'block'
    );
    return binders.slice(Math.max(last, 0)).flatMap(unit => {
      // As in `model = train(model)`.
      const own = unit.reads.find(({ name }) => name === read.name);
      const handsOn =
        own &&
        !this.canRun(unit) &&
        (past.cells[unit.cell]!.outdated ||
          (holdsWeights(own.things) && this.isNoSetUp(unit, own)));
      return handsOn ? this.bindersOf(own, unit.at) : unit;
    });
  }

  private sourcesOf(read: Read, at: number): Record<'binders' | 'required' | 'optional', Unit[]> {
    const binders = this.bindersOf(read, at);
    const [required, optional] = [new Set(binders), new Set<Unit>()];
    const first = binders[0];
    const reach = [...read.reach, ...this.beforeTraining(read)];
    const ofModels = weightHolders(reach);
    this.past.eachChange({ ...read, reach, since: first?.at ?? -1 }, at, (writer, thing) => {
      const isWhole =
        this.starts[writer.cell]!.length === this.past.unitsByCell[writer.cell]!.length;
      if (!writer.writes.has(thing)) {
        // `model.train()` before a loop is no set-up.
        return void (isWhole && optional.add(writer));
      }
      const { finished, outdated } = this.past.cells[writer.cell]!;
      const mayBeLeftOut = ofModels.has(thing.whole ?? thing)
        ? this.keptModels.has(thing) || this.isNoSetUp(writer, read)
        : isTraining(writer) || !finished;
      (outdated || mayBeLeftOut ? optional : required).add(writer);
    });
    return { binders, required: [...required], optional: [...optional] };
  }

  /** Whether the untrained model that `read` saw is complete without a unit that changes it. */
  private isNoSetUp(unit: Unit, read: Read): boolean {
    const { past } = this;
    // As in `trainer.model.half()`, which a kept model has had already.
    const isDone = () =>
      this.changesKeptModel(unit) &&
      read.reach.every(thing => thing.role !== 'module' || this.keptModels.has(thing));
    if (isTraining(unit) || unit.evaluates || isNotRepeated(unit) || isDone()) {
      return true;
    }
    const { finished, repeatable } = past.cells[unit.cell]!;
    const start = this.starts[unit.cell]!;
    if (!start.includes(unit)) {
      // It follows the training of this model, or its cell may have failed before it.
      const before = past.unitsByCell[unit.cell]!.filter(({ at }) => at < unit.at);
      const trainsIt = ({ trains, writes }: Unit) =>
        trains && read.reach.some(thing => writes.has(thing));
      return before.some(trainsIt) || (!finished && (repeatable || !isPlainSetUp(unit)));
    }
    // As in `model.load_state_dict(best)`.
    const needsResult = () =>
      unit.reads.some(
        each =>
          !each.things.some(thing => thing.role && read.reach.includes(thing)) &&
          this.isFromTraining(each, unit.at) &&
          !this.supplied.has(each)
      );
    return (!finished && repeatable) || needsResult();
  }

  /** Where training gave the name another object, what the name held before that. */
  private beforeTraining(read: Read): readonly Thing[] {
    const trainer = read.binders.map(at => this.past.units[at]!).find(unit => !this.canRun(unit));
    return trainer?.reads.find(({ name }) => name === read.name)?.reach ?? [];
  }

  private isAllowed(unit: Unit): boolean {
    return (
      !unit.evaluates &&
      !unit.readsAll &&
      !((unit.draws || unit.drawsUnseeded) && this.behindKept.has(unit)) &&
      !isNotRepeated(unit) &&
      !this.changesKeptModel(unit)
    );
  }

  private changesKeptModel({ writes }: Unit): boolean {
    return [...writes].some(thing => this.keptModels.has(thing));
  }
}
