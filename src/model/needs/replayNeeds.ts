import type { VariablesSurvey } from '../../protocol/carry.js';
import { Past } from './past.js';
import { Selection, type Policy } from './selection.js';
import type { Needs, PastCell } from './types.js';
import type { Unit } from './units.js';

/** Each round may find more draws that are made again. After these, all of them are taken to be. */
const MAX_ROUNDS = 3;

const textOf = ({ branches }: Unit) => branches.map(({ statement }) => statement.text).join('\n');

/** The units of each cell that the full plan would run. */
function runnable(past: Past, failing: number): Unit[][] {
  const firstStar = past.starImports[0]?.at ?? Infinity;
  const neverRan = new Set<number>();
  // A cell that stopped at a name which is now kept would go on this time.
  const stops = ({ doubtful, at }: Unit) =>
    at <= firstStar &&
    doubtful.some(
      ({ name, binders }) =>
        past.facts.get(name)?.savable &&
        past.lastBinding(name) > at &&
        binders.every(binder => neverRan.has(binder))
    );
  return past.unitsByCell.map((units, cell) => {
    const { finished, repeatable } = past.cells[cell]!;
    const stop = finished || cell >= failing ? -1 : units.findIndex(stops);
    const end = stop < 0 ? units.length : stop;
    units.slice(end).forEach(({ at }) => neverRan.add(at));
    return cell === failing || (cell < failing && repeatable) ? units.slice(0, end) : [];
  });
}

class Replay {
  private readonly byCell: Unit[][];
  private readonly canRun: Set<Unit>;
  /** The units that can run without the rest of their cell. */
  private readonly separable = new Set<Unit>();

  constructor(
    private readonly past: Past,
    private readonly failing: number
  ) {
    this.byCell = runnable(past, failing);
    this.canRun = new Set(this.byCell.flat());
    this.byCell.forEach((units, cell) => {
      // In a cell that did not finish, only what comes before any real work is sure to have run.
      const { finished } = past.cells[cell]!;

      const doubt = finished
        ? -1
        : past.hasSyntaxError(cell)
          ? 0
          : units.findIndex(unit => !unit.isLight);
      const sure = units.slice(0, doubt < 0 ? undefined : doubt);
      sure.filter(unit => unit.isLight).forEach(unit => this.separable.add(unit));
    });
  }

  select(redrawn: ReadonlySet<Unit>): Selection {
    const { past, canRun, separable, byCell } = this;
    const isRedrawn = past.derivedFrom(redrawn);
    let allUpTo = 0;
    const policy: Policy = {
      serves: (read, { at }) =>
        Boolean(past.facts.get(read.name)?.savable) &&
        past.isCurrent(read, at) &&
        !isRedrawn(read, at),
      makersOf: (read, { at }) => past.makersOf(read, at).filter(unit => canRun.has(unit)),
      runsWith(unit) {
        const units = separable.has(unit) ? [unit] : byCell[unit.cell]!;
        if (unit.cell < allUpTo || !units.some(({ readsAll }) => readsAll)) {
          return units;
        }
        allUpTo = unit.cell;
        return byCell.slice(0, unit.cell + 1).flat();
      }
    };
    return new Selection(past, policy, [...byCell[this.failing]!, ...this.setUp()]);
  }

  /** The unseeded draws whose results reach the failing cell. */
  drawsBehind({ suppliers, units }: Selection): Unit[] {
    const all = [...units];
    const behind = new Set(all.some(unit => unit.readsAll) ? all : this.byCell[this.failing]);
    for (const unit of behind) {
      suppliers.get(unit)?.forEach(supplier => behind.add(supplier));
    }
    return [...behind].filter(({ drawsUnseeded }) => drawsUnseeded);
  }

  private setUp(): Unit[] {
    const units = [...this.canRun].filter(({ setUp }) => setUp.length);
    const lastWith = new Map(units.map(unit => [textOf(unit), unit]));
    return units.filter(unit => {
      const has = (wanted: string) => unit.setUp.some(({ kind }) => kind === wanted);
      // Where it is not known to have run, its cell has to show that, unless it ran again later.
      const isWorthItsCell = unit.isSetUp && !has('seed') && lastWith.get(textOf(unit)) === unit;
      return this.separable.has(unit) || has('folder') || isWorthItsCell;
    });
  }
}

/**
 * The fewest cells, ending with `failing`, that see the same data as they would if every repeatable
 * cell up to it ran in a new process. The variables in `survey` are as the last of `cells` left them.
 */
export function replayNeeds(
  cells: readonly PastCell[],
  failing: number,
  survey: VariablesSurvey
): Needs {
  const past = new Past(cells, survey);
  const replay = new Replay(past, failing);
  const isDraw = ({ drawsUnseeded }: Unit) => drawsUnseeded;
  const redrawn = new Set<Unit>();
  let selection = replay.select(redrawn);
  for (let round = 1; ; round++) {
    const found = replay.drawsBehind(selection).filter(unit => !redrawn.has(unit));
    if (!found.length) {
      break;
    }
    (round < MAX_ROUNDS ? found : past.units.filter(isDraw)).forEach(unit => redrawn.add(unit));
    selection = replay.select(redrawn);
  }

  const end = past.units.length;
  // What a cell draws on the side has to give way to the kept values again.
  const onTheSide = [...selection.units].filter(unit => isDraw(unit) && !redrawn.has(unit));
  const isDrawnAgain = past.derivedFrom(new Set(onTheSide));
  const isOutdated = (name: string, lastCell: number) => {
    const read = past.finalRead(name);
    const makers = past.makersOf(read, end);
    const isSameImport = past.facts.get(name)!.kind === 'imported' && !past.hasVaried(name);
    const isRemade = makers.every(unit => selection.units.has(unit)) && !isDrawnAgain(read, end);
    // Kept objects are instances of the kept class, so it comes back unless the new one is in use.
    const isSpareClass =
      read.things.some(({ shape }) => shape === 'class') && !selection.isReadAfresh(name);
    return lastCell < failing && !isSameImport && (!isRemade || isSpareClass);
  };
  const needs = selection.needs(name => Boolean(past.facts.get(name)?.savable), isOutdated);
  if (needs.cells.at(-1)?.index !== failing) {
    needs.cells.push({ index: failing, rebinds: [] });
  }
  return needs;
}
