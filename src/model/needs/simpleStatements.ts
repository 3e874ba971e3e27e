// Follows the statements that bind, change or define something.
import type { Branch, Expression, Form } from '../../source/tree.js';
import type { Statement } from '../../source/types.js';
import { rootOf } from '../plan/names.js';
import { bindName, load } from './access.js';
import { dotted, frameIn, passing, within, type Context } from './context.js';
import { functionOf } from './expressions.js';
import { setUpOfMagic } from './libraryState.js';
import { assign, storeInto } from './stores.js';
import {
  ANYWHERE,
  elementsOf,
  gather,
  imported,
  reachOf,
  Thing,
  union,
  type Things
} from './things.js';
import { HOOKS, MAKES_MODULE } from './vocabulary.js';

type Of<Type> = Extract<Form, { type: Type }>;

/** These run code, or bind names, that the cell does not show. */
const HIDES_CODE = /^(?:run|reset|reset_selective|xdel|rerun|macro|paste|cython|pylab|import_all)$/;

/** Decorators that hand their function to a library. */
const REGISTERS = /(?:^|\.)(?:register\w*|patch|patch_to|custom_op)$/;

function plain({ statement, body }: Branch, context: Context): void {
  const { unit } = context.ledger;
  const { imports, magic, shell, reads, binds } = statement;
  for (const { module, member, boundAs } of imports) {
    const whole = member ? `${module}.${member}` : module;
    unit.importsAll ||= !boundAs;
    if (boundAs) {
      // `import a.b` binds `a`.
      bindName(
        boundAs,
        [imported(!member && boundAs === rootOf(module) ? boundAs : whole)],
        context
      );
    }
  }
  if (magic || shell !== null) {
    const kind = magic && setUpOfMagic(magic);
    const restoresAll = magic?.name === 'store' && magic.argument === '-r';
    if (kind) {
      unit.setUp.push({ kind, name: `%${magic.name}` });
    } else if (restoresAll || HIDES_CODE.test(magic?.name ?? '')) {
      unit.readsAll = unit.writesAll = true;
    }
    unit.works ||= !kind && !body.length;
    unit.loads ||= shell !== null;
    reads.forEach(name => load(name, context));
    binds.forEach(name => bindName(name, [new Thing('object')], context));
  }
  context.execute(body);
}

/** It may do anything to the names that it mentions. */
function unparsed({ statement, body }: Branch, context: Context): void {
  const { ledger } = context;
  const things = gather(statement.reads, name => load(name, context));
  ledger.unit.works = true;
  if (statement.certainty === 'unread') {
    ledger.unit.readsAll = ledger.unit.writesAll = true;
  }
  context.setOff(things, HOOKS, things);
  ledger.write(reachOf(things));
  ledger.maybe(() => {
    const made = new Thing('object').hold(things);
    statement.binds.forEach(name => ledger.bind(name, [made]));
    context.execute(body);
  });
}

function update({ target, value }: Of<'update'>, context: Context): void {
  const { ledger, statement } = context;
  const before = context.evaluate(target);
  const added = context.evaluate(value);
  const isConstant =
    target.type === 'name' && ledger.hints.isConstant(target.name, statement, ledger.unit);
  const changed = isConstant ? [] : before;
  context.setOff(changed, /^__i?(?:add|sub|mul|truediv|or)__$/, added);
  storeInto(changed, ANYWHERE, elementsOf(added), context);
  assign(target, before.length || !added.length ? before : [new Thing('array')], context);
}

function remove(target: Expression, context: Context): void {
  if (target.type === 'display') {
    target.items.forEach(item => remove(item, context));
  } else if (target.type === 'name' && context.statement.reads.includes(target.name)) {
    context.ledger.read(target.name);
    context.ledger.bind(target.name, []);
  } else {
    assign(target, [], context);
  }
}

function classOf({ bases }: Of<'class'>, body: Branch[], context: Context): Thing {
  const made = new Thing('class');
  const parents = gather(bases, base => context.evaluate(base));
  made.classes = parents.filter(({ shape }) => shape === 'class');
  made.origin =
    (parents.find(({ origin }) => MAKES_MODULE.test(origin)) ?? parents[0])?.origin ?? '';
  const { frame: outer } = context;
  const frame = frameIn(outer);
  within(context, frame, context.statement, () => context.execute(body));
  for (const [name, { things }] of frame.names) {
    made.hold(things, name);
    for (const { code } of things) {
      if (code?.frame === frame) {
        // A method does not see the names of its class.
        Object.assign(code, { frame: outer, owner: made });
      }
    }
  }

  return made;
}

/** A library's decorator is taken to leave the function as it is. */
function define(group: readonly Branch[], made: Thing, name: string, context: Context): void {
  let things: Things = [made];
  for (const { form, statement } of group.slice(0, -1).reverse()) {
    if (form.type === 'decorator') {
      const found = within(context, context.frame, statement, () => context.evaluate(form.value));
      const own = found.filter(({ code, shape }) => code ?? shape === 'class');
      const given = passing(things);
      const decorator = dotted(form.value.type === 'call' ? form.value.callee : form.value);
      made.decorators = [...made.decorators, decorator];
      if (!own.length && !context.frame && REGISTERS.test(decorator)) {
        context.ledger.unit.setUp.push({ kind: 'other', name: decorator });
      }
      things = own.length ? gather(own, each => context.invoke(each, given)) : things;
    }
  }
  const getter = made.decorators.some(each => each.endsWith('.setter')) && load(name, context);
  bindName(name, union(getter || [], things), context);
}

function assignAll({ targets, value }: Of<'assign'>, statement: Statement, context: Context): void {
  const { unit } = context.ledger;
  const [worked, setUps] = [unit.works, unit.setUp.length];
  const fromMagic = statement.magic ? gather(statement.reads, name => load(name, context)) : null;
  const things = context.evaluate(value);
  const setsUpInValue = unit.setUp.length > setUps;
  targets.forEach(target =>
    assign(target, fromMagic && !things.length ? [new Thing('object')] : things, context)
  );
  // Working out the value of a setting is part of the set-up.
  unit.works = unit.setUp.length > setUps && !setsUpInValue ? worked : unit.works || !!fromMagic;
}

/** For a statement that is not the header of a condition or a loop, with its decorators. */
export function executeSimple(group: readonly Branch[], context: Context): void {
  const branch = group.at(-1)!;
  const { form, statement, body } = branch;
  context.statement = statement;
  switch (form.type) {
    case 'assign':
      return assignAll(form, statement, context);
    case 'update':
      return update(form, context);
    case 'delete':
      return remove(form.target, context);
    case 'expression':
      return void context.evaluate(form.value, true);
    case 'return':
      return void context.frame?.results.push(...context.evaluate(form.value));
    case 'function':
      return define(group, functionOf(form.parameters, body, context), form.name, context);
    case 'class':
      return define(group, classOf(form, body, context), form.name, context);
    case 'nonlocal':
      return form.names.forEach(name => context.frame?.nonlocals.add(name));
    case 'plain':
      return plain(branch, context);
    case 'unparsed':
      return group.forEach(each => unparsed(each, context));
    default:
      return undefined;
  }
}
