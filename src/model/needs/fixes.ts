// A rebuild does what running the cells now would, so it takes up the fixes that have run since.
import { GENERATORS } from './libraryState.js';
import type { Past } from './past.js';
import type { Thing } from './things.js';
import type { Read, Unit } from './units.js';

/** Tells the later units that are from after a failure or a restart, or repeat a maker's cell. */
function fixesTo(read: Read, reader: Unit, past: Past): (change: Unit) => boolean {
  let makers: Set<string | undefined> | undefined;
  const repeats = (id: string) =>
    (makers ??= new Set(
      past.makersOf(read, reader.at).map(({ cell }) => past.cells[cell]!.id)
    )).has(id);
  const since = past.cells[reader.cell]!.era ?? 0;
  return ({ cell }) => {
    const { id, era = 0 } = past.cells[cell]!;
    return cell > reader.cell && (era > since || (past.isRepeat(cell) && repeats(id!)));
  };
}

/** Whether the kept value takes the place of the one that `reader` saw. */
export function isFixed(read: Read, reader: Unit, past: Past): boolean {
  if (!past.facts.has(read.name) || read.reach.some(thing => reader.writes.has(thing))) {
    return false;
  }
  const hasWriter = ({ reach }: Read, test: (writer: Unit, thing: Thing) => boolean) =>
    reach.some(thing =>
      thing.writers.some(
        at => at > reader.at && !past.units[at]!.trains && test(past.units[at]!, thing)
      )
    );
  // Such a unit may run again too, and would then change the kept value.
  const usesAlias = ({ reads }: Unit, thing: Thing) =>
    reads.some(({ name, reach }) => name !== read.name && reach.includes(thing));
  const [now, isFix] = [past.finalRead(read.name), fixesTo(read, reader, past)];
  const hasFix = now.binders.some(at => isFix(past.units[at]!)) || hasWriter(now, isFix);
  return hasFix && !hasWriter(read, usesAlias);
}

/** The last cell that has made the value anew as a fix, where no kept value stands for that. */
function remakerOf(read: Read, reader: Unit, binders: Unit[], past: Past): number | undefined {
  const isOwn = read.binders.some(at => past.units[at]!.cell === reader.cell);
  const isCurrent = past.facts.has(read.name) && past.isCurrent(read, reader.at);
  const isFix = fixesTo(read, reader, past);
  const fix = binders.findLast(unit => !unit.trains && isFix(unit));
  if (!fix || isOwn || isCurrent || past.isDeletion(fix) || isFixed(read, reader, past)) {
    return undefined;
  }
  const isDerived = past.derivedFrom(new Set(past.unitsByCell[reader.cell]));
  const buildsOnReader = past.unitsByCell[fix.cell]!.some(({ reads, at }) =>
    reads.some(each => !GENERATORS.includes(each.name) && isDerived(each, at))
  );
  return buildsOnReader || past.cells[fix.cell]!.outdated ? undefined : fix.cell;
}

/**
 * The places of the cells, in the order to plan with. One that makes a `lost` name moves behind
 * the fixes to what it reads: an optimiser has to hold the model from its cell's latest run.
 */
export function orderAfterFixes(past: Past, lost: readonly string[]): number[] {
  if (!past.cells.some(({ era }, cell) => era || past.isRepeat(cell))) {
    return [...past.cells.keys()];
  }
  const binders = new Map<string, Unit[]>();
  for (const unit of past.units) {
    unit.binds.forEach(name =>
      binders
        .set(name, binders.get(name) ?? [])
        .get(name)!
        .push(unit)
    );
  }
  const follows = past.cells.map(() => new Set<number>());
  const makers = new Set(lost.flatMap(name => past.makersOf(past.finalRead(name), Infinity)));
  for (const unit of makers) {
    if (past.cells[unit.cell]!.outdated) {
      continue;
    }
    for (const read of unit.reads.filter(({ name }) => !GENERATORS.includes(name))) {
      const remaker = remakerOf(read, unit, binders.get(read.name) ?? [], past);
      const isKept = past.facts.has(read.name) && past.isCurrent(read, unit.at);
      if (remaker !== undefined) {
        follows[unit.cell]!.add(remaker);
      } else if (!isKept && !isFixed(read, unit, past)) {
        for (const maker of past.makersOf(read, unit.at)) {
          makers.add(maker);
          follows[unit.cell]!.add(maker.cell);
        }
      }
    }
  }
  // Each cell waits for those that it follows. If two wait for each other, none moves.
  const order = new Set<number>();
  const waiting: number[] = [];
  const isReady = (cell: number) => [...follows[cell]!].every(at => at === cell || order.has(at));
  past.cells.forEach((_, cell) => {
    waiting.push(cell);
    for (let next; (next = waiting.findIndex(isReady)) >= 0;) {
      order.add(waiting.splice(next, 1)[0]!);
    }
  });
  return waiting.length ? [...past.cells.keys()] : [...order];
}
