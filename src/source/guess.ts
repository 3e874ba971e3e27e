// The last resort, for text that cannot be parsed. It would rather find too much than too little.
import { nameOf } from './syntax.js';
import type { Call, Value } from './types.js';

const WORD = /[\p{L}\p{N}_]+/gu;
const DEFINITION = /\b(?:def|class)[ \t]+([\p{L}\p{N}_]+)[ \t]*[([:]/gu;
const PYTHON_KEYWORD =
  /^(?:False|None|True|and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield)$/;
/** A quote is only looked into, since the calls inside it count as well. */
const CALL_TOKEN = /([\w.]+)(?:(\()|[ \t]?(=)(?!=))?|[()]|["'](?=([^"'\n\\]{0,200}))/g;
const BEFORE_STRING = /[([,=+][ \t\n]*[rbf]?\\?$/i;

export function guessDefinitions(text: string): string[] {
  const names = [...text.matchAll(DEFINITION)].map(match => nameOf({ text: match[1]! }));
  return [...new Set(names)];
}

export function guessNames(text: string): string[] {
  const words = new Set(text.match(WORD));
  return [...words]
    .filter(word => !/^\d/.test(word) && !PYTHON_KEYWORD.test(word))
    .map(text => nameOf({ text }));
}

/**
 * Whatever looks like a call, at any depth of quoting, as in `python -c "os.remove('a')"`. Of the
 * arguments, only strings and `True` are found.
 */
export function guessCalls(text: string, deferred = false): Call[] {
  const calls: Call[] = [];
  const open: (Call | undefined)[] = [];
  let keyword: string | undefined;
  for (const match of text.includes('(') ? text.matchAll(CALL_TOKEN) : []) {
    const [token, word, called, equals, quoted] = match;
    let value: Value | undefined;
    if (called) {
      calls.push({ callee: word!, args: [], keywords: [], deferred });
      open.push(calls.at(-1));
    } else if (token === '(') {
      open.push(open.at(-1));
    } else if (token === ')') {
      open.pop();
    } else if (token === 'True') {
      value = { text: token, literal: true, strings: [], parts: [] };
    } else if (
      quoted &&
      BEFORE_STRING.test(text.slice(Math.max(0, match.index - 80), match.index))
    ) {
      value = {
        text: quoted,
        literal: quoted,
        strings: [quoted],
        parts: [{ kind: 'string', text: quoted }]
      };
    }
    if (value && keyword) {
      open.at(-1)?.keywords.push({ name: keyword, value });
    } else if (value) {
      open.at(-1)?.args.push(value);
    }
    keyword = equals && word;
  }
  return calls;
}
