import type { VariablesSurvey } from '../../protocol/carry.js';
import { Past } from './past.js';
import { RebuildRules } from './rebuildRules.js';
import { Selection } from './selection.js';
import type { Needs, PastCell } from './types.js';
import type { Unit } from './units.js';
import { holdsWeights } from './weights.js';

/** The units that make a lost name, or none if it is not to be made. */
function makersOf(name: string, past: Past, rules: RebuildRules): Unit[] {
  const [read, at] = [past.finalRead(name), past.units.length];
  if (past.facts.has(name) || !rules.canSupply(read, at)) {
    return [];
  }
  const binders = rules.bindersOf(read, at);
  const isModel = holdsWeights(read.things);
  // Such as a copy of the trained weights. An untrained one would pass for it.
  const isResult = ({ reads, at: time }: Unit) =>
    reads.some(({ reach }) =>
      reach.some(
        ({ role, writers }) => role && writers.some(each => each < time && past.units[each]!.trains)
      )
    );
  const wrapsModel = ({ reads }: Unit) =>
    reads.some(({ reach }) => reach.some(thing => thing.role && read.reach.includes(thing)));
  const isUnwanted = (unit: Unit) =>
    unit.scratch.has(name) || (isResult(unit) && !(isModel && wrapsModel(unit)));
  const isDeleted = binders.some(({ branches }) => branches[0]!.form.type === 'delete');
  // Such as a list of losses, which would come back empty.
  const isRecord =
    !isModel &&
    read.things.some(
      ({ shape, writers }) =>
        /^(?:array|container)$/.test(shape) && writers.some(each => past.units[each]!.trains)
    );
  return isDeleted || isRecord || binders.some(isUnwanted) ? [] : rules.makersOf(read, { at });
}

/**
 * The rest of a cell's start, where it can run beside the `chosen` units at no cost. Otherwise
 * those run alone.
 */
function restOf(cell: number, chosen: Selection, past: Past, rules: RebuildRules): Unit[] {
  const start = rules.starts[cell]!;
  const own = chosen.chosenOf(start);
  if (own.every(({ isSetUp, isLight }) => isSetUp || isLight)) {
    return [];
  }
  const last = past.cells[cell]!.finished ? Infinity : own.at(-1)!.at;
  const units = start.filter(({ at }) => at <= last);
  const bound = new Set<string>();
  const isClass = (name: string) =>
    past.facts.has(name) && past.finalRead(name).things.some(({ shape }) => shape === 'class');
  const isFree = (unit: Unit) => {
    const isSupplied = unit.reads.every(
      read =>
        (!bound.has(read.name) && rules.serves(read, unit)) ||
        rules.makersOf(read, unit).every(maker => chosen.units.has(maker) || maker.cell === cell)
    );
    unit.binds.forEach(name => bound.add(name));
    const isCostly = unit.loops || unit.loads || unit.draws || unit.drawsUnseeded;
    const displacesKept = [...unit.binds].some(
      name => past.facts.get(name)?.hasWeights || (isClass(name) && !rules.isUnusedClass(name))
    );
    const isHarmless = rules.canRun(unit) && !isCostly && !displacesKept;
    return isSupplied && (chosen.units.has(unit) || isHarmless);
  };
  return units.every(isFree) ? units : [];
}

/**
 * The cells that make the `lost` names again, untrained, and leave every variable in `survey` with
 * the value that it has. `makes` is the lost names that they do make.
 */
export function rebuildNeeds(
  cells: readonly PastCell[],
  lost: readonly string[],
  survey: VariablesSurvey
): Needs & { makes: string[] } {
  const past = new Past(cells, survey);
  const rules = new RebuildRules(
    past,
    lost.filter(name => !past.facts.has(name))
  );
  const makers = new Map(lost.map(name => [name, makersOf(name, past, rules)]));
  const makes = lost.filter(name => makers.get(name)!.length);
  if (!makes.length) {
    return { cells: [], kept: [], makes };
  }
  const setUp = past.units.filter(
    unit =>
      unit.isSetUp &&
      rules.canRun(unit) &&
      cells[unit.cell]!.repeatable &&
      unit.setUp.every(({ kind }) => kind === 'other')
  );
  const needed = new Selection(past, rules, [...[...makers.values()].flat(), ...setUp]);
  const rest = cells.flatMap((_, cell) => restOf(cell, needed, past, rules));
  const chosen = new Selection(past, rules, [...needed.units, ...rest]);
  const isOutdated = (name: string) => {
    const isSameImport = past.facts.get(name)!.kind === 'imported' && !past.hasVaried(name);
    // A model can be saved only while its class is the one under that name.
    const isSameClass =
      rules.isUnusedClass(name) && chosen.units.has(past.units[past.lastBinding(name)]!);
    return !isSameImport && !isSameClass;
  };
  return { ...chosen.needs(name => past.facts.has(name), isOutdated), makes };
}
