import { NOTHING_YET, unfinishedReplay, type Investigation } from '../model/investigation.js';
import { storedForm } from '../model/storedForm.js';

const PREFIX = 'jupyterlab-cuda-triage:';
/** With a notebook's path, it marks a replay whose kernel has gone before any page heard its end. */
const REPLAYED = 'jupyterlab-cuda-triage-replayed:';

function read(storage: Storage | null, key: string): Investigation | null {
  try {
    const stored = JSON.parse(storage?.getItem(key) ?? 'null') as Partial<Investigation> | null;
    const lists = [stored?.history, stored?.attempts, stored?.warnings];
    return stored?.version === 1 && lists.every(Array.isArray)
      ? { ...NOTHING_YET, ...stored }
      : null;
  } catch {
    return null;
  }
}

function write(storage: Storage | null, key: string, whole: Investigation): void {
  const carries = whole.carries?.map(carry => ({ ...carry, past: [], whole: false }));
  // If the browser has no room for it all, the history goes: it is large, and matters least.
  for (const form of [whole, { ...whole, history: [], carries }]) {
    try {
      storage?.setItem(key, JSON.stringify(form));
      return;
    } catch {
      continue;
    }
  }
}

function keysOf(storage: Storage | null): string[] {
  return Object.keys(storage ?? {}).filter(key => key.startsWith(PREFIX));
}

function replayedNotebook(storage: Storage | null, key: string): string | undefined {
  return unfinishedReplay(read(storage, key) ?? NOTHING_YET)?.notebook;
}

/**
 * Investigations by kernel id. Storage can be blocked or full, and then they last for the page.
 * `_shared` outlives the tab, and holds only what a new tab must know: a replay that is under way,
 * the incident that has ended, and where kept variables came from.
 */
export class InvestigationStore {
  constructor(
    private readonly _own: Storage | null,
    private readonly _shared: Storage | null = null
  ) {}

  static forThisTab(): InvestigationStore {
    try {
      return new InvestigationStore(window.sessionStorage, window.localStorage);
    } catch {
      return new InvestigationStore(null);
    }
  }

  load(kernelId: string, notebook = ''): Investigation {
    const key = PREFIX + kernelId;
    return read(this._own, key) ?? read(this._shared, key) ?? this._afterReplayOf(notebook);
  }

  save(kernelId: string, investigation: Investigation): void {
    const [key, whole] = [PREFIX + kernelId, storedForm(investigation)];
    const { closure, attempts, carries } = whole;
    write(this._own, key, whole);
    if (unfinishedReplay(whole)) {
      write(this._shared, key, whole);
    } else if (closure ?? carries ?? attempts.length) {
      const shared = read(this._shared, key);
      write(this._shared, key, {
        ...NOTHING_YET,
        closure: closure ?? shared?.closure,
        // A tab that did not see the restart must not replace the record of the one that did.
        carries: carries?.some(({ from }) => from) ? carries : shared?.carries
      });
    }
  }

  /** Forgets the kernels that have shut down. */
  keepOnly(kernelIds: readonly string[]): void {
    const kept = kernelIds.map(id => PREFIX + id);
    const ended = (storage: Storage | null) => keysOf(storage).filter(key => !kept.includes(key));
    ended(this._own).forEach(key => this._own!.removeItem(key));
    for (const key of ended(this._shared)) {
      const notebook = replayedNotebook(this._shared, key);
      this._shared!.removeItem(key);
      if (notebook !== undefined) {
        this._shared!.setItem(REPLAYED + notebook, '');
      }
    }
  }

  /** After a restart of the server, a notebook has a new kernel. */
  private _afterReplayOf(notebook: string): Investigation {
    const replayed =
      typeof this._shared?.getItem(REPLAYED + notebook) === 'string' ||
      keysOf(this._shared).some(key => replayedNotebook(this._shared, key) === notebook);
    this._shared?.removeItem(REPLAYED + notebook);
    return replayed ? { ...NOTHING_YET, replayElsewhere: true } : NOTHING_YET;
  }
}
