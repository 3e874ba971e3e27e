// ipykernel names a cell's file after a hash of its source. So a name in a traceback says which
// cell it is, even when the kernel is busy or dead and cannot be asked.
import type { Cell } from './investigation.js';

const SEED = 0xc70f6907;
const MULTIPLIER = 0x5bd1e995;

/** MurmurHash2, as in `ipykernel.compiler`. */
export function murmur2(text: string): number {
  const bytes = new TextEncoder().encode(text);
  const words = new DataView(bytes.buffer);
  const whole = bytes.length & ~3;
  const mixed = (value: number) => Math.imul(value, MULTIPLIER);
  let hash = SEED ^ bytes.length;
  for (let at = 0; at < whole; at += 4) {
    const word = mixed(words.getUint32(at, true));
    hash = mixed(hash) ^ mixed(word ^ (word >>> 24));
  }
  if (whole < bytes.length) {
    hash = mixed(hash ^ bytes.subarray(whole).reduceRight((rest, byte) => (rest << 8) | byte, 0));
  }
  hash = mixed(hash ^ (hash >>> 13));
  return (hash ^ (hash >>> 15)) >>> 0;
}

/** Each hash that a cell's code may go by, with the index of the line at which that code begins. */
function hashesOf(source: string): Map<number, number> {
  const lines = source.split('\n');
  // IPython's history drops a cell's last line break.
  const hashes = new Map([source, `${source}\n`].map(code => [murmur2(code), 0]));
  // A magic such as `%%capture` runs its body as a cell, and IPython may blank its empty lines.
  for (let index = 0; /^\s*$|^%%/.test(lines[index] ?? 'end'); index++) {
    if (lines[index]!.startsWith('%%')) {
      const body = lines
        .slice(index + 1)
        .join('\n')
        .replace(/\n?$/, '\n');
      hashes.set(murmur2(body), index + 1).set(murmur2(body.replace(/^[ \t]+$/gm, '')), index + 1);
    }
  }
  return hashes;
}

const known = new WeakMap<Cell, Map<number, number>>();

/** The index of the line at which the code of that name begins, if it is this cell's. */
export function startOf(codeName: string | undefined, cell: Cell): number | undefined {
  const hash = /(\d+)\.py$/.exec(codeName ?? '')?.[1];
  if (hash && !known.has(cell)) {
    known.set(cell, hashesOf(cell.source));
  }
  return known.get(cell)?.get(Number(hash));
}
