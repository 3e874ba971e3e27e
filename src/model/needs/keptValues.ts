// What a rebuild has to leave alone for the sake of the kept variables.
import { GENERATORS } from './libraryState.js';
import type { Past } from './past.js';
import type { Thing } from './things.js';
import type { Read, Unit } from './units.js';

/** The models that are there already, with their insides. */
export function keptModelsOf(past: Past, lost: readonly string[]): Set<Thing> {
  const ofLost = lost.map(name => past.finalRead(name).things);
  // The text cannot tell a model from a part of it, such as its `config`, which may be kept alone.
  const gone = new Set(ofLost.filter(({ length }) => length === 1).flat());
  const isLostModel = (thing: Thing) => thing.role === 'module' && gone.has(thing);
  const kept = [...past.facts.values()].filter(({ hasWeights }) => hasWeights);
  const models = kept.flatMap(({ name }) => {
    const read = past.finalRead(name);
    const binders = read.binders.map(at => past.units[at]!);
    // A loop's last parameter, or a layer taken out of a lost model, is no part of the new one.
    const taken = new Set(
      binders
        .flatMap(({ reads }) => reads)
        .flatMap(({ things, reach }) => (things.some(isLostModel) ? reach : []))
    );
    const isLeftOver =
      binders.some(({ scratch, trains }) => scratch.has(name) && !trains) && read.things.length > 1;
    return isLeftOver ? [] : read.reach.filter(thing => thing.role && !taken.has(thing));
  });
  return new Set(models.flatMap(thing => (gone.has(thing) ? [] : [thing, thing.inner])));
}

export function unitsBehindKeptData(past: Past): Set<Unit> {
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
