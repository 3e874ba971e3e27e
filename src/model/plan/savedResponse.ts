// Finds a download that is written out by hand: a request, and the lines that copy its answer to a
// file. They can only be left out together.
import type { Action, Judged } from './readNotebook.js';

const reads = ({ statement }: Judged, names: ReadonlySet<string>) =>
  statement.reads.some(name => names.has(name));

/** The request, what uses its answer, and what opens or closes the files that those use. */
function around(cell: readonly Action[]): Action[] {
  let group = cell.filter(({ files }) => files.requests);
  for (let size = 0; size !== group.length;) {
    size = group.length;
    const bound = new Set(group.flatMap(({ statement }) => statement.binds));
    const used = new Set(group.flatMap(({ statement }) => statement.reads));
    const opens = ({ statement, files }: Action) =>
      files.rewritten.length > 0 && statement.binds.some(name => used.has(name));
    group = cell.filter(action => action.files.requests || reads(action, bound) || opens(action));
  }
  return group;
}

function onlyCopies({ statement, files, reached, hazards }: Action): boolean {
  const { text, certainty, definition, binds, assignments } = statement;
  return (
    files.onlyCopies &&
    !files.fresh &&
    !reached.length &&
    !definition &&
    certainty === 'exact' &&
    hazards.every(({ kind }) => kind === 'downloads') &&
    // Leaving out a test would run its `else`.
    !/^(?:async|if|elif|while|match|case|except)\b/.test(text) &&
    assignments.every(({ target, key }) => !key && binds.includes(target))
  );
}

function isUsedLater(group: readonly Action[], later: readonly Action[]): boolean {
  const live = new Set(group.flatMap(({ statement }) => statement.binds));
  for (const action of later) {
    if ([action, ...action.reached].some(part => reads(part, live))) {
      return true;
    }
    action.statement.binds.forEach(name => live.delete(name));
  }
  return false;
}

/** The statements of such a download in `cell`, if nothing but its file is used. `later` run after it. */
export function savedResponse(cell: readonly Action[], later: () => Action[]): Action[] {
  const group = around(cell);
  // The rest of a block would be left out with its header.
  const hasOtherBlock = cell.some(
    action =>
      action.statement.conditional &&
      !group.includes(action) &&
      !action.statement.text.startsWith('print(')
  );
  const skippable =
    group.some(({ files }) => files.rewritten.length) && group.every(onlyCopies) && !hasOtherBlock;
  return skippable && !isUsedLater(group, later()) ? group : [];
}
