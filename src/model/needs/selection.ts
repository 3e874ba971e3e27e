// Grows a set of units until each gets all that it reads, from a kept value or from another unit.
import type { Past } from './past.js';
import type { NeededCell, Needs } from './types.js';
import { codeOf, type Read, type Unit } from './units.js';

export interface Policy {
  /** Whether the kept value will do for the read. */
  serves(read: Read, unit: Unit): boolean;
  /** The units that make the value, where it will not. */
  makersOf(read: Read, unit: Unit): readonly Unit[];
  /** What runs when this unit has to. */
  runsWith(unit: Unit): readonly Unit[];
}

export class Selection {
  readonly units = new Set<Unit>();
  /** The units that each one takes values from. */
  readonly suppliers = new Map<Unit, Set<Unit>>();
  private readonly readAfresh = new Set<string>();
  private readonly served = new Map<Read, boolean>();

  constructor(
    private readonly past: Past,
    private readonly policy: Policy,
    wanted: Iterable<Unit>
  ) {
    [...wanted].forEach(unit => this.add(unit));
    // A unit needs only earlier ones, so one pass from the end finds them all.
    for (const cell of past.unitsByCell.toReversed()) {
      for (let count = 0; count < this.chosenOf(cell).length;) {
        count = this.chosenOf(cell).length;
        this.supply(this.chosenOf(cell));
      }
    }
  }

  chosenOf(cell: readonly Unit[]): Unit[] {
    return cell.filter(unit => this.units.has(unit));
  }

  /**
   * `isKept` is whether a name has a kept value, and `isOutdated` whether the chosen units leave
   * it with another.
   */
  needs(
    isKept: (name: string) => boolean,
    isOutdated: (name: string, lastCell: number) => boolean
  ): Needs {
    const cells = new Map<number, NeededCell>();
    const kept = new Set<string>();
    const overwritten = new Set<string>();
    /** The last cell that binds each name, or needs it to hold an older value. */
    const lastCell = new Map<string, number>();
    this.past.unitsByCell.forEach((all, index) => {
      const units = this.chosenOf(all);
      if (!units.length) {
        return;
      }
      const code = units.length < all.length && codeOf(this.past.cells[index]!.source, units);
      const kind = units.every(({ isLight }) => isLight) ? 'set-up' : 'start';
      cells.set(index, { index, ...(code && { part: { kind, code } }), rebinds: [] });
      for (const unit of units) {
        for (const read of unit.reads) {
          if (this.served.get(read) || !overwritten.has(read.name)) {
            kept.add(read.name);
          } else {
            lastCell.set(read.name, index);
          }
        }
        for (const name of unit.readsAll ? overwritten : []) {
          lastCell.set(name, index);
        }
        for (const name of [...unit.binds, ...this.hiddenBinds(unit)]) {
          overwritten.add(name);
          lastCell.set(name, index);
        }
      }
    });
    for (const [name, index] of lastCell) {
      if (isKept(name) && isOutdated(name, index)) {
        cells.get(index)!.rebinds.push(name);
      }
    }
    const isVariable = (name: string) =>
      isKept(name) && this.past.facts.get(name)!.kind !== 'imported';
    return { cells: [...cells.values()], kept: [...kept].filter(isVariable) };
  }

  /** Whether a chosen unit reads a value of the name that is not the kept one. */
  isReadAfresh(name: string): boolean {
    return this.readAfresh.has(name);
  }

  private hiddenBinds({ writesAll, importsAll, at }: Unit): string[] {
    const names = writesAll || importsAll ? [...this.past.facts.keys()] : [];
    return names.filter(name => writesAll || this.past.lastBinding(name) > at);
  }

  private add(unit: Unit): void {
    if (!this.units.has(unit)) {
      this.policy.runsWith(unit).forEach(each => this.units.add(each));
    }
  }

  /** `units` are of one cell, in order. */
  private supply(units: readonly Unit[]): void {
    // A kept value can be bound again only between cells.
    const displaced = new Set<string>();
    for (const unit of units) {
      const suppliers = this.suppliers.get(unit) ?? new Set();
      this.suppliers.set(unit, suppliers);
      for (const read of unit.reads) {
        const before = this.served.get(read);
        const served = !displaced.has(read.name) && (before ?? this.policy.serves(read, unit));
        this.served.set(read, served);
        if (!served && before !== false) {
          this.policy.makersOf(read, unit).forEach(maker => suppliers.add(maker));
        }
        if (!served) {
          displaced.add(read.name);
          this.readAfresh.add(read.name);
        }
      }
      suppliers.forEach(supplier => this.add(supplier));
      [...unit.binds, ...this.hiddenBinds(unit)].forEach(name => displaced.add(name));
    }
  }
}
