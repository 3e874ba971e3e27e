// Which files a statement fetches, and which it takes away or rewrites. That decides whether a
// download is still there to be skipped.
import type { Call, Statement } from '../../source/types.js';
import { FETCHES_A_FILE, opensForWriting, pathArguments, WRITES } from './callHazards.js';
import { commandHazards } from './commandHazards.js';
import { FETCHING } from './hazardKinds.js';
import { BUILDS_TEXT, keyword, ownerOf, UNKNOWN, type Names } from './names.js';
import { commandsOf, launches, operands, option, type Command } from './shellCommands.js';

export interface FileEffects {
  /** The paths that its downloads make. A `$` stands for what is not known. */
  fetched: string[];
  /** The paths that it unpacks, moves or makes folders at. */
  arranged: string[];
  removed: string[];
  rewritten: string[];
  uninstalls: boolean;
  /** It does nothing that a later line needs, apart from fetching and arranging files. */
  onlyFetches: boolean;
  /** It asks a web server for something, which may go to a file or stay in a variable. */
  requests: boolean;
  /** It does nothing but ask for that and copy it. */
  onlyCopies: boolean;
  /** It names a path that differs from run to run. */
  fresh: boolean;
}

/** Commands that often share a line with a download, and belong to it. */
const ARRANGES = /^(?:mkdir|echo|ls|tail|head|grep|true|yes|unzip|tar|gunzip|rm|mv|chmod)$/;
const REMOVING_PROGRAM = /^(?:rm|rmdir|del|mv|gunzip|gzip|bunzip2|bzip2|unxz|xz)$/;
const REMOVES =
  /\bos\.(?:remove|removedirs|unlink|rmdir|rename|replace)$|\b(?:rmtree|shutil\.move)$/;
const REMOVES_ITSELF = /\.(?:unlink|rmdir)$|^pathlib\b.*\.(?:rename|replace)$/;
const QUIET = /^(?:print|os\.makedirs|os\.path\.\w+|.*\.mkdir)$/;
const REQUESTS = /^(?:requests|httpx)\b.*\.(?:get|stream)$|^urllib\b.*\burlopen$/;
const COPIES =
  /^(?:open|len|int|tqdm[.\w]*|shutil\.copyfileobj|(?:pathlib\.)?Path)$|\.(?:open|write|write_bytes|write_text|read|decode|iter_content|iter_bytes|raise_for_status|close)$/;
const DESTINATION = /^(?:filename|out|output|dst|root|download_root|local_dir|path|Filename)$/;

