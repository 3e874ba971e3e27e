// What a cell's source says about its printed text. These are patterns, and not the source reader,
// because the headline must not wait for the parser.
import { shellEscapes } from '../scan/subprocess.js';
import { saysRecovered } from './recovery.js';

const oneOf = (words: string) => new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})$`);

const STRING_OR_COMMENT = /("""|''')[^]*?\1|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*/g;
const CALL = /\b(\w+)\(/g;
const SHELL_CELL = /^\s*%%(?:bash|sh)\b.*/;
const SHELL_CALL = /\b(?:subprocess\.\w+|os\.system)\(\s*\[?\s*f?(?:"([^"\n]*)"|'([^'\n]*)')?/g;
const VIEWER = oneOf(
  String.raw`z?cat tail head less more [ez]?grep rg sed awk cut sort uniq jq diff type man echo pydoc`
);
const SILENT_COMMAND = oneOf('cd ls pwd wc set');
const VIEWER_MAGIC =
  /^[ \t]*%(?:py)?(?:cat|less|more|page|hist(?:ory)?|pinfo2?|psource|pdoc|pfile)\b/m;
const SHOWS = oneOf('p?print pp display');
/** Calls that only fetch, shape or show text, and so cannot be what failed. */
const HARMLESS = oneOf(`
  p?print pp display open Path read\\w* loads? dumps? len str repr list dict sorted reversed range
  enumerate zip join split\\w* [lr]?strip format replace lower upper decode (?:start|end)swith get
  items keys values append head tail to_\\w+ DataFrame Series fill dedent indent in if for`);
const OTHER_CODE =
  /^[ \t]*(?:%|(?:import|from) (?!(?:json|os|sys|re|pprint|pathlib|textwrap|csv|glob|yaml|numpy|pandas|IPython)\b))/m;
const PRINTS_A_DOCUMENT =
  /(?<![\w.])help\(|\bprint\(.*(?:__doc__|\bget(?:source|doc)\(|\.read(?:_text|lines)?\()/;
const READS_A_LOG =
  /\b(?:open|Path)\(.{0,200}?(?:\.(?:log|out|err|md|rst)|README\w*)["']\s*(?:\)|, *(?:["']r|e))/;
/** What a program printed, which an earlier cell captured. */
const CAPTURED_OUTPUT = /(?<!\bsys)\.std(?:out|err)\b/;

const TRY_STATEMENT = /^([ \t]*)try:.*((?:\n(?:\1(?:[ \t]|except\b|else:).*|[ \t]*$))*)/gm;
const HANDLER = /^[ \t]*except\b/m;
const SCALES_DOWN = /\/\/?=|>>=|\*= *0?\.|= *(?:\w+\(.*)?\w+ *\/\/ *\d|["']cpu["']/;
const BOOKKEEPING = oneOf(
  'print str int float len range format type append write info debug warning error time empty_cache collect'
);

const codeOf = (source: string) => source.replace(STRING_OR_COMMENT, '""');
const callsIn = (source: string) => [...codeOf(source).matchAll(CALL)].map(call => call[1]!);

/** The names of the programs that a cell starts. It is empty where a variable holds the name. */
function programsOf(source: string): string[] {
  const commands = SHELL_CELL.test(source)
    ? source.replace(SHELL_CELL, '').split('\n')
    : shellEscapes(source);
  const called = [...source.matchAll(SHELL_CALL)].map(call => call[1] ?? call[2] ?? '?');
  return [...commands.map(codeOf), ...called]
    .flatMap(command => command.split(/[|;]|&&/))
    .flatMap(command => /^\s*([^\s"]\S*)/.exec(command)?.[1] ?? []);
}

export function catchesErrors(source: string): boolean {
  return HANDLER.test(codeOf(source));
}

/** Whether what the cell prints is a file, documentation or a variable, and no news of this run. */
export function onlyShowsText(source: string): boolean {
  const programs = programsOf(source).filter(name => !SILENT_COMMAND.test(name));
  if (programs.some(name => !VIEWER.test(name)) || catchesErrors(source)) {
    return false;
  }
  const code = codeOf(source);
  if (programs.length || VIEWER_MAGIC.test(code)) {
    return !/^[ \t]*%run\b/m.test(code);
  }
  const calls = callsIn(source);
  const printsValues =
    calls.some(name => SHOWS.test(name)) &&
    calls.every(name => HARMLESS.test(name)) &&
    !OTHER_CODE.test(code);
  return (
    !CAPTURED_OUTPUT.test(code) &&
    (printsValues || PRINTS_A_DOCUMENT.test(code) || READS_A_LOG.test(source))
  );
}

/** Whether the cell answers an error by trying again: with less, on the CPU, or with the next value. */
export function triesAgain(source: string): boolean {
  return [...source.matchAll(TRY_STATEMENT)].some(([, , statement]) => {
    const [body = '', ...handlers] = statement!.split(HANDLER);
    const handler = handlers.join('\n');
    const tried = callsIn(body).filter(name => !BOOKKEEPING.test(name));
    // A loop that ends at the first success has its `break` last in the body, or under `else`.
    const indent = /^[ \t]+(?=\S)/m.exec(body)?.[0] ?? '';
    const endsOnSuccess =
      body.trimEnd().endsWith(`\n${indent}break`) || /\belse:\s+break\b/.test(handler);
    return (
      endsOnSuccess ||
      SCALES_DOWN.test(handler) ||
      saysRecovered(handler) ||
      callsIn(handler).some(name => tried.includes(name))
    );
  });
}
