// Stores into names, attributes and items.
import type { Expression } from '../../source/tree.js';
import { bindName, itemsOf, keyOf, PROPERTY } from './access.js';
import { dotted, passing, type Context } from './context.js';
import { setUpOfStore } from './libraryState.js';
import { containerOf, gather, lookUp, partsOf, union, type Thing, type Things } from './things.js';

export function storeInto(owners: Things, key: string, things: Things, context: Context): void {
  context.ledger.write(owners);
  for (const owner of context.affords(owners.length * things.length) ? owners : []) {
    if (owner.shape !== 'array' && owner.shape !== 'imported') {
      owner.hold(things, key);
    }
  }
}

function storeMember(
  target: Extract<Expression, { type: 'attribute' | 'item' }>,
  things: Things,
  context: Context
): void {
  const owners = context.evaluate(target.of);
  const isItem = target.type === 'item';
  const index = isItem ? context.evaluate(target.key) : [];
  for (const owner of owners) {
    const kind =
      owner.shape === 'imported' && setUpOfStore(owner.origin + (isItem ? '' : `.${target.name}`));
    if (kind) {
      context.ledger.unit.setUp.push({
        kind,
        name: dotted(isItem ? target.of : target) || owner.origin
      });
    }
    for (const setter of lookUp(owner.classes, isItem ? '__setitem__' : target.name)) {
      if (isItem || setter.decorators.some(decorator => PROPERTY.test(decorator))) {
        context.invoke(setter, isItem ? passing([owner], index, things) : passing([owner], things));
      }
    }
  }
  const isSlice = isItem && target.key.type === 'operation' && target.key.operator === ':';
  const key = isItem ? keyOf(target.key) : target.name;
  storeInto(owners, key, isSlice ? partsOf(things) : things, context);
}

export function assign(target: Expression, things: Things, context: Context): void {
  if (target.type === 'name') {
    bindName(target.name, things, context);
  } else if (target.type === 'attribute' || target.type === 'item') {
    storeMember(target, things, context);
  } else if (target.type === 'spread') {
    assign(target.of, [containerOf(things)], context);
  } else if (target.type === 'display') {
    const byPlace = (thing: Thing) => thing.places?.length === target.items.length;
    const anyPart = itemsOf(
      things.filter(thing => !byPlace(thing)),
      context
    );
    target.items.forEach((item, at) => {
      const exact = gather(things.filter(byPlace), ({ places }) => places![at]!);
      assign(item, union(exact, anyPart), context);
    });
  }
}
