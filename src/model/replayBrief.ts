import type { BlockingState, Cell, Execution, Investigation, Layout } from './investigation.js';
import { withPresentIds } from './layout.js';

/** All that is needed to judge a replay. The kernel keeps it as a note, for any later page. */
export interface ReplayBrief {
  version: 1;
  /** The investigation as the replay began. Its last attempt is this one. */
  origin: Investigation;
  cells: (Cell & Pick<Execution, 'duration' | 'error'> & { code?: string })[];
  /** The notebooks without cell ids as they stood then, which is how they are saved next. */
  layouts?: Layout[];
  keepsLog: boolean;
  blocking: BlockingState;
}

/** Null if a later release wrote it in another format. `open` are the cells on the kernel now. */
export function readBrief(note: string, open: readonly Cell[]): ReplayBrief | null {
  const brief = JSON.parse(note) as ReplayBrief;
  if (brief.version !== 1) {
    return null;
  }
  // A notebook has a new session after its server has restarted.
  const { session: former, cellId, source } = brief.cells.at(-1)!;
  const failed =
    open.find(cell => cell.cellId === cellId) ?? open.find(cell => cell.source === source);
  const now = open.some(({ session }) => session === former) ? former : (failed?.session ?? former);
  const inSession = JSON.parse(note, (key, value: unknown) =>
    key === 'session' && value === former ? now : value
  ) as ReplayBrief;
  return withPresentIds(inSession, open);
}
