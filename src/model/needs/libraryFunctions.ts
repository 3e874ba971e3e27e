// What a call of an imported or built-in function does, judged by its name.
import { rootOf } from '../plan/names.js';
import { attributeOf } from './access.js';
import { dotted, literalOf, type Call, type Context } from './context.js';
import { changeArguments, noteDraw, noteWork, train } from './libraryEffects.js';
import { resultOfFunction } from './libraryResults.js';
import { drawnBy, seededBy, setUpOfCall } from './libraryState.js';
import { storeInto } from './stores.js';
import { ANYWHERE, gather, imported, isData, partsOf, Thing, union } from './things.js';
import type { Things } from './things.js';
import * as words from './vocabulary.js';
import { holdsWeights } from './weights.js';

const RUNS_HIDDEN_CODE = /^IPython\..*\b(?:run_cell\w*|run_line_magic|magic|user_ns|push|ex)\b/;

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

function noteChanges(origin: string, call: Call, context: Context): void {
  const { name, all, discarded } = call;
  const { ledger } = context;
  const mayChange = !words.WELL_KNOWN.test(rootOf(origin)) && !words.READS.test(name);
  if (words.TRAINS.test(name) && holdsWeights(all)) {
    context.setOff(all, words.HOOKS);
    train(all, context);
  } else if (words.MUTATES_ARGUMENT.test(name) && (discarded || !/^(?:shuffle|put)$/.test(name))) {
    const [first = []] = call.positional;
    ledger.write(union(first, name.endsWith('_') ? partsOf(first) : []));
    if (/^(?:heap|insort|setitem)/.test(name)) {
      storeInto(first, ANYWHERE, union(...call.positional.slice(1)), context);
    }
  } else if (words.EVALUATES.test(name) && holdsWeights(all)) {
    ledger.unit.evaluates = true;
  } else if (discarded && mayChange && !words.CONSTRUCTOR.test(origin)) {
    changeArguments(call, context);
  }
}

/** Runs the notebook's code that the function may call. */
function setOffArguments(origin: string, { name, all }: Call, context: Context): void {
  const onlyKeeps = words.CONSTRUCTOR.test(origin) || words.WRAPS.test(name);
  if (onlyKeeps || words.GIVES_CONSTANT.test(origin) || /^(?:display|deepcopy|copy)$/.test(name)) {
    context.setOff(all, words.SHOWS);
  } else if (!words.ITERATES.test(name)) {
    context.setOff(all, words.IMPLICIT, origin.startsWith('builtins.') ? partsOf(all) : []);
  }
}

/** Whether the call only sets a library up. If so, that is noted. */
function setsUp(origin: string, call: Call, { ledger }: Context): boolean {
  const { syntax, name, all, discarded, named } = call;
  const kind = setUpOfCall(origin, discarded);
  // `utils.init_weights(model)` is about its argument.
  const isAboutData =
    !words.WELL_KNOWN.test(rootOf(origin)) &&
    !name.startsWith('register') &&
    syntax.args.some(dotted) &&
    all.some(isData);
  if (!kind || (kind === 'other' && isAboutData)) {
    return false;
  }
  ledger.unit.setUp.push({ kind, name: dotted(syntax.callee) || origin });
  ledger.unit.works = call.workedBefore;
  for (const generator of seededBy(origin)) {
    ledger.bind(generator, [new Thing('array')]);
    ledger.unit.drawsUnseeded ||= !syntax.args.length && !named.size;
  }
  return true;
}

export function callFunction(origin: string, call: Call, context: Context): Things {
  const { unit } = context.ledger;
  const reflected = origin.startsWith('builtins.') && reflect(call, context);
  if (reflected) {
    return reflected;
  }
  if (setsUp(origin, call, context)) {
    return [new Thing('object')];
  }
  if (RUNS_HIDDEN_CODE.test(origin)) {
    unit.readsAll = unit.writesAll = true;
  }
  if (!words.GIVES_CONSTANT.test(origin) && !words.ASKS.test(origin)) {
    noteWork(call, context);
  }
  noteDraw(drawnBy(origin), call, context);
  noteChanges(origin, call, context);
  setOffArguments(origin, call, context);
  return resultOfFunction(origin, call, context);
}
