import type { JupyterFrontEnd } from '@jupyterlab/application';
import type { ISettingRegistry } from '@jupyterlab/settingregistry';
import type { TranslationBundle } from '@jupyterlab/translation';
import type { Registry } from '../service/registry.js';
import type { ReplayStep } from './step.js';

/** A view by its name, or the plan of a replay. */
export type PanelView = 'kernel' | 'text' | 'setup' | 'gpus' | 'variables' | 'report' | ReplayStep;

export interface PanelRequest {
  focus?: boolean;
  view?: PanelView;
  /** A failure opens the panel. That is no click, so nothing more is read or asked. */
  unasked?: boolean;
}

export interface Question<Answer> {
  title: string;
  body: string[];
  /** Besides Cancel. The default is the first that is safe, or else the last. */
  choices: { label: string; answer: Answer; safe?: boolean }[];
  cancelByDefault?: boolean;
  /** Its state is passed on before the answer, unless the user cancels. */
  checkbox?: { label: string; checked: boolean; onAccept(checked: boolean): void };
}

/** What the steps and the views need from the application. */
export interface Host {
  app: JupyterFrontEnd;
  registry: Registry;
  trans: TranslationBundle;
  /** Absent until they have loaded, and where the application has none. */
  settings?: ISettingRegistry.ISettings;
  showPanel(request?: PanelRequest): void;
  /** Null if the user cancels, or if a question of ours is open already. */
  confirm<Answer>(question: Question<Answer>): Promise<Answer | null>;
  warn(text: string): void;
}
