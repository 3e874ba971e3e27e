import { Signal, type ISignal } from '@lumino/signaling';

const PREFIX = 'jupyterlab-cuda-triage-guards:';

function sharedStorage(): Storage | null {
  try {
    return window.localStorage;
  } catch {
    return null;
  }
}

/**
 * Which kernels are to have guards: the setting, and the clicks that depart from it. Every tab of
 * the browser reads the same clicks. If storage is blocked or full, they last for the page.
 */
export class GuardChoices {
  private readonly _settingChanged = new Signal<this, void>(this);
  private readonly _unsaved = new Map<string, boolean>();
  private readonly _prefix: string;
  private _everywhere = false;

  /** Several servers can share an origin, and each forgets only its own kernels. */
  constructor(
    server: string,
    private readonly _storage = sharedStorage()
  ) {
    this._prefix = `${PREFIX}${server} `;
  }

  get settingChanged(): ISignal<this, void> {
    return this._settingChanged;
  }

  /** Whether any kernel may want guards. */
  get isInUse(): boolean {
    return this._everywhere || this._storedIds().length > 0;
  }

  applySetting(everywhere: boolean): void {
    if (everywhere !== this._everywhere) {
      this._everywhere = everywhere;
      this._settingChanged.emit();
    }
  }

  wants(kernelId: string): boolean {
    const stored = this._storage?.getItem(this._prefix + kernelId);
    return this._unsaved.get(kernelId) ?? (stored ? stored === 'on' : this._everywhere);
  }

  choose(kernelId: string, on: boolean): void {
    const key = this._prefix + kernelId;
    this._unsaved.delete(kernelId);
    this._storage?.removeItem(key);
    // Ending a replay's guards is no objection to a setting that is turned on later.
    if (on || this._everywhere) {
      try {
        this._storage!.setItem(key, on ? 'on' : 'off');
      } catch {
        this._unsaved.set(kernelId, on);
      }
    }
  }

  /** Forgets the kernels that have shut down. */
  keepOnly(kernelIds: readonly string[]): void {
    for (const ended of this._storedIds().filter(id => !kernelIds.includes(id))) {
      this._storage!.removeItem(this._prefix + ended);
    }
  }

  private _storedIds(): string[] {
    return Object.keys(this._storage ?? {})
      .filter(key => key.startsWith(this._prefix))
      .map(key => key.slice(this._prefix.length));
  }
}
