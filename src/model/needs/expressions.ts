// Says which things an expression may give, and notes what it does on the way.
import type { Comprehension, Expression, Parameter } from '../../source/tree.js';
import { attributeOf, bindLocal, itemsOf, keyOf, load } from './access.js';
import { evaluateCall } from './calls.js';
import { frameIn, within, type Context } from './context.js';
import { assign } from './stores.js';
import { containerOf, elementsOf, gather, Thing, union, type Code, type Things } from './things.js';
import { OPERATORS, SHOWS } from './vocabulary.js';

type Of<Type> = Extract<Expression, { type: Type }>;

/** On lists, sets and dictionaries, these give a container with the same elements. */
const JOINS = /^[+*|]$/;
/** As an index, these make a mask, which copies what it picks. */
const MASKS = /^(?:[<>]=?|[=!]=|[&|~])$/;

export function functionOf(parameters: Parameter[], body: Code['body'], context: Context): Thing {
  const { frame, statement } = context;
  const defaults = parameters.map(each => (each.default ? context.evaluate(each.default) : []));
  const made = new Thing('function').hold(union(...defaults)).hold(frame ? [frame.cells] : []);
  made.code = { parameters, defaults, body, statement, frame };
  return made;
}

function displayOf({ items, keys }: Of<'display'>, context: Context): Thing {
  const made = new Thing('container');
  const places = items.map((item, at) => {
    const key = keys?.[at];
    made.hold(key ? context.evaluate(key) : []);
    const things = context.evaluate(item);
    made.hold(things, key && keyOf(key));
    return things;
  });
  made.places = keys || items.some(({ type }) => type === 'spread') ? undefined : places;
  return made;
}

function comprehensionOf({ loops, tests, items, lazy }: Comprehension, context: Context): Thing {
  const [frame, { statement, ledger }] = [frameIn(context.frame), context];
  const made = new Thing(lazy ? 'object' : 'container');
  const declare = (target: Expression, things: Things): void => {
    if (target.type === 'name') {
      bindLocal(frame, target.name, things, context);
    } else if (target.type === 'display') {
      const parts = union(things, itemsOf(things, context));
      target.items.forEach(item => declare(item, parts));
    }
  };
  const first = context.evaluate(loops[0]!.source);
  const run = () =>
    within(context, frame, statement, () => {
      ledger.unit.loops = true;
      loops.forEach(({ target, source }, at) =>
        declare(target, itemsOf(at ? context.evaluate(source) : first, context))
      );
      tests.forEach(test => context.evaluate(test));
      made.hold(gather(items, item => context.evaluate(item)));
    });
  run();
  return lazy ? Object.assign(made, { state: 'iterator', sources: first, resume: run }) : made;
}

function operationOf({ operator, operands }: Of<'operation'>, context: Context): Things {
  const things = gather(operands, operand => context.evaluate(operand));
  const instances = things.filter(({ shape }) => shape === 'instance');
  const given = context.setOff(instances, operator === 'f' ? SHOWS : OPERATORS, things);
  const data = things.filter(({ shape }) => shape !== 'imported');
  if (!data.length || operator === 'f' || operator === ':') {
    return [];
  }
  const areAll = (shape: string) => data.every(thing => thing.shape === shape);
  const joins = JOINS.test(operator) && !areAll('array');
  const made = new Thing(!joins ? 'array' : areAll('container') ? 'container' : 'object');
  made.onGpu = data.some(({ onGpu }) => onGpu);
  return union([made.hold(joins ? elementsOf(data) : [])], given);
}

function itemOf({ of, key }: Of<'item'>, context: Context): Things {
  const owners = context.evaluate(of);
  context.evaluate(key);
  const operator = key.type === 'operation' ? key.operator : '';
  return gather(owners, owner => {
    if (owner.shape === 'array' && MASKS.test(operator)) {
      return [Object.assign(new Thing('array'), { onGpu: owner.onGpu })];
    }
    const items = itemsOf([owner], context, keyOf(key));
    return operator === ':' && owner.shape === 'container' ? [containerOf(items)] : items;
  });
}

export function evaluate(expression: Expression, discarded: boolean, context: Context): Things {
  switch (expression.type) {
    case 'literal':
      return [];
    case 'name':
      return load(expression.name, context);
    case 'attribute':
      return attributeOf(context.evaluate(expression.of), expression.name, context);
    case 'item':
      return itemOf(expression, context);
    case 'call':
      return evaluateCall(expression, discarded, context);
    case 'display':
      return [displayOf(expression, context)];
    case 'spread':
      return itemsOf(context.evaluate(expression.of), context);
    case 'comprehension':
      return [comprehensionOf(expression, context)];
    case 'operation':
      return operationOf(expression, context);
    case 'lambda':
      return [functionOf(expression.parameters, expression.result, context)];
    case 'either': {
      let things: Things = [];
      expression.tests.forEach(test => context.evaluate(test));
      context.ledger.maybe(() => {
        things = gather(expression.options, option => context.evaluate(option, discarded));
      });
      return things;
    }
    case 'named': {
      const things = context.evaluate(expression.value);
      assign(expression.target, things, context);
      return things;
    }
    case 'yield':
      context.frame?.results.push(...context.evaluate(expression.value));
      return [];
  }
}
