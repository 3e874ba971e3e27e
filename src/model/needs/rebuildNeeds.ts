import type { VariablesSurvey } from '../../protocol/carry.js';
import { isFixed, orderAfterFixes } from './fixes.js';
import { Past } from './past.js';
import { RebuildRules } from './rebuildRules.js';
import { Selection } from './selection.js';
import type { Needs, PastCell } from './types.js';
import type { Read, Unit } from './units.js';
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
  const isDeleted = binders.some(unit => past.isDeletion(unit));
  // Such as a list of losses, which would come back empty.
  const isRecord =
    !isModel &&
    read.things.some(
      ({ shape, writers }) =>
        /^(?:array|container)$/.test(shape) && writers.some(each => past.units[each]!.trains)
    );
  return isDeleted || isRecord || binders.some(isUnwanted) ? [] : rules.makersOf(read, { at });
}

/** The `del` that has left the name unbound, if any. */
function deletionOf(name: string, past: Past): Unit | undefined {
  const last = past.units[past.lastBinding(name)];
  return last && past.isDeletion(last) && !past.facts.has(name) ? last : undefined;
}

/** The `del` statements that remove what the `chosen` units bind only on their way. */
function deletionsAfter({ units }: Selection, past: Past, rules: RebuildRules): Unit[] {
  const bound = new Set([...units].flatMap(({ binds }) => [...binds]));
  const isMade = (read: Read, unit: Unit) =>
    deletionOf(read.name, past) === unit && read.binders.every(at => units.has(past.units[at]!));
  return [...bound]
    .flatMap(name => deletionOf(name, past) ?? [])
    .filter(unit => rules.canRun(unit) && unit.reads.every(read => isMade(read, unit)));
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
        (!isFixed(read, unit, past) &&
          rules.makersOf(read, unit).every(maker => chosen.units.has(maker) || maker.cell === cell))
    );
    unit.binds.forEach(name => bound.add(name));
    const isCostly = unit.loops || unit.loads || unit.draws || unit.drawsUnseeded;
    const displacesKept = [...unit.binds].some(
      name => past.facts.get(name)?.hasWeights || (isClass(name) && !rules.isUnusedClass(name))
    );
    const bindsDeleted = [...unit.binds].some(
      name => (deletionOf(name, past)?.cell ?? cell) > cell
    );
    const isHarmless = rules.canRun(unit) && !isCostly && !displacesKept && !bindsDeleted;
    return isSupplied && (chosen.units.has(unit) || isHarmless);
  };
  return units.every(isFree) ? units : [];
}

function needsIn(past: Past, lost: readonly string[]): Needs & { makes: string[] } {
  const { cells } = past;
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
  const deletions = deletionsAfter(needed, past, rules);
  const chosen = new Selection(past, rules, [...needed.units, ...rest, ...deletions]);
  const isOutdated = (name: string) => {
    const isSameImport = past.facts.get(name)!.kind === 'imported' && !past.hasVaried(name);
    // A model can be saved only while its class is the one under that name.
    const isSameClass =
      rules.isUnusedClass(name) && chosen.units.has(past.units[past.lastBinding(name)]!);
    return !isSameImport && !isSameClass;
  };
  return { ...chosen.needs(name => past.facts.has(name), isOutdated), makes };
}

/**
 * The cells that make the `lost` names again, untrained, and leave every variable in `survey` with
 * the value that it has. They are in the order to run in. `makes` is the lost names that they make.
 */
export function rebuildNeeds(
  cells: readonly PastCell[],
  lost: readonly string[],
  survey: VariablesSurvey
): Needs & { makes: string[] } {
  const asRun = new Past(cells, survey);
  const order = orderAfterFixes(asRun, lost);
  const isMoved = order.some((index, at) => index !== at);
  const inOrder = order.map(index => cells[index]!);
  const needs = needsIn(isMoved ? new Past(inOrder, survey) : asRun, lost);
  return { ...needs, cells: needs.cells.map(cell => ({ ...cell, index: order[cell.index]! })) };
}
