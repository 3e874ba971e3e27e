// What libraries' functions and methods have in common.
import { keywordOf, literalOf, type Call, type Context } from './context.js';
import { OWN_SEED } from './libraryState.js';
import { isData, reachOf, Thing, type Things } from './things.js';
import { LOADS } from './vocabulary.js';
import { weightHolders } from './weights.js';

export function noteWork({ name }: Call, { ledger: { unit } }: Context): void {
  unit.works = true;
  unit.loads ||= LOADS.test(name);
}

export function noteDraw(generator: string | undefined, call: Call, context: Context): void {
  const isOwn = call.syntax.keywords.some(
    ({ name, value }) => OWN_SEED.test(name) && literalOf(value) !== 'None'
  );
  if (generator && !isOwn) {
    context.ledger.draw(generator);
  }
}

/** Training changes the models and whatever holds them, and leaves the data beside them alone. */
export function train(things: Things, context: Context): void {
  context.ledger.unit.trains = true;
  context.ledger.write([...weightHolders(things)].filter(({ code }) => !code));
}

/** For a call that can only have been made for what it does to its arguments. */
export function changeArguments({ all }: Call, context: Context): void {
  context.ledger.write(reachOf(all).filter(isData));
}

export function newArray(call: Call, from: Things): Thing {
  const [device, gradients] = [keywordOf(call, 'device'), keywordOf(call, 'requires_grad')];
  const made = new Thing('array');
  made.onGpu = device ? literalOf(device) !== 'cpu' : from.some(({ onGpu }) => onGpu);
  made.role = literalOf(gradients) === 'True' ? 'weights' : undefined;
  return made;
}

/** An object that keeps its arguments. An iterator among them is taken to be used up at once. */
export function holderOf({ positional, named, spread }: Call): Thing {
  const lasting = (things: Things) => things.filter(({ state }) => state !== 'iterator');
  const made = new Thing('object').hold(lasting([...positional.flat(), ...spread]));
  named.forEach((things, name) => made.hold(lasting(things), name));
  return made;
}