const fileOf = (url: string) => url.replace(/[?#].*|(?:\.git)?\/*$/g, '').replace(/.*[/:]/, '');

function fetchedBy(command: Command): string[] {
  const kinds = commandHazards(command);
  const { words, text, outputs } = command;
  if (kinds.includes('installs')) {
    // Such a package lives in a folder of the user's.
    return / (?:-e|--editable|-t|--target)\b/.test(text) ? [UNKNOWN] : [];
  }
  if (!kinds.some(kind => FETCHING.has(kind))) {
    return [];
  }
  const urls = words.filter(word => /:\/\/|^git@/.test(word));
  if (words[0] === 'git' && urls.length) {
    return [
      words.at(-2) === urls[0] && !words.at(-1)!.startsWith('-') ? words.at(-1)! : fileOf(urls[0]!)
    ];
  }
  if (words[0] !== 'wget' && words[0] !== 'curl') {
    return [(words[0] === 'gdown' && option(command, /^(?:-O|--output)$/)) || UNKNOWN];
  }
  const flag =
    words[0] === 'wget' ? /^(?:-[a-z]*O|--output-document)$/ : /^(?:-[a-zA-Z]*o|--output)$/;
  const named = option(command, flag) ?? (words[0] === 'curl' ? outputs[0] : undefined);
  const folder = option(command, /^(?:-P|--directory-prefix)$/) ?? '.';
  const unnamed =
    urls.length && !/ -[a-z]*O\S/.test(text)
      ? urls.map(url => `${folder}/${fileOf(url)}`)
      : [UNKNOWN];
  return named && named !== '-' ? [named] : unnamed;
}

function arrangedBy(command: Command): string[] {
  const [name, paths] = [command.words[0]!, operands(command)];
  if (/^(?:unzip|tar|gunzip)$/.test(name)) {
    return [option(command, /^-[dC]$/) ?? UNKNOWN];
  }
  return name === 'mkdir' ? paths : name === 'mv' ? paths.slice(-1) : [];
}

function removedBy(command: Command): string[] {
  const { words, text } = command;
  if (/^find .*-delete|^git (?:clean|stash)/.test(text)) {
    return [UNKNOWN];
  }
  const paths = REMOVING_PROGRAM.test(words[0]!) ? operands(command) : null;
  // With no path, they come from `xargs`.
  return paths?.length === 0 ? [UNKNOWN] : words[0] === 'mv' ? paths!.slice(0, -1) : (paths ?? []);
}

function rewrittenBy(command: Command): string[] {
  const inPlace = /^sed .*-i/.test(command.text) ? operands(command).slice(-1) : [];
  return fetchedBy(command).length ? [] : [...inPlace, ...command.outputs];
}

function destinationOf(call: Call, names: Names): string {
  const byPosition = /(?:urlretrieve|(?:wget|gdown)\.download|download_url_to_file)$/.test(
    call.callee
  );
  const path = keyword(call, DESTINATION) ?? (byPosition ? call.args[1] : undefined);
  // Where a folder is named, the files in it are not.
  return (names.textOf(path) || UNKNOWN) + (byPosition ? '' : `/${UNKNOWN}`);
}

export function fileEffects(statement: Statement, names: Names): FileEffects {
  const calls = names.resolveCalls(statement.calls);
  const commands = commandsOf(statement, calls, names);
  const fetches = calls.filter(({ callee }) => FETCHES_A_FILE.test(callee));
  // In a shell cell, a `cd` holds for the lines below.
  const ownShell = statement.magic?.kind === 'shell' || calls.some(launches);
  const belongs = (command: Command) =>
    ARRANGES.test(command.words[0]!) ||
    (ownShell && command.words[0] === 'cd') ||
    commandHazards(command).some(kind => FETCHING.has(kind));
  const pathsCalledOn = (method: RegExp) =>
    calls.flatMap(({ callee }, at) => {
      const owner = ownerOf(statement.calls[at]!.callee);
      const path = owner ? names.get(owner)?.text : names.textOf(calls[at + 1]?.args.at(-1));
      return method.test(callee) && !REMOVES.test(callee) ? path || UNKNOWN : [];
    });
  return {
    fetched: [...commands.flatMap(fetchedBy), ...fetches.map(call => destinationOf(call, names))],
    arranged: commands.flatMap(arrangedBy),
    removed: [
      ...commands.flatMap(removedBy),
      ...calls
        .filter(({ callee }) => REMOVES.test(callee))
        .map(({ args }) => names.textOf(args[0]) || UNKNOWN),
      ...pathsCalledOn(REMOVES_ITSELF)
    ],
    rewritten: [
      ...commands.flatMap(rewrittenBy),
      ...pathsCalledOn(/\.write_(?:bytes|text)$/),
      ...(/^(?:writefile|file)$/.test(statement.magic?.name ?? '')
        ? statement.magic!.argument.split(' ')
        : []),
      ...calls
        .filter(call => WRITES.test(call.callee) || opensForWriting(call))
        .flatMap(pathArguments)
        .map(path => names.textOf(path))
    ],
    uninstalls: commands.some(({ text }) => / (?:uninstall|remove) /.test(text)),
    onlyFetches:
      commands.every(belongs) &&
      calls.every(
        call =>
          fetches.includes(call) ||
          launches(call) ||
          BUILDS_TEXT.test(call.callee) ||
          QUIET.test(call.callee)
      ),
    requests: calls.some(({ callee }) => REQUESTS.test(callee)),
    onlyCopies:
      !commands.length &&
      calls.every(({ callee }) =>
        [REQUESTS, COPIES, BUILDS_TEXT, QUIET].some(kind => kind.test(callee))
      ),
    fresh:
      names.isFresh(statement.parts) || commands.some(({ text }) => /^(?:mktemp|date)\b/.test(text))
  };
}
