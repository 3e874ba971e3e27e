// Finds the downloads and installs that a replay need not repeat. Where it is in doubt they run,
// which costs only time: the files that they overwrite are put back.
import escapeStringRegexp from 'escape-string-regexp';
import type { Statement } from '../../source/types.js';
import type { FileEffects } from './fileEffects.js';
import { FETCHING } from './hazardKinds.js';
import { hazardsOf, type Action, type Judged } from './readNotebook.js';
import { savedResponse } from './savedResponse.js';

/** Code that looks for a file, or tries an import, decides by itself whether to fetch it. */
const LOOKS_FIRST =
  /^except\b.*(?:Import|NotFound)|^except:|^(?:if|elif)\b.*(?:exists|is_?file|is_?dir|listdir|\s-[defs]\s)/;
/** A line of a shell cell that is part of a longer construct. */
const JOINED = /^(?:if|then|else|elif|do|for|while)\b|^[({]|(?:[|&({]|\))$|<</;

const looksFirst = ({ statement }: Judged) => LOOKS_FIRST.test(statement.text);
const everyPart = (action: Action): Judged[] => [action, ...action.reached];
const segments = (path: string) => path.split(/[/\\ ]/).filter(part => part && part !== '.');
const isKnown = (path: string) => !/[${]/.test(path);

/** Whether removing one path may take the other with it. The working folder is not known. */
function mayRemove(removed: string, fetched: string): boolean {
  const parts = segments(removed);
  const name = parts.findLast(part => part !== '*');
  // A name with an extension is a file, so the folder that the download went to does not matter.
  const made = segments(fetched).slice(/\w\.\w+$/.test(name ?? '') && !isKnown(fetched) ? -1 : 0);
  if (!name || !isKnown(name) || !made.every(isKnown)) {
    return true;
  }
  const glob = new RegExp(`^${name.split(/[*?]+/).map(escapeStringRegexp).join('.*')}$`);
  return made.some(part => glob.test(part)) || parts.includes(made.at(-1)!);
}

/** Whether leaving the statement out changes nothing but what is fetched. */
function standsAlone(action: Action, cell: readonly Action[], read: ReadonlySet<string>): boolean {
  const { statement, reached } = action;
  const { text, magic, shell, binds, assignments, definition, certainty } = statement;
  const parts = everyPart(action);
  const hazards = hazardsOf([action]);
  if (!hazards.length) {
    return false;
  }
  const inShellCell = shell !== null && !magic;
  const whole = inShellCell
    ? !JOINED.test(text) && !cell.some(other => /<<|\|$/.test(other.statement.text))
    : !/^(?:async|with|for|if|elif|while|assert|raise|@)\b|^@/.test(text);
  // A call of the notebook's own function counts if that function only fetches.
  const callsOwn = reached.length > 0 && statement.calls.length === 1 && !statement.shell;
  const guarded = [...(statement.conditional || inShellCell ? cell : []), ...reached].some(
    looksFirst
  );
  return (
    whole &&
    !guarded &&
    !definition &&
    certainty === 'exact' &&
    hazards.some(({ kind }) => kind !== 'unzips') &&
    hazards.every(({ kind }) => FETCHING.has(kind)) &&
    (callsOwn ? reached : parts).every(({ files }) => files.onlyFetches) &&
    parts.every(({ files }) => !files.fresh && removesOnlyItsOwn(files)) &&
    reached.every(({ statement }) => !storesOutside(statement)) &&
    !binds.some(name => read.has(name)) &&
    assignments.every(({ target, key }) => !key && binds.includes(target))
  );
}

function removesOnlyItsOwn({ removed, fetched, arranged }: FileEffects): boolean {
  const own = [...fetched, ...arranged.filter(isKnown)];
  return removed.every(path => own.some(made => mayRemove(path, made)));
}

function storesOutside({ binds, assignments, defines }: Statement): boolean {
  return (
    !defines &&
    (binds.length > 0 || assignments.some(({ target, key }) => key || target.includes('.')))
  );
}

/** All that an action does to files, with the code that it reaches. */
function effectsOf(action: Action) {
  const files = everyPart(action).map(part => part.files);
  const all = (key: 'fetched' | 'arranged' | 'removed' | 'rewritten') => [
    ...new Set(files.filter(each => each[key].length).flatMap(each => each[key]))
  ];
  return {
    action,
    fetched: all('fetched'),
    arranged: all('arranged'),
    removed: all('removed'),
    rewritten: new Set(all('rewritten').flatMap(segments)),
    uninstalls: files.some(each => each.uninstalls)
  };
}

type Effects = ReturnType<typeof effectsOf>;

/** Gives a test of whether another action has taken away or changed what this one fetched. */
function undoes(mine: Effects, done: ReadonlySet<Action>): (other: Effects) => boolean {
  const { action, fetched, arranged } = mine;
  const installs = hazardsOf([action]).some(({ kind }) => kind === 'installs');
  const made = [...fetched, ...arranged];
  const known = fetched.filter(isKnown);
  const names = fetched.map(path => segments(path).at(-1) ?? '').filter(isKnown);
  return other =>
    other.action.statement.text !== action.statement.text &&
    ((installs && other.uninstalls && !done.has(other.action)) ||
      other.removed.some(removed => made.some(path => mayRemove(removed, path))) ||
      names.some(name => other.rewritten.has(name)) ||
      known.some(path => other.fetched.includes(path)));
}

/**
 * The actions to leave out. `finished` says which of the cells have run to their end, and is
 * shorter than `cells` where more ran after the plan's last one.
 */
export function alreadyDone(
  cells: readonly Action[][],
  finished: readonly boolean[],
  read: ReadonlySet<string>
): Set<Action> {
  const all = cells.flat();
  // After a move to a folder that is new each time, no relative path is there yet.
  const moved = all.findIndex(
    ({ statement, files }) => files.fresh && /^%?cd\b|\bchdir\(/.test(statement.text)
  );
  const inNewFolder = new Set(moved < 0 ? [] : all.slice(moved));
  const done = new Set(
    cells.flatMap((cell, index) =>
      cell.filter(
        action => finished[index] && !inNewFolder.has(action) && standsAlone(action, cell, read)
      )
    )
  );
  const responses = cells
    .map((cell, index) =>
      finished[index] && !cell.some(action => inNewFolder.has(action) || looksFirst(action))
        ? savedResponse(cell, () => cells.slice(index + 1, finished.length).flat())
        : []
    )
    .filter(group => group.length);
  const effects = done.size || responses.length ? all.map(effectsOf) : [];
  for (let size = -1; size !== done.size;) {
    size = done.size;
    for (const mine of effects) {
      if (done.has(mine.action) && effects.some(undoes(mine, done))) {
        done.delete(mine.action);
      }
    }
  }
  for (const group of responses) {
    const isUndone = (action: Action) =>
      effects.some(undoes({ ...effectsOf(action), fetched: action.files.rewritten }, done));
    if (!group.some(isUndone)) {
      group.forEach(action => done.add(action));
    }
  }
  return done;
}
