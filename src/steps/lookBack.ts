import { translatable } from '../diagnosis/phrase.js';
import { inspect } from '../service/inspect.js';
import type { Step } from './step.js';

/** The panel shows it by itself, since there may be no incident to propose it for. */
export const lookBack: Step = {
  label: translatable('See what happened'),
  cost: [translatable('Reads the kernel’s history and its errors. No cell runs.')],
  due: () => false,
  run: (_, document) => inspect(document)
};
