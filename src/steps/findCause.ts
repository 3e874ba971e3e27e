// The search of the kernel's own data, and what follows once it has named the cause.
import { translatable } from '../diagnosis/phrase.js';
import { snapshotExplanation } from '../model/cause/answer.js';
import { hasPyTorch, isSearchable, suggestsBadValue } from '../model/cause/offer.js';
import { isNotFinite } from '../model/firstNan.js';
import { ranIn } from '../model/history.js';
import { searchForCause } from '../service/causeSearch.js';
import { isCauseConfirmed, mustRestartForFix } from './situation.js';
import type { Step } from './step.js';

export const findCause: Step = {
  label: translatable('Find the cause'),
  cost: [
    translatable('No restart, and nothing is lost.'),
    translatable('Runs your dataset and step code on the CPU, in a copy of the kernel.')
  ],
  due(situation) {
    const { incident, search, replay, ranClean } = situation;
    const possible =
      isSearchable(situation, incident) && suggestsBadValue(incident) && hasPyTorch(situation);
    const open = search?.state !== 'done' && !isCauseConfirmed(situation) && !ranClean;
    // A line that a replay has just found comes first, as does one whose row a guard has named.
    // So does tracing a NaN, which code usually makes.
    const hasRow = snapshotExplanation(incident)?.kind === 'guarded-row';
    return possible && open && (replay || hasRow || isNotFinite(incident) ? 'then' : 'first');
  },
  /** With no failure to explain, it checks the notebook's code against the kernel's data. */
  async run(host, { kernel, incident, notebook, codeCells }) {
    if (!kernel) {
      return;
    }
    const cells = notebook ? codeCells : ranIn(kernel.investigation, kernel.investigation.process);
    // This button is about to go, so the panel takes the focus.
    host.showPanel({ focus: true, unasked: true });
    await searchForCause(
      kernel,
      incident && isSearchable(kernel, incident) ? incident : null,
      cells.map(({ source }) => source)
    );
  }
};

export const applyFix: Step = {
  label: translatable('Make the fix, then run the cells again.'),
  cost: [],
  due: situation =>
    isCauseConfirmed(situation) && !mustRestartForFix(situation) && !situation.ranClean && 'first'
};
