// Which units may run to make a lost variable again, and what each of them needs.
import type { VariableFacts } from '../../protocol/carry.js';
import { GENERATORS } from './libraryState.js';
import type { Past } from './past.js';
import type { Policy } from './selection.js';
import { type Thing } from './things.js';
import type { Read, Unit } from './units.js';
import { BUILT_IN } from './vocabulary.js';
import { holdsWeights, weightHolders } from './weights.js';

/** The restore has brought these back, or they are the user's to repeat. */
const NOT_REPEATED = /^(?:folder|environment|login|tracked-run)$/;

const isTraining = ({ trains, evaluates, loops }: Unit) => trains || (evaluates && loops);
const isLoop = ({ branches }: Unit) => /^(?:for|while)\b/.test(branches[0]!.statement.text);

/** The units of a cell that come before any training, and before what may have failed. */
function startOf(past: Past, cell: number, lost: readonly string[]): Unit[] {
  const { finished, repeatable } = past.cells[cell]!;
  const units = past.unitsByCell[cell]!;
  const cut = units.findIndex(unit => isTraining(unit) || (!finished && isLoop(unit)));
  if (past.hasSyntaxError(cell)) {
    return [];
  }
  if (cut >= 0) {
    return units.slice(0, cut);
  }
  if (finished) {
    return repeatable ? units : [];
  }
  return units.slice(0, units.findLastIndex(({ binds }) => lost.some(name => binds.has(name))) + 1);
}

function unitsBehindKeptData(past: Past): Set<Unit> {
  const behind = new Set<Unit>();
  const follow = (read: Read, at: number) => {
    if (!GENERATORS.includes(read.name) && !read.reach.some(({ role }) => role)) {
      past.makersOf(read, at).forEach(unit => unit.trains || unit.evaluates || behind.add(unit));
    }
  };
  if (past.units.some(({ draws, drawsUnseeded }) => draws || drawsUnseeded)) {
    const data = [...past.facts.values()].filter(({ kind }) => kind === 'data');
    data.forEach(({ name }) => follow(past.finalRead(name), past.units.length));
    behind.forEach(({ reads, at }) => reads.forEach(read => follow(read, at)));
  }
  return behind;
}

export class RebuildRules implements Policy {
  /** The units of each cell that come before any training. */
  readonly starts: Unit[][];
  private readonly possible = new Set<Unit>();
  /** The models that are there already. Nothing may change them, or take their place. */
  private readonly keptModels: Set<Thing>;
  /** Numbers that these drew again would not go with the kept data. */
  private readonly behindKept: Set<Unit>;
  private readonly classesInUse: Set<Thing>;

  constructor(
    private readonly past: Past,
    lost: readonly string[]
  ) {
    const reachOfKept = (facts: VariableFacts[]) =>
      facts.flatMap(({ name }) => past.finalRead(name).reach);
    const kept = [...past.facts.values()];
    this.classesInUse = new Set(reachOfKept(kept).flatMap(({ classes }) => classes));
    // The text cannot tell a model from a part of it, such as its `config`, which may be kept alone.
    const gone = new Set(
      lost
        .map(name => past.finalRead(name).things)
        .filter(({ length }) => length === 1)
        .flat()
    );
    const models = reachOfKept(kept.filter(({ hasWeights }) => hasWeights)).filter(
      thing => thing.role && !gone.has(thing)
    );
    this.keptModels = new Set(models.flatMap(thing => [thing, thing.inner]));
    this.behindKept = unitsBehindKeptData(past);
    this.starts = past.cells.map((_, cell) => startOf(past, cell, lost));
    for (const unit of this.starts.flat()) {
      if (this.isAllowed(unit) && unit.reads.every(read => this.canSupply(read, unit.at))) {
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
    return isKeptModel || this.past.isCurrent(read, at, writer => !isTraining(writer));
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
      const handsOn = own && !this.canRun(unit) && holdsWeights(own.things);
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
      const mayNotHaveRun = !this.past.cells[writer.cell]!.finished;
      (isTraining(writer) || mayNotHaveRun || ofModels.has(thing.whole ?? thing)
        ? optional
        : required
      ).add(writer);
    });
    return { binders, required: [...required], optional: [...optional] };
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
      !unit.setUp.some(({ kind }) => NOT_REPEATED.test(kind)) &&
      ![...unit.writes].some(thing => this.keptModels.has(thing))
    );
  }
}
