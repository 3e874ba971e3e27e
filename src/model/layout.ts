// The cells of a notebook older than format 4.5, as Colab and Kaggle write it, get new ids whenever
// it is opened. Their order at the last save says which is which.
import { murmur2 } from './cellNames.js';
import type { Cell, Layout } from './investigation.js';

export function layoutOf(session: string | null, open: readonly Cell[]): Layout {
  const own = open.filter(cell => cell.session === session);
  return { session, cells: own.map(({ cellId, source }) => [cellId!, murmur2(source)]) };
}

/** If the file was changed elsewhere, a cell is known only by a source that no other has. */
function presentIds({ session, cells: former }: Layout, open: readonly Cell[]): [string, string][] {
  const now = layoutOf(session, open).cells;
  const unchanged =
    now.length === former.length && now.every(([, hash], at) => hash === former[at]![1]);
  return former.flatMap(([id, hash], at) => {
    const alike = (cells: Layout['cells']) => cells.filter(cell => cell[1] === hash);
    const found = unchanged ? [now[at]!] : alike(former).length > 1 ? [] : alike(now);
    return found.length === 1 && now.every(cell => cell[0] !== id) ? [[id, found[0]![0]]] : [];
  });
}

/** Stored data in which every run and every place names its cell by its present id. */
export function withPresentIds<Data extends { layouts?: Layout[] }>(
  data: Data,
  open: readonly Cell[]
): Data {
  const present = new Map(data.layouts?.flatMap(layout => presentIds(layout, open)));
  const renamed = (key: string, value: string) => (key === 'cellId' && present.get(value)) || value;
  return present.size ? (JSON.parse(JSON.stringify(data), renamed) as Data) : data;
}
