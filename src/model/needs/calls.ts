// Evaluates a call's parts, and sends it to the notebook's code or to the rules for libraries.
import type { CallExpression } from '../../source/tree.js';
import { lastOf } from '../plan/names.js';
import { boundTo, ownAttribute } from './access.js';
import { dotted, keywordOf, literalOf, type Call, type Context } from './context.js';
import { callFunction } from './libraryFunctions.js';
import { callMethod, callObject } from './libraryMethods.js';
import { gather, lookUp, partsOf, union, type Thing, type Things } from './things.js';

function callOf(syntax: CallExpression, discarded: boolean, context: Context): Call {
  const { callee, args, keywords } = syntax;
  const workedBefore = context.ledger.unit.works;
  const given = args.map(argument => context.evaluate(argument));
  const named = new Map<string, Things>();
  for (const { name, value } of keywords) {
    named.set(name, union(named.get(name) ?? [], context.evaluate(value)));
  }
  // After `*rest`, the places of the arguments are not known.
  const star = args.findIndex(({ type }) => type === 'spread');
  return {
    ...{ syntax, discarded, named, workedBefore },
    name: callee.type === 'attribute' ? callee.name : dotted(callee),
    positional: star < 0 ? given : given.slice(0, star),
    spread: union(...(star < 0 ? [] : given.slice(star)), named.get('') ?? []),
    all: union(...given, ...named.values())
  };
}

function callThing(callee: Thing, call: Call, context: Context): Things {
  if (!context.affords(1 + call.all.length)) {
    return [];
  }
  if (callee.code || callee.shape === 'class') {
    return context.invoke(callee, call);
  }
  if (callee.bound) {
    return callMethod(callee.bound.self, { ...call, name: callee.bound.name }, context);
  }
  if (callee.shape === 'imported') {
    return callFunction(callee.origin, { ...call, name: lastOf(callee.origin) }, context);
  }
  const own = ['__call__', 'forward'].flatMap(name => lookUp(callee.classes, name));
  context.ledger.unit.evaluates ||= callee.role === 'module';
  return own.length
    ? gather(own, method => context.invoke(boundTo(callee, method), call))
    : callObject(callee, call, context);
}

function callOnSuper(call: Call, context: Context): Things {
  const { self = [], owner } = context.frame ?? {};
  const methods = lookUp(owner?.classes ?? [], call.name);
  if (methods.length) {
    return gather(self, one => gather(methods, m => context.invoke(boundTo(one, m), call)));
  }
  if (call.name === '__init__') {
    self.forEach(one => one.hold(call.all));
    return [];
  }
  return callMethod(self, call, context, false);
}

function callOn(owners: Things, call: Call, context: Context): Things {
  if (!context.affords(owners.length * (1 + call.all.length))) {
    return [];
  }
  const others: Thing[] = [];
  const results = gather(owners, owner => {
    if (owner.shape === 'imported') {
      return callFunction(`${owner.origin}.${call.name}`, call, context);
    }
    const own = ownAttribute(owner, call.name, context);
    others.push(...(own.length ? [] : [owner]));
    return gather(own, member => callThing(member, call, context));
  });
  return others.length || !owners.length
    ? union(results, callMethod(others, call, context))
    : results;
}

export function evaluateCall(syntax: CallExpression, discarded: boolean, context: Context): Things {
  const { callee } = syntax;
  const { ledger } = context;
  const of = callee.type === 'attribute' ? callee.of : null;
  const isSuper = of?.type === 'call' && dotted(of.callee) === 'super';

  const things = isSuper ? [] : context.evaluate(of ?? callee);
  const call = callOf(syntax, discarded, context);

  const out = call.named.get('out') ?? [];
  ledger.write(union(out, partsOf(out)));
  const inPlace = keywordOf(call, 'inplace');
  const owners = of && things.some(({ shape }) => shape !== 'imported') ? things : null;
  if (inPlace && literalOf(inPlace) !== 'False') {
    ledger.write(owners ?? call.positional[0] ?? []);
  }
  const results = isSuper
    ? callOnSuper(call, context)
    : of
      ? callOn(things, call, context)
      : gather(things, thing => callThing(thing, call, context));
  return union(results, out);
}
