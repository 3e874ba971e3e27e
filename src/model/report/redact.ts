import escapeStringRegexp from 'escape-string-regexp';
import { withoutSecrets } from './secrets.js';

/** What identifies this user, as far as the kernel and the browser know it. */
export interface Identity {
  homes: string[];
  users: string[];
  hosts: string[];
  secrets: string[];
}

/** These name nobody, and are ordinary words in a traceback. */
const ANONYMOUS =
  /^(?:root|user|admin|jovyan|ubuntu|jupyter|gpu|cuda|torch|train|data|localhost|127\.0\.0\.1|0\.0\.0\.0|.{0,2})$/i;
const HOME =
  /(?:(?:\/[\w.-]{1,40}){0,3}\/(?:home\d?|Users|users)\/(?:(?:students|staff|faculty|users|[a-z])\/)?([^\s/\\'"`:]+)|\b[A-Z]:(?:\\+|\/)Users(?:\\+|\/)([^\\/\n'"`]+))/g;
const NAMED_HOST = [
  /^ *(?:host|hostname) *: *(\S+)/gm,
  /^(?:\[\w+\]:)? *([\w.-]+):\d+:\d+ \[\d+\] (?:\S+ )?NCCL/gm
];
/** Names of people and machines that are also words of code. */
const CODE_WORD =
  /^(?:max|min|sum|mean|abs|all|any|len|lin|sin|tan|pad|dim|val|var|eval|grad|norm|rand|rank|step|test|time|log|map|set|run|dev|lab|app|mark|will|may|can|ray|sam|adam|bert|bart|albert|clip|ada|tesla|titan|ampere|hopper|lambda|model|main|master|worker|runner|node|server|client|python|conda|nvidia|docker|default|dataset|work|workspace|notebook)$/i;
/** A short name is often a piece of a longer one, as `ben` is in `ben_loss`. */
const SHORT = /^[a-z]{3,5}$/i;
const IN_PATH = String.raw`(?<=(?:^|[\s"'\x60=(:])(?:~|\.{0,2})[/\\][^\s"']{0,200})`;
const AS_A_NAME = String.raw`(?<=(?:user(?:name)?|login|owner|entity|author|host(?:name)?|logged in as|run by)["']?(?: ?[:=] ?| )["']?)`;

const ADDRESSES: [RegExp, string][] = [
  // An address, or a shell's prompt, but not a matrix product.
  [
    /\b[\w.+-]{1,64}@(?!self\.)[a-z][\w.-]*\.(?!weight|data)[a-z]{2,}(?![\w(]|\.\w)|\b[\w.-]{1,64}@[\w.-]+(?=:[~/])/g,
    '<user>@<host>'
  ],
  // Versions have four numbers too, but follow the name of a library.
  [
    /(?<![\w.]|(?:nvidia\S{0,30}|cu\w{2,10}|tensorrt|version)[\s:=(-]{0,3})\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)/gi,
    '<address>'
  ]
];

function patternFor(name: string): string {
  const text = escapeStringRegexp(name);
  const anywhere = `(?<![a-z\\d])${text}(?![a-z])`;
  // The name is looked for first, since looking behind at every character is slow.
  const placed = (before: string, after: string) => `(?=${text})${before}${text}${after}`;
  if (CODE_WORD.test(name)) {
    return [
      placed(
        `(?<=[/\\\\_-])(?<!(?:packages|lib|bin)/[^\\s"']{0,200})${IN_PATH}`,
        String.raw`(?![\w.(-])`
      ),
      placed(AS_A_NAME, String.raw`(?![\w(])`)
    ].join('|');
  }
  return SHORT.test(name)
    ? `${placed(`(?<![a-z\\d])${IN_PATH}`, '(?![a-z])')}|(?<![\\w.])${text}(?![a-z_(])`
    : anywhere;
}

function without(text: string, names: readonly string[], replacement: string): string {
  const personal = [...new Set(names)].filter(name => !ANONYMOUS.test(name));
  const any = personal.sort((a, b) => b.length - a.length).map(patternFor);
  return any.length ? text.replace(new RegExp(any.join('|'), 'gim'), replacement) : text;
}

/** Removes home folders, user and host names, addresses, tokens and credentials. */
export function redact(text: string, { homes, users, hosts, secrets }: Identity): string {
  const seenUsers = [...text.matchAll(HOME)].map(([, posix, windows]) => (posix ?? windows)!);
  const seenHosts = NAMED_HOST.flatMap(pattern => [...text.matchAll(pattern)].map(m => m[1]!));
  const fullNames = [...hosts, ...seenHosts];
  const shortNames = fullNames.map(host => host.split('.')[0]!).filter(name => /[a-z]/i.test(name));
  let clean = withoutSecrets(without(text, secrets, '<secret>'));
  clean = ADDRESSES.reduce((all, [pattern, instead]) => all.replace(pattern, instead), clean);
  clean = without(clean, homes, '~').replace(HOME, '~');
  clean = without(clean, [...fullNames, ...shortNames], '<host>');
  return without(clean, [...users, ...seenUsers], '<user>');
}
