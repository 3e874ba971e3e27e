// What an imported or built-in function gives back, and what that shares with its arguments.
import { itemsOf } from './access.js';
import type { Call, Context } from './context.js';
import { holderOf, newArray } from './libraryEffects.js';
import { containerOf, elementsOf, gather, imported, Thing, union } from './things.js';
import type { Things } from './things.js';
import * as words from './vocabulary.js';
import { withWeights } from './weights.js';

function iteratorOver(call: Call, context: Context): Thing {
  const made = new Thing('object');
  const resume = () => {
    const items = call.positional.map(things =>
      itemsOf(
        things.filter(({ code }) => !code),
        context
      )
    );
    const mapped = context.setOff(
      call.all.filter(({ code }) => code),
      words.IMPLICIT,
      union(...items)
    );
    const places = call.name === 'enumerate' ? [[], items[0] ?? []] : items;
    const row = Object.assign(containerOf(union(...items)), { places });
    const spread = itemsOf(call.spread, context);
    const makesRows = /^(?:enumerate|zip\w*|product)$/.test(call.name);
    if (spread.length) {
      Object.assign(row.hold(spread), { places: undefined });
    }
    made.hold(makesRows ? [row] : union(...items, spread, mapped));
  };
  resume();
  return Object.assign(made, { state: 'iterator' as const, sources: call.all, resume });
}

function objectOf(origin: string, call: Call): Thing {
  const keeps = words.CONSTRUCTOR.test(origin) || words.WRAPS.test(call.name);
  const isModule = words.MAKES_MODULE.test(origin);
  // A function that is given a model may wrap it.
  const wrapped = call.name === 'deepcopy' ? [] : withWeights(call.all);
  const made = keeps ? holderOf(call) : new Thing('object').hold(wrapped);
  made.origin = origin;
  made.role = isModule ? 'module' : words.MAKES_WEIGHTS.test(origin) ? 'weights' : undefined;
  if (/^(?:deepcopy|compile)$/.test(call.name)) {
    made.role = call.all.find(({ role }) => role)?.role;
    made.classes = gather(call.all, ({ classes }) => classes);
  }
  made.state = words.OPENS.test(call.name) ? 'iterator' : undefined;
  return made;
}

export function resultOfFunction(origin: string, call: Call, context: Context): Things {
  const { name, all, positional } = call;
  const [first = []] = positional;
  const isArray = words.MAKES_ARRAY.test(origin);
  if (words.RANDOM_GENERATOR.test(name)) {
    context.ledger.unit.drawsUnseeded ||=
      name !== 'Generator' && !call.syntax.args.length && !call.named.size;
    return [Object.assign(new Thing('object'), { state: 'random' as const })];
  }
  if (
    words.GIVES_VIEW.test(name) &&
    /^(?:numpy|torch)\.|memoryview/.test(origin) &&
    !/random_/.test(name)
  ) {
    const made = newArray(call, first);
    made.role ??= name === 'Parameter' ? 'weights' : undefined;
    return union(
      [made],
      first.filter(({ shape }) => shape !== 'container')
    );
  }
  if (words.GIVES_CONSTANT.test(origin)) {
    return [];
  }
  if (isArray) {
    const made = newArray(call, all);
    // Before version 3, pandas wraps an array without copying it.
    const wraps = /^(?:DataFrame|Series)$/.test(name);
    return [made.hold(wraps ? first.filter(({ shape }) => shape === 'array') : [])];
  }
  if (words.ITERATES.test(name)) {
    return [iteratorOver(call, context)];
  }
  if (words.GIVES_PART.test(name) && /^(?:builtins|random|heapq)\./.test(origin)) {
    return union(itemsOf(first, context), positional.length > 1 ? all : []);
  }
  if (words.COPIES.test(name)) {
    return [copyOf(call, context)];
  }
  return name === 'getLogger' ? [imported('logging.Logger')] : [objectOf(origin, call)];
}

function copyOf({ name, positional, named, spread }: Call, context: Context): Thing {
  const sources = union(...positional, spread);
  if (name === 'copy') {
    const made = new Thing(sources[0]?.shape ?? 'object').hold(elementsOf(sources));
    return Object.assign(made, { classes: gather(sources, ({ classes }) => classes) });
  }
  if (name === 'train_test_split') {
    const parts = (things: Things) => [new Thing('object').hold(elementsOf(things))];
    const places = positional.flatMap(things => [parts(things), parts(things)]);
    return Object.assign(containerOf(union(...places)), { places });
  }
  const items = itemsOf(sources, context);
  // `dict` takes pairs, and `sum` joins lists.
  const made = containerOf(union(items, /dict|sum/i.test(name) ? elementsOf(items) : []));
  named.forEach((things, key) => made.hold(things, key));
  return made;
}
