// What a method that the notebook did not define does to its object, judged by its name.
import { rootOf } from '../plan/names.js';
import { itemsOf, keyOf } from './access.js';
import { dotted, keywordOf, literalOf, type Call, type Context } from './context.js';
import { changeArguments, newArray, noteDraw, noteWork, train } from './libraryEffects.js';
import { drawnByMethod } from './libraryState.js';
import { storeInto } from './stores.js';
import {
  ANYWHERE,
  containerOf,
  elementsOf,
  gather,
  partsOf,
  reachOf,
  Thing,
  union,
  type Things
} from './things.js';
import * as words from './vocabulary.js';
import { holdsWeights } from './weights.js';

/** `frame.query("age > @limit")` reads a variable. */
const NAME_IN_QUERY = /(?<=@)\w+/g;

function switchState(owners: Things, { ledger: { unit } }: Context): Things {
  unit.switches = true;
  for (const thing of reachOf(owners).filter(({ role }) => role)) {
    thing.switchers.push(unit.at);
  }
  return owners;
}

function store(owners: Things, call: Call, context: Context): void {
  const { name, all, positional } = call;
  if (words.STORES_ELEMENTS.test(name)) {
    const items = itemsOf(union(...positional), context);
    const pairs = name === 'update' ? elementsOf(items) : [];
    storeInto(owners, ANYWHERE, union(items, pairs, ...call.named.values()), context);
  } else {
    storeInto(owners, ANYWHERE, words.STORES.test(name) ? all : [], context);
  }
}

function changesInPlace({ shape }: Thing, { name, discarded }: Call): boolean {
  const listed = words.MAY_MUTATE.test(name);
  if (shape === 'array') {
    return words.MUTATES_ARRAY.test(name) || (discarded && (listed || name === 'update'));
  }
  return words.MUTATES.test(name) || (listed && (discarded || shape === 'container'));
}

/** `x.to(device)` copies an array that is not on the GPU yet, and otherwise may give it back. */
function moved(owner: Thing, call: Call): Things {
  const target = call.syntax.args[0] ?? keywordOf(call, 'device');
  const text = target ? (literalOf(target) ?? dotted(target)) : '';
  const toGpu = call.name === 'cuda' || /cuda|device|gpu/i.test(text);
  if (!toGpu || owner.onGpu) {
    return [owner];
  }
  const made = new Thing(owner.shape === 'array' ? 'array' : 'object');
  return [Object.assign(made, { onGpu: true, origin: owner.origin, classes: owner.classes })];
}

function resultOf(owner: Thing, call: Call, context: Context): Things {
  const { name, all } = call;
  const isArray = owner.shape === 'array';
  if (name === 'to' || name === 'cuda') {
    return moved(owner, call);
  }
  if (name === 'cpu' && owner.onGpu) {
    return [new Thing('array')];
  }
  const keepsMemory = literalOf(keywordOf(call, 'copy')) === 'False';
  if (words.GIVES_VIEW.test(name) || keepsMemory || /[^_]_$|^fit$|^manual_seed$/.test(name)) {
    return /split$/.test(name) && !isArray ? [new Thing('object')] : [owner];
  }
  if (words.CONSTANT_METHOD.test(name)) {
    return [];
  }
  if (isArray || owner.state === 'random') {
    const picks = /^(?:choices?|sample)$/.test(name) && !isArray;
    const made = name === 'tolist' ? new Thing('container') : newArray(call, [owner]);
    return union([made], picks ? partsOf(all.filter(({ shape }) => shape !== 'array')) : []);
  }
  if (words.GIVES_PART.test(name)) {
    const [key] = call.syntax.args;
    const parts = partsOf([owner], key && name === 'get' ? keyOf(key) : ANYWHERE);
    return union(parts, ...call.positional.slice(1));
  }
  if (words.LOOKS_INTO.test(name)) {
    const parts = name === 'keys' ? [] : itemsOf([owner], context);
    const pair = Object.assign(containerOf(parts), { places: [[], parts] });
    const made = containerOf(/^(?:items|named_\w+|iterrows)$/.test(name) ? [pair] : parts);
    made.sources = [owner];
    return [made];
  }
  if (name === 'copy') {
    return [new Thing(owner.shape).hold(elementsOf([owner]))];
  }
  if (name === 'prepare') {
    // Accelerate gives back a wrapper for each argument.
    const { positional: places } = call;
    return places.length === 1 ? all : [Object.assign(containerOf(all), { places })];
  }
  return [new Thing('object')];
}

