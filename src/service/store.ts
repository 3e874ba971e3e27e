import { NOTHING_YET, unfinishedReplay, type Investigation } from '../model/investigation.js';
import { storedForm } from '../model/storedForm.js';

const PREFIX = 'jupyterlab-cuda-triage:';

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
  // If the browser has no room for it all, the history goes: it is large, and matters least.
  for (const form of [whole, { ...whole, history: [] }]) {
    try {
      storage?.setItem(key, JSON.stringify(form));
      return;
    } catch {
      continue;
    }
  }
}

/**
 * Investigations by kernel id. Storage can be blocked or full, and then they last for the page.
 * `_shared` outlives the tab, and holds only what a new tab must know: a replay that is under way,
 * and the incident that has ended.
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

  load(kernelId: string): Investigation {
    const key = PREFIX + kernelId;
    return read(this._own, key) ?? read(this._shared, key) ?? NOTHING_YET;
  }

  save(kernelId: string, investigation: Investigation): void {
    const [key, whole] = [PREFIX + kernelId, storedForm(investigation)];
    const { closure, attempts } = whole;
    write(this._own, key, whole);
    if (unfinishedReplay(whole)) {
      write(this._shared, key, whole);
    } else if (closure ?? attempts.length) {
      write(this._shared, key, {
        ...NOTHING_YET,
        closure: closure ?? read(this._shared, key)?.closure
      });
    }
  }

  /** Forgets the kernels that have shut down. */
  keepOnly(kernelIds: readonly string[]): void {
    const kept = kernelIds.map(id => PREFIX + id);
    for (const storage of [this._own, this._shared]) {
      Object.keys(storage ?? {})
        .filter(key => key.startsWith(PREFIX) && !kept.includes(key))
        .forEach(key => storage?.removeItem(key));
    }
  }
}
