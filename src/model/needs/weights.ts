// Tells models, and whatever holds one, from the data beside them.
import { reachOf, type Thing, type Things } from './things.js';

export function holdsWeights(things: Things): boolean {
  return reachOf(things).some(({ role }) => role);
}

/** Of those things and all that they hold, the ones that are or hold a model. */
export function weightHolders(things: Things): Set<Thing> {
  const reach = reachOf(things);
  const found = new Set(reach.filter(({ role }) => role));
  const holders = new Map<Thing, Thing[]>();
  for (const holder of found.size ? reach : []) {
    for (const held of [holder.inner, ...holder.held, ...holder.sources]) {
      const known = holders.get(held) ?? [];
      known.push(holder);
      holders.set(held, known);
    }
  }
  for (const thing of found) {
    holders.get(thing)?.forEach(holder => found.add(holder));
  }
  return found;
}

/** Those of the things that are or hold a model. */
export function withWeights(things: Things): Things {
  const holders = weightHolders(things);
  return things.filter(thing => holders.has(thing));
}
