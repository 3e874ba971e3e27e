// Cuts a shell line into commands. It knows quotes and separators, and no more of the language.
import type { Call, Statement } from '../../source/types.js';
import { keyword, UNKNOWN, type Names } from './names.js';

const TOKEN = /(?:"[^"]*"|'[^']*'|&>|>&|[^\s;&|`()])+|[;&|`()\n]/g;
const SEPARATOR = /^(?:[;&|`()\n]|-exec)$/;
/** Words that may stand before the program's name. */
const LEAD_IN = /^(?:\w+=.*|sudo|time|timeout|nohup|env|xargs|if|do|then|else|[{!]|-.*|\d+)$/;
const REDIRECTION = /^[\d&]?>+&?/;
const LAUNCHES =
  /^(?:os\.(?:system|popen)|subprocess\.(?:run|call|check_\w+|Popen|get\w*output)|get_ipython\(\)\.(?:system|getoutput))$/;

export interface Command {
  /** The program without its folder, then its arguments, all unquoted. */
  words: string[];
  /** The words as one text, for patterns. */
  text: string;
  /** The files that its output is sent to. */
  outputs: string[];
}

function commandOf(tokens: readonly string[]): Command[] {
  const [words, outputs]: [string[], string[]] = [[], []];
  let redirected = false;
  for (const token of tokens) {
    const word = token.replace(REDIRECTION, '').replace(/"([^"]*)"|'([^']*)'/g, '$1$2');
    redirected ||= REDIRECTION.test(token);
    if (redirected) {
      outputs.push(word);
      redirected = !word;
    } else if (words.length || !LEAD_IN.test(word)) {
      words.push(words.length ? word : word.replace(/^.*\/bin\//, ''));
    }
  }
  if (/^(?:ba|z)?sh$/.test(words[0] ?? '') && words[1] === '-c' && words[2]) {
    return commandsIn(words[2]);
  }
  // `python -m pip` is `pip`, and the interpreter is often `{sys.executable}`.
  const module = words[1] === '-m' && (words[0] === UNKNOWN || /^python/.test(words[0]!));
  const named = module && words[2] === 'pip' ? words.slice(2) : words;
  const files = outputs.filter(file => !/^(?:\d?|\/dev\/.*)$/.test(file));
  return named.length ? [{ words: named, text: named.join(' '), outputs: files }] : [];
}

export function commandsIn(line: string): Command[] {
  const runs: string[][] = [[]];
  let inComment = false;
  for (const token of line.match(TOKEN) ?? []) {
    inComment = token !== '\n' && (inComment || token.startsWith('#'));
    if (SEPARATOR.test(token)) {
      runs.push([]);
    } else if (!inComment) {
      runs.at(-1)!.push(token);
    }
  }
  return runs.flatMap(commandOf);
}

export function launches({ callee }: Call): boolean {
  return LAUNCHES.test(callee);
}

/** What a statement gives to a shell. `calls` are its calls, resolved. */
export function commandsOf(
  { shell, magic }: Statement,
  calls: readonly Call[],
  names: Names
): Command[] {
  // Many magics are named after the program that they run: `%rm`, `%pip`.
  const own = shell ?? (magic?.kind === 'line' ? `${magic.name} ${magic.argument}` : '');
  const launched = calls
    .filter(launches)
    .map(call => names.textOf(call.args[0] ?? keyword(call, /^(?:args|command|cmd)$/)));
  return [names.expand(own), ...launched].flatMap(commandsIn);
}

/** The arguments that are no options. An option's value is among them. */
export function operands({ words }: Command): string[] {
  return words.slice(1).filter(word => !word.startsWith('-'));
}

/** The value of an option, written as `-o x` or as `--output=x`. */
export function option({ words }: Command, name: RegExp): string | undefined {
  const at = words.findIndex(word => name.test(word.split('=', 1)[0]!));
  return at < 0 ? undefined : (/=(.*)/.exec(words[at]!)?.[1] ?? words[at + 1]);
}
