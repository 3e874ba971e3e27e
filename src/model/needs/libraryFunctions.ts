// What a call of an imported or built-in function does, judged by its name.
import { rootOf } from '../plan/names.js';
import { attributeOf, itemsOf, storeInto } from './access.js';
import { dotted, literalOf, type Call, type Context } from './context.js';
import {
  changeArguments,
  holderOf,
  newArray,
  noteDraw,
  noteWork,
  train
} from './libraryEffects.js';
import { drawnBy, seededBy, setUpOfCall } from './libraryState.js';
import {
  ANYWHERE,
  containerOf,
  elementsOf,
  gather,
  holdsWeights,
  imported,
  partsOf,
  Thing,
  union,
  type Things
} from './things.js';
import * as words from './vocabulary.js';

const IS_CONSTRUCTOR = /(?:^|\.)[A-Z]\w*(?:\.from_\w+)?$/;

/** The built-ins that get at names and attributes by their text. */
function reflect(call: Call, context: Context): Things | undefined {
  const { unit } = context.ledger;
  const [owners = [], , value = []] = call.positional;
  const name = literalOf(call.syntax.args[1]);
  const seesAll = !call.syntax.args.length && (call.name === 'globals' || !context.frame);
  switch (call.name) {
    case 'getattr':
      return union(name ? attributeOf(owners, name, context) : partsOf(owners), value);
    case 'setattr':
    case 'delattr':
      storeInto(owners, name ?? ANYWHERE, value, context);
      for (const { origin } of owners.filter(({ shape }) => shape === 'imported')) {
        unit.setUp.push({ kind: 'other', name: name ? `${origin}.${name}` : origin });
      }
      return [];
    case 'type':
      return gather(owners, ({ classes }) => classes);
    case 'eval':
      unit.readsAll = true;
      return [new Thing('object')];
    case 'exec':
    case 'globals':
    case 'locals':
    case 'vars':
      unit.writesAll ||= seesAll || call.name === 'exec';
      unit.readsAll ||= unit.writesAll;
      return owners.length ? owners : [new Thing('object')];
    case 'get_ipython':
      return [imported('IPython.shell')];
    default:
      return undefined;
  }
}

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
  const keeps = IS_CONSTRUCTOR.test(origin) || words.WRAPS.test(call.name);
  const isModule = words.MAKES_MODULE.test(origin) && !/DataModule$/.test(origin);
  // A function that is given a model and no data is likely to wrap it.
  const wrapped = call.name === 'deepcopy' ? [] : call.all.filter(each => holdsWeights([each]));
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

function resultOf(origin: string, call: Call, context: Context): Things {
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
  if (words.GIVES_CONSTANT.test(name) || /^(?:os\.path|math)\./.test(origin)) {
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

function noteEffects(origin: string, call: Call, context: Context): void {
  const { name, all, discarded } = call;
  const { ledger } = context;
  const isKnown = words.WELL_KNOWN.test(rootOf(origin));
  if (words.TRAINS.test(name) && holdsWeights(all)) {
    train(all, context);
  } else if (words.MUTATES_ARGUMENT.test(name) && (discarded || !/^(?:shuffle|put)$/.test(name))) {
    const [first = []] = call.positional;
    ledger.write(union(first, name.endsWith('_') ? partsOf(first) : []));
    if (/^(?:heap|insort|setitem)/.test(name)) {
      storeInto(first, ANYWHERE, union(...call.positional.slice(1)), context);
    }
  } else if (words.EVALUATES.test(name) && holdsWeights(all)) {
    ledger.unit.evaluates = true;
  } else if (discarded && !isKnown && !words.READS.test(name) && !IS_CONSTRUCTOR.test(origin)) {
    changeArguments(call, context);
  }
  if (
    IS_CONSTRUCTOR.test(origin) ||
    words.WRAPS.test(name) ||
    words.GIVES_CONSTANT.test(name) ||
    name === 'display'
  ) {
    context.setOff(all, words.SHOWS);
  } else if (!words.ITERATES.test(name)) {
    const offered = origin.startsWith('builtins.') ? partsOf(all) : [];
    context.setOff(all, words.IMPLICIT, offered);
  }
}

export function callFunction(origin: string, call: Call, context: Context): Things {
  const { ledger } = context;
  const reflected = origin.startsWith('builtins.') && reflect(call, context);
  if (reflected) {
    return reflected;
  }
  if (
    /^IPython\..*\b(?:run_cell\w*|run_line_magic|magic|user_ns|push|ex)\b|^runpy\./.test(origin)
  ) {
    ledger.unit.readsAll = ledger.unit.writesAll = true;
  }
  const kind = setUpOfCall(origin, call.discarded);
  if (kind) {
    ledger.unit.setUp.push({ kind, name: dotted(call.syntax.callee) || origin });
    const isFixed = call.syntax.args.length + call.named.size > 0;
    for (const generator of seededBy(origin)) {
      ledger.bind(generator, [new Thing('array')]);
      ledger.unit.drawsUnseeded ||= !isFixed;
    }
    return [new Thing('object')];
  }
  noteWork(call, context);
  noteDraw(drawnBy(origin), call, context);
  noteEffects(origin, call, context);
  return resultOf(origin, call, context);
}
