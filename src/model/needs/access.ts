// Gets at names, attributes and items.
import type { Expression } from '../../source/tree.js';
import { literalOf, passing, type Context } from './context.js';
import {
  ANYWHERE,
  gather,
  imported,
  lookUp,
  partsOf,
  Thing,
  union,
  type Frame,
  type Things
} from './things.js';
import {
  CONSTANT_ATTRIBUTE,
  COUNT_ATTRIBUTE,
  DETACHED_METHOD,
  IMPLICIT,
  MODEL_NAME
} from './vocabulary.js';
import { withWeights } from './weights.js';

export const PROPERTY = /property$|\.setter$/;
/** These belong to the model, and never lead to the data that a trainer holds. */
const OF_TRAINING = /model|optim|sched|param|config|^(?:args|state|callback\w*)$/;

function frameWith(name: string, frame: Frame | null): Frame | null {
  while (frame && !frame.names.has(name)) {
    frame = frame.outer;
  }
  return frame;
}

export function load(name: string, { frame, statement, ledger }: Context): Things {
  const local = frameWith(name, frame)?.names.get(name);
  const isGlobal = !local && (!frame || statement.reads.includes(name));
  const things = isGlobal ? ledger.read(name) : (local?.things ?? []);
  for (const thing of things) {
    if (thing.state) {
      ledger.write([thing]);
    }
  }
  return things;
}

export function bindLocal(frame: Frame, name: string, things: Things, context: Context): void {
  frame.cells.hold(things);
  context.ledger.set(frame.names, name, { things, binders: [], since: -1 });
}

export function bindName(name: string, things: Things, context: Context): void {
  const { frame, statement, ledger } = context;
  const [only, other] = things;
  if (only?.shape === 'object' && !only.whole && !other && MODEL_NAME.test(name)) {
    only.role = 'module';
  }
  const outer = frame?.nonlocals.has(name) && frameWith(name, frame.outer);
  if (statement.binds.includes(name)) {
    ledger.bind(name, things, statement);
  } else if (outer) {
    ledger.write([outer.cells]);
    bindLocal(outer, name, union(outer.names.get(name)!.things, things), context);
  } else if (frame) {
    bindLocal(frame, name, things, context);
  }
}

/** A method as its object gives it. */
export function boundTo(self: Thing, member: Thing): Thing {
  if (!member.code || member.decorators.includes('staticmethod')) {
    return member;
  }
  const ofClass = member.decorators.includes('classmethod');
  if (self.shape === 'class' && !ofClass) {
    return member;
  }
  const bound = { name: '', self: ofClass && self.shape !== 'class' ? self.classes : [self] };
  return Object.assign(new Thing('function').hold([self, member]), { code: member.code, bound });
}

/** What the notebook's own code has put under that name, on the object or on its class. */
export function ownAttribute(thing: Thing, name: string, context: Context): Things {
  const members = lookUp(thing.shape === 'class' ? [thing] : thing.classes, name);
  const found = gather(members, member =>
    member.decorators.some(decorator => PROPERTY.test(decorator))
      ? context.invoke(member, passing([thing]))
      : [boundTo(thing, member)]
  );
  return thing.shape === 'class' ? found : union(thing.field(name), found);
}

function attributeOfOne(thing: Thing, name: string, context: Context): Things {
  if (thing.shape === 'imported') {
    return [imported(`${thing.origin}.${name}`)];
  }
  if (name === '__dict__' || name === '__class__') {
    return name === '__dict__' ? [thing] : thing.classes;
  }
  const own = ownAttribute(thing, name, context);
  const isNumber =
    CONSTANT_ATTRIBUTE.test(name) || (thing.shape !== 'array' && COUNT_ATTRIBUTE.test(name));
  if (own.length || isNumber) {
    return union(own, thing.shape === 'instance' ? thing.field(ANYWHERE) : []);
  }
  if (DETACHED_METHOD.test(name) && thing.shape !== 'instance') {
    return [Object.assign(new Thing('function').hold([thing]), { bound: { name, self: [thing] } })];
  }
  if (thing.shape !== 'object') {
    return [thing.inner, ...(thing.shape === 'array' ? [] : thing.field(ANYWHERE))];
  }
  // A library's object may keep an argument under a name like that of its keyword.
  const keys = [...thing.fields.keys()].filter(key => name.includes(key) || key.includes(name));
  const held = gather(keys, key => thing.field(key));
  return union([thing, thing.inner], OF_TRAINING.test(name) ? withWeights(held) : held);
}

export function attributeOf(things: Things, name: string, context: Context): Things {
  return gather(things, thing => attributeOfOne(thing, name, context));
}

/** What a loop over them, or an index into them, gives. */
export function itemsOf(things: Things, context: Context, key = ANYWHERE): Things {
  return gather(things, thing => {
    const isPlain = thing.shape === 'array' || thing.shape === 'container' || thing.role;
    const given = isPlain ? [] : context.setOff([thing], IMPLICIT);
    // A loader copies its rows into each batch.
    const copies = /DataLoader$/.test(thing.origin);
    return copies ? [new Thing('object')] : union(partsOf([thing], key), given);
  });
}

/** Only a string counts, since the items of a list move. */
export function keyOf(key: Expression): string {
  const text = literalOf(key) ?? ANYWHERE;
  return /^(?:\d|True$|False$)/.test(text) ? ANYWHERE : text;
}
