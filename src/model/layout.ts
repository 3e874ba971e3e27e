// The cells of a notebook older than format 4.5, as Colab and Kaggle write it, get new ids whenever
// it is opened. Their order at the last save says which is which.
import { murmur2 } from './cellNames.js';
import type { Cell, Investigation, Layout } from './investigation.js';

export function layoutOf(session: string | null, open: readonly Cell[]): Layout {
  const own = open.filter(cell => cell.session === session);
  return { session, cells: own.map(({ cellId, source }) => [cellId!, murmur2(source)]) };
}

/** Cells with one source are matched in their order, if there are still as many of them. */
function presentIds({ session, cells: former }: Layout, open: readonly Cell[]): [string, string][] {
  const now = layoutOf(session, open).cells;
  return former.flatMap(cell => {
    const [before, after] = [former, now].map(cells =>
      cells.filter(([, hash]) => hash === cell[1])
    );
    const isMoved = before!.length === after!.length && now.every(([id]) => id !== cell[0]);
    return isMoved ? [[cell[0], after![before!.indexOf(cell)]![0]]] : [];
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

/** Notes a notebook's cells as its file has them, when it is saved or read again. */
export function withLayout(
  investigation: Investigation,
  session: string | null,
  cells: readonly Cell[]
): Investigation {
  const others = (investigation.layouts ?? []).filter(layout => layout.session !== session);
  return {
    ...withPresentIds(investigation, cells),
    layouts: [...others, layoutOf(session, cells)]
  };
}
