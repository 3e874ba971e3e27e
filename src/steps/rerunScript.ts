// The one click that follows a failure in a script that a cell has started.
import { translatable } from '../diagnosis/phrase.js';
import type { Mode } from '../model/modes.js';
import type { PlannedCell } from '../model/plan/plan.js';
import { SCRIPTS } from '../model/scriptRun.js';
import type { Host } from './host.js';
import { attempt } from './restarting.js';
import type { Step } from './step.js';

const HAZARDS_SHOWN = 4;

/** This mode has no `arms`. The kernel ends it with the cell, even if the page has closed. */
const scripts: Mode = {
  name: SCRIPTS,
  title: translatable('Blocking mode and guards in the script')
};

async function isAllowed(host: Host, { run, hazards }: PlannedCell): Promise<boolean> {
  if (run !== null) {
    return true;
  }
  const { trans } = host;
  const { needsChoice, hazardLabels } = await import('../model/plan/hazardKinds.js');
  const labels = hazardLabels(trans);
  const answer = await host.confirm({
    title: trans.__('Run this cell again?'),
    body: [
      trans.__('Files are put back afterwards, but this cannot be taken back:'),
      ...hazards
        .filter(needsChoice)
        .slice(0, HAZARDS_SHOWN)
        .map(({ kind, text }) => (text ? `${labels[kind]}: ${text.slice(0, 200)}` : labels[kind]))
    ],
    choices: [{ label: trans.__('Run it again'), answer: true }],
    cancelByDefault: true
  });
  return Boolean(answer);
}

export const rerunScript: Step = {
  label: translatable('Find the real line'),
  cost: [
    translatable('Runs this cell again, with blocking mode and guards in its scripts.'),
    translatable('No restart. Files that it changes are put back.')
  ],
  modes: [scripts],
  due({ finding, incident, replay }) {
    const isLate = finding.subprocess && finding.asynchronous && finding.action === 'locate';
    // A run that was stopped or did not fail can be repeated. One that failed has said all it can.
    const isAnswer = replay?.script && replay.after === incident.id;
    return isLate && !isAnswer && 'first';
  },
  async run(host, document) {
    const { makePlan, possibleOrders } = await import('../model/plan/plan.js');
    const { kernel, incident, codeCells } = document;
    if (!kernel || !incident) {
      return;
    }
    // The whole plan is made, since a hazard may be in a function of an earlier cell.
    const orders = possibleOrders(kernel.investigation, incident, codeCells);
    const order = orders.includes('as-run') ? 'as-run' : 'top-to-bottom';
    const cell = makePlan(order, kernel.investigation, incident, codeCells).cells.at(-1);
    const isFailingCell = order === 'as-run' || cell?.cellId === incident.execution.cellId;
    if (!cell || !isFailingCell) {
      host.warn(host.trans.__('CUDA Triage: the cell that ran the script cannot be found.'));
    } else if ((await isAllowed(host, cell)) && document.kernel === kernel) {
      host.showPanel({ focus: true, unasked: true });
      await attempt(host, document, { modes: [scripts], restart: false, cells: [cell] });
    }
  }
};
