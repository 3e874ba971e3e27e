// Follows conditions and loops, whose bodies may not run or may run again.
import type { Branch } from '../../source/tree.js';
import { bindName, itemsOf, load } from './access.js';
import type { Context } from './context.js';
import { executeSimple } from './simpleStatements.js';
import { assign } from './stores.js';
import { partsOf, union, type Thing, type Things } from './things.js';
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

function conditional(group: readonly Branch[], context: Context): void {
  header(group[0]!, context);
  const ways = group.map((branch, at) => () => {
    if (at) {
      header(branch, context);
    }
    context.execute(branch.body);
  });
  context.ledger.oneOf(keywordOf(group.at(-1)!) === 'else' ? ways : [...ways, () => undefined]);
}

/** A list may be empty. A range, a loader or a tuple is taken to give something. */
function mayBeEmpty({ shape, sources, places }: Thing): boolean {
  return sources.length ? sources.some(mayBeEmpty) : shape === 'container' && !places?.length;
}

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
  const isOutermost = !context.inLoop;
  context.inLoop = ledger.unit.loops = true;
  const mayBeUsedUp =
    form.type === 'for' && form.source.type === 'name' && sources.some(({ state }) => state);
  if (form.type !== 'for' || mayBeUsedUp || sources.some(mayBeEmpty)) {
    ledger.maybe(turn, 0);
  } else {
    turn();
  }
  if (isOutermost) {
    // A second turn shows what one turn leaves for the next.
    ledger.maybe(turn);
    context.inLoop = false;
  }
}

/** For `try`, `match` and the `else` of a loop, where any part may be cut short. */
function anyPart(branch: Branch, context: Context): void {
  const { body } = branch;
  context.ledger.maybe(() => {
    const subject = header(branch, context);
    if (keywordOf(branch) !== 'match') {
      return context.execute(body);
    }
    for (const each of body) {
      // A pattern may give each of its names the subject, or any part of it.
      context.statement = each.statement;
      context.ledger.maybe(() => {
        each.statement.reads.forEach(name => load(name, context));
        each.statement.declares.forEach(name =>
          bindName(name, union(subject, partsOf(subject)), context)
        );
        context.execute(each.body);
      });
    }
  });
}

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
