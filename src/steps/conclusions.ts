// The steps that end a search for the faulty line.
import { translatable } from '../diagnosis/phrase.js';
import { placeOfFrame } from '../model/cause/answer.js';
import { isInBackward } from '../model/clues.js';
import { firstNanFrame } from '../model/firstNan.js';
import type { Incident, Investigation, Place } from '../model/investigation.js';
import { attemptsOn } from '../model/tried.js';
import { goTo, locate } from './places.js';
import { rerunScript } from './rerunScript.js';
import { findFile, openFile } from './scriptFiles.js';
import { isOwn, wasNotReproduced } from './situation.js';
import { isReplay, type Step } from './step.js';

export const keepWorking: Step = {
  label: translatable('Go on working in debug mode.'),
  cost: [translatable('If the error comes back, it stops at its real line.')],
  due: situation => isOwn(situation) && wasNotReproduced(situation) && 'first'
};

function foundPlace(investigation: Investigation, incident: Incident): Place {
  const replay = attemptsOn(investigation, incident).at(-1)?.replay;
  const frame = firstNanFrame(incident);
  const firstNan = frame && placeOfFrame(investigation, incident, frame);
  return firstNan ?? replay?.forward ?? replay?.error?.place ?? incident.place;
}

const goToPlace = (label: Step['label'], withLine: boolean): Step => ({
  label,
  cost: [],
  due(situation, above) {
    const { finding, investigation, incident, replay } = situation;
    const moved = replay?.verdict === 'moved' && !isInBackward(incident);
    const found =
      finding.action === 'fix-value' || moved || Boolean(replay?.forward ?? replay?.error);
    const fits = (foundPlace(investigation, incident).line !== null) === withLine;
    return found && fits && isOwn(situation) && !above.includes(keepWorking) && 'then';
  },
  async run(host, document) {
    const { kernel, incident } = document;
    if (!kernel || !incident) {
      return;
    }
    const firstNan = firstNanFrame(incident);
    const inFile = firstNan?.count === null && { ...firstNan, line: firstNan.line ?? 1 };
    const path = inFile && (await findFile(host, document, inFile));
    const located = locate(host, document, foundPlace(kernel.investigation, incident));
    if (path) {
      await openFile(host, path, inFile.line);
    } else if (located) {
      await goTo(host, located);
    }
  }
});

export const goToLine = goToPlace(translatable('Go to the line'), true);
export const goToCell = goToPlace(translatable('Go to the cell'), false);

/** Due when no replay is left to try. */
export const report: Step = {
  label: translatable('Copy report'),
  cost: [translatable('For a forum or an issue. You see it first.')],
  due(situation, above) {
    const unexplained = ['locate', 'read-log'].includes(situation.finding.action);
    const isLast = isOwn(situation)
      ? !above.some(isReplay)
      : Boolean(situation.replay) && !above.includes(rerunScript);
    return unexplained && isLast && 'then';
  },
  run: host => host.showPanel({ view: 'report', focus: true })
};
