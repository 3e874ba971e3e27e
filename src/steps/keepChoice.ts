// "Keep my variables": one choice for every restart, remembered as a setting.
import { Signal } from '@lumino/signaling';
import type { Host } from './host.js';

const SETTING = 'keepVariables';

/** The latest click. It counts at once, and for the page's lifetime if it cannot be saved. */
let unsaved: boolean | undefined;

export const keepChoiceChanged = new Signal<object, void>({});

export function keepsVariables({ settings }: Host): boolean {
  return unsaved ?? settings?.composite[SETTING] !== false;
}

export function chooseToKeep(host: Host, keeps: boolean): void {
  if (keeps !== keepsVariables(host)) {
    unsaved = keeps;
    keepChoiceChanged.emit();
    host.settings?.set(SETTING, keeps).then(
      () => (unsaved = unsaved === keeps ? undefined : unsaved),
      () => undefined
    );
  }
}
