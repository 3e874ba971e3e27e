import { Signal, type ISignal } from '@lumino/signaling';

const PREFIX = 'jupyterlab-cuda-triage-guards:';
/** The setting is stored like a kernel's choice, since JupyterLab tells no other tab of a change. */
const SETTING = '*';

function sharedStorage(): Storage | null {
  try {
    return window.localStorage;
  } catch {
    return null;
  }
}

/**
 * Which kernels are to have guards: the setting, and the user's choice for each kernel, which
 * overrides it. All tabs share them. If storage is blocked or full, they last for the page.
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
    return [SETTING, ...this._storedIds()].some(id => this._read(id));
  }

  applySetting(everywhere: boolean): void {
    const changed = everywhere !== this._everywhere || everywhere !== this.wants(SETTING);
    this._everywhere = everywhere;
    this._write(SETTING, everywhere || null);
    if (changed) {
      this._settingChanged.emit();
    }
  }

  wants(kernelId: string): boolean {
    return this._read(kernelId) ?? this._read(SETTING) ?? false;
  }

  choose(kernelId: string, on: boolean): void {
    // "Off" is stored only against the setting, so that turning the setting on later still applies.
    this._write(kernelId, on || this.wants(SETTING) ? on : null);
  }

  /** Forgets the kernels that have shut down. */
  keepOnly(kernelIds: readonly string[]): void {
    const kept = [SETTING, ...kernelIds];
    this._storedIds().forEach(id => kept.includes(id) || this._write(id, null));
  }

  private _read(id: string): boolean | undefined {
    const stored = this._storage?.getItem(this._prefix + id);
    return this._unsaved.get(id) ?? (stored ? stored === 'on' : undefined);
  }

  private _write(id: string, on: boolean | null): void {
    this._unsaved.delete(id);
    if (on === null) {
      this._storage?.removeItem(this._prefix + id);
      return;
    }
    try {
      this._storage!.setItem(this._prefix + id, on ? 'on' : 'off');
    } catch {
      this._unsaved.set(id, on);
    }
  }

  private _storedIds(): string[] {
    return Object.keys(this._storage ?? {})
      .filter(key => key.startsWith(this._prefix))
      .map(key => key.slice(this._prefix.length));
  }
}