/** `setsOff` is false where the notebook's own method is the caller. */
export function callMethod(owners: Things, call: Call, context: Context, setsOff = true): Things {
  const { name, all, discarded, syntax } = call;
  const { ledger } = context;
  if (/^(?:named_)?parameters$/.test(name) || (name === 'eval' && !syntax.args.length)) {
    owners.filter(({ shape }) => shape !== 'array').forEach(owner => (owner.role = 'module'));
  }
  const areModules = owners.some(({ role }) => role === 'module');
  const switches = name === 'zero_grad' || (areModules && !all.length);
  if (words.SWITCHES.test(name) && switches) {
    return switchState(owners, context);
  }
  if (owners.length || !words.STRING_METHOD.test(name)) {
    noteWork(call, context);
  }
  if (name === 'query' || name === 'eval') {
    literalOf(syntax.args[0])
      ?.match(NAME_IN_QUERY)
      ?.forEach(each => ledger.read(each));
  }
  for (const { shape } of owners.filter(({ state }) => !state)) {
    noteDraw(drawnByMethod(name, shape === 'array'), call, context);
  }
  if (name === 'backward') {
    train([...ledger.recentModels.things], context);
    return [];
  }
  const involved = union(owners, all);
  if (words.TRAINS.test(name) && holdsWeights(involved)) {
    // An optimiser calls only the closure that it is given.
    context.setOff(name === 'step' ? all.filter(({ code }) => code) : involved, words.HOOKS);
    ledger.write(owners);
    train(involved, context);
    return [new Thing('object')];
  }
  if (words.CONVERTS.test(name) && areModules) {
    context.setOff(all, words.IMPLICIT, owners);
    ledger.write(reachOf(owners).filter(thing => thing.role));
    return owners;
  }
  const evaluates = words.EVALUATES.test(name) && holdsWeights(involved);
  ledger.unit.evaluates ||= evaluates;
  const changed = owners.filter(owner => changesInPlace(owner, call));
  const unknown = owners.filter(({ shape }) => shape !== 'array' && shape !== 'container');
  if (changed.length) {
    store(changed, call, context);
  } else if (name === 'shuffle' && owners.some(({ state }) => state)) {
    ledger.write(call.positional[0] ?? []);
  } else if (discarded && unknown.length && !evaluates && !words.READS.test(name)) {
    store(unknown, call, context);
    const isKnown = unknown.some(
      ({ state, origin }) => state ?? words.WELL_KNOWN.test(rootOf(origin))
    );
    if (!words.STORES.test(name) && !isKnown) {
      changeArguments(call, context);
    }
  }
  if (!words.STORES.test(name)) {
    const used = setsOff && !words.LOOKS_INTO.test(name) ? unknown : [];
    context.setOff(union(used, all), evaluates ? words.HOOKS : words.IMPLICIT);
  }
  if (!owners.length) {
    // The methods of a string or a path give lists and files as well.
    return words.STRING_METHOD.test(name) ? [] : [new Thing('object')];
  }
  return gather(owners, owner => resultOf(owner, call, context));
}

/** Calls a library's object, such as a tokenizer, a layer or a `partial`. */
export function callObject(callee: Thing, call: Call, context: Context): Things {
  noteWork(call, context);
  const offered = callee.origin.endsWith('partial') ? union(call.all, callee.held) : [];
  context.setOff(call.all, words.IMPLICIT);
  const given = context.setOff([callee], words.IMPLICIT, offered);
  const made = callee.role ? newArray(call, call.all) : new Thing('object');
  return union([made], offered.length ? given : []);
}
