// Follows conditions and loops, whose bodies may not run or may run again.
import type { Branch } from '../../source/tree.js';
import { assign, bindName, itemsOf, load } from './access.js';
import type { Context } from './context.js';
import { executeSimple } from './simpleStatements.js';
import { gather, partsOf, union, type Things } from './things.js';
import { grouped } from './units.js';
import { IMPLICIT } from './vocabulary.js';

const keywordOf = ({ form }: Branch) => (form.type === 'block' ? form.keyword : form.type);

function mayLeave(branch: Branch): boolean {
  const keyword = keywordOf(branch);
  const isDefinition = keyword === 'function' || keyword === 'class';
  return (
    keyword === 'jump' || keyword === 'return' || (!isDefinition && branch.body.some(mayLeave))
  );
}

/** A test such as `torch.cuda.is_available()` does not count as work. */
function header({ form, statement }: Branch, context: Context): Things {
  const { unit } = context.ledger;
  const worked = unit.works;
  context.statement = statement;
  const things = form.type === 'block' ? context.evaluate(form.value) : [];
  unit.works = form.type === 'block' && /if$/.test(form.keyword) ? worked : unit.works;
  return things;
}

function noteScratch(action: () => void, context: Context): void {
  const { binds, scratch } = context.ledger.unit;
  const before = binds.size;
  action();
  [...binds].slice(before).forEach(name => scratch.add(name));
}

function conditional([first, ...rest]: readonly Branch[], context: Context): void {
  if (first && keywordOf(first) === 'else') {
    context.execute(first.body);
  } else if (first) {
    header(first, context);
    context.ledger.oneOf([() => context.execute(first.body), () => conditional(rest, context)]);
  }
}

/** A second turn shows what one turn leaves for the next. */
const repeating = new WeakSet<Context>();

function loop(branch: Branch, context: Context): void {
  const { form, statement, body } = branch;
  const { ledger } = context;
  context.statement = statement;
  const sources = form.type === 'for' ? context.evaluate(form.source) : [];
  const turn = () => {
    context.statement = statement;
    if (form.type === 'for') {
      assign(form.target, itemsOf(sources, context), context);
    } else {
      header(branch, context);
    }
    context.execute(body);
  };
  const isOutermost = !repeating.has(context);
  repeating.add(context);
  ledger.unit.loops = true;
  // A list may be empty and an iterator used up. A range or a loader is taken to give something.
  const mayBeEmpty = (things: Things): boolean =>
    things.some(({ shape, state, sources, places }) =>
      sources.length && !places
        ? mayBeEmpty(sources) || (form.type === 'for' && form.source.type === 'name')
        : (shape === 'container' && !places?.length) || state
    );
  if (form.type !== 'for' || mayBeEmpty(sources)) {
    ledger.maybe(turn, 0);
  } else {
    turn();
  }
  if (isOutermost) {
    ledger.maybe(turn);
    repeating.delete(context);
  }
}

/** For `try`, `match` and the `else` of a loop, where any part may be cut short. */
function anyPart(branch: Branch, context: Context): void {
  context.ledger.maybe(() => {
    const subject = header(branch, context);
    if (keywordOf(branch) === 'case') {
      // The reader gives no pattern, only the names in it.
      const { reads, declares } = branch.statement;
      const known = union(
        gather(reads, name => load(name, context)),
        subjects.get(context) ?? []
      );
      declares.forEach(name => bindName(name, union(known, partsOf(known)), context));
    } else if (keywordOf(branch) === 'match') {
      subjects.set(context, subject);
    }
    context.execute(branch.body);
  });
}

/** What the latest `match` is about. */
const subjects = new WeakMap<Context, Things>();

function executeGroup(group: readonly Branch[], context: Context): void {
  const [first, ...rest] = group as [Branch, ...Branch[]];
  const keyword = keywordOf(first);
  if (group.some(({ form }) => form.type === 'unparsed')) {
    group.forEach(each =>
      each.form.type === 'block' ? anyPart(each, context) : executeSimple([each], context)
    );
  } else if (keyword === 'if') {
    conditional(group, context);
  } else if (keyword === 'for' || keyword === 'while') {
    noteScratch(() => loop(first, context), context);
    rest.forEach(each => anyPart(each, context));
  } else if (keyword === 'with') {
    noteScratch(() => context.setOff(header(first, context), IMPLICIT), context);
    context.execute(first.body);
  } else if (first.form.type === 'block') {
    group.forEach(each => anyPart(each, context));
  } else {
    executeSimple(group, context);
  }
}

const groups = new WeakMap<readonly Branch[], { group: Branch[]; leaves: boolean }[]>();

export function execute(branches: readonly Branch[], context: Context): void {
  const found =
    groups.get(branches) ??
    grouped(branches).map(group => ({ group, leaves: group.some(mayLeave) }));
  groups.set(branches, found);
  const exit = found.findIndex(({ leaves }) => leaves) + 1 || found.length;
  const run = (from: number, to?: number) =>
    found.slice(from, to).forEach(({ group }) => executeGroup(group, context));
  run(0, exit);
  if (exit < found.length) {
    context.ledger.maybe(() => run(exit));
  }
}
