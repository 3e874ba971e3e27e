// A traceback is untrusted text, so its paths are only ever turned into paths under the root.

const ENTERS_FOLDER = /(?:^|[\s!%;&(])(?:cd|pushd) +["']?([^\s"';&|)]+)/g;
const MAX_FOLDERS = 10;

function partsOf(path: string): string[] {
  return path.split(/[\\/]/).filter(part => part && part !== '.');
}

/** Whether Jupyter would take it for a file under its root. A colon would name another drive. */
export function isPlainPath(path: string): boolean {
  const parts = path.split('/');
  return !/[\\:\0]/.test(path) && parts.every(part => !['', '.', '..'].includes(part));
}

/** A file's path from the root, where the text of both settles it. */
export function pathFromRoot(file: string, root: string): string | null {
  const [parts, top] = [partsOf(file), partsOf(root)];
  const isAbsolute = (path: string) => /^(?:[a-z]:)?[\\/]/i.test(path);
  const inside = [file, root].every(isAbsolute) && top.every((part, at) => part === parts[at]);
  const path = parts.slice(top.length).join('/');
  return inside && isPlainPath(path) ? path : null;
}

/** The folders that a cell's commands change to, the last one first. */
export function foldersEntered(source: string): string[] {
  return [...source.matchAll(ENTERS_FOLDER)]
    .map(match => match[1]!)
    .reverse()
    .slice(0, MAX_FOLDERS);
}
