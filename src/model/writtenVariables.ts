// The ways in which a statement can set, or seem to set, an environment variable.
import type { Call, Statement, Value } from '../source/types.js';

const ENVIRON = /\benviron$/;
const SETS_ONE = /\b(?:environ\.setdefault|putenv)$/;
const SETS_MANY = /\benviron\.update$/;
const REMOVES = /\b(?:environ\.pop|unsetenv)$/;
const RUNS_SHELL = /\b(?:system|popen|subprocess\.\w+)$/;
const ENV_ARGUMENT = /^(\w+)(?: ?= ?| )(.*)/;
const SHELL_ASSIGNMENT = /(?:\b(?:export|set) )?\b(\w+) ?= ?([^\s;&]*)/g;

export interface WrittenVariable {
  form: 'environ' | 'default' | 'magic' | 'shell' | 'python';
  written: string;
  /** As written, with any quotes. */
  value: string;
  /** The string that it stands for. Null removes the variable, and undefined is not in the text. */
  literal: string | null | undefined;
  /** Whether it is a number or a truth value, which the environment refuses. */
  notAString: boolean;
}

type Entry = Statement['entries'][number];

function inPython(form: WrittenVariable['form'], written: unknown, value?: Value | null) {
  if (typeof written !== 'string' || value === undefined) {
    return [];
  }
  const given = value?.literal;
  const notAString = typeof given === 'number' || typeof given === 'boolean';
  const literal = value ? (typeof given === 'string' ? given : undefined) : null;
  return [{ form, written, value: value?.text ?? '', literal, notAString }];
}

const tidied = (command: string) => command.replace(/\s+/g, ' ').replace(/ #.*/, '');

/** With a command after it, NAME=value does work, for that command. */
export function onlyAssigns(command: string): boolean {
  return !/[^\s;&]/.test(tidied(command).replace(SHELL_ASSIGNMENT, ''));
}

function inShell(command: unknown): WrittenVariable[] {
  return typeof command === 'string' && onlyAssigns(command)
    ? [...tidied(command).matchAll(SHELL_ASSIGNMENT)].map(([, written, value]) => ({
        ...{ form: 'shell', written: written!, value: value! },
        ...{ literal: value, notAString: false }
      }))
    : [];
}

function inMagic({ magic }: Statement): WrittenVariable[] {
  const sets = magic?.name === 'env' || magic?.name === 'set_env';
  const [, written, value = ''] =
    (sets && ENV_ARGUMENT.exec(magic.argument.replace(/\s+/g, ' '))) || [];
  // IPython fills in `$name` and `{expression}`.
  const literal = /[${]/.test(value) ? undefined : value;
  return written ? [{ form: 'magic', written, value, literal, notAString: false }] : [];
}

function inCall({ callee, args: [first, second] }: Call): WrittenVariable[] {
  if (SETS_ONE.test(callee)) {
    return inPython(callee.endsWith('putenv') ? 'environ' : 'default', first?.literal, second);
  }
  if (REMOVES.test(callee)) {
    return inPython('environ', first?.literal, null);
  }
  return RUNS_SHELL.test(callee) ? inShell(first?.literal) : [];
}

/** The items of every dictionary that the statement spells out. */
export function entriesOf({ entries, calls }: Statement): Entry[] {
  const keywords = calls
    .filter(({ callee }) => callee === 'dict' || SETS_MANY.test(callee))
    .flatMap(call => call.keywords);
  return [...entries, ...keywords.map(({ name, value }) => ({ key: name, value }))];
}

/** `dictionaries` are the items that earlier statements have put into variables. */
export function writtenVariables(
  statement: Statement,
  dictionaries: ReadonlyMap<string, Entry[]>
): WrittenVariable[] {
  const { assignments, calls, binds, reads, deferred, shell } = statement;
  const assigned = assignments.flatMap(({ target, key, value }) => {
    if (key) {
      return ENVIRON.test(target) ? inPython('environ', key.literal, value) : [];
    }
    // A lower-case or a local name is the user's own variable.
    const looksMeant = /^[A-Z]{4}/.test(target) && !deferred && binds.includes(target);
    return looksMeant && value ? inPython('python', target, value) : [];
  });
  const updates =
    calls.some(({ callee }) => SETS_MANY.test(callee)) ||
    assignments.some(
      ({ target, key, value }) => ENVIRON.test(target) && !key && value?.text.includes('|=')
    );
  const updated = updates
    ? [...entriesOf(statement), ...reads.flatMap(name => dictionaries.get(name) ?? [])]
    : [];
  return [
    ...assigned,
    ...calls.flatMap(inCall),
    ...updated.flatMap(({ key, value }) => inPython('environ', key, value)),
    ...inMagic(statement),
    ...inShell(shell)
  ];
}
