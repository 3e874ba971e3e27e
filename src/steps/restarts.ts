// The steps that restart the kernel and replay nothing.
import { translatable } from '../diagnosis/phrase.js';
import { restartWouldBlock } from '../model/blocking.js';
import { debugMode } from '../model/inForce.js';
import { turnOffAtNextRestart } from '../service/actions.js';
import { findLine } from './replays.js';
import { blocking } from './rung.js';
import { attempt, restartIn } from './restarting.js';
import { askBeforeRestart, casualties } from './restartQuestion.js';
import { isOwn, mustRestartForFix } from './situation.js';
import { isReplay, type Step } from './step.js';

export const restartBlocking = {
  label: translatable('Restart with CUDA_LAUNCH_BLOCKING=1'),
  cost: [],
  restarts: true,
  modes: [blocking],
  due: ({ status }, above) =>
    above.includes(findLine) && restartWouldBlock(status.blocking) && 'then',
  run: (host, document) =>
    restartIn(
      host,
      document,
      { modes: [blocking] },
      host.trans.__('Restart with CUDA_LAUNCH_BLOCKING=1?')
    )
} satisfies Step;

export const restart: Step = {
  label: translatable('Restart the kernel'),
  cost: [],
  restarts: true,
  due(situation, above) {
    if (mustRestartForFix(situation)) {
      return 'first';
    }
    const { finding, live, incident } = situation;
    const broken = live && (finding.sticky || finding.action === 'restart');
    // A replay restarts the kernel anyway. Once the line is known, the user may want to mend it instead.
    const wanted = !above.some(isReplay) || incident.blocking === 'on';
    return broken && isOwn(situation) && wanted && 'then';
  },
  run: (host, document) =>
    restartIn(host, document, { modes: [] }, host.trans.__('Restart the kernel?'))
};

export const turnOff = {
  label: translatable('Turn off debug mode'),
  cost: [],
  due: () => false,
  async run(host, document) {
    const [{ kernel }, { trans }] = [document, host];
    if (!kernel) {
      return;
    }
    const request = { modes: [], restart: true, variables: () => ({}) };
    const chosen =
      debugMode(kernel) === 'starting'
        ? 'later'
        : await askBeforeRestart<'later'>(host, document, {
            title: trans.__('Turn off debug mode?'),
            body: [trans.__('It ends with a restart.'), ...(await casualties(host, document))],
            others: [{ label: trans.__('At next restart'), answer: 'later', safe: true }],
            restarts: [{ label: trans.__('Restart now'), request }]
          });
    if (!chosen || document.kernel !== kernel) {
      return;
    }
    if (chosen !== 'later') {
      return attempt(host, document, chosen);
    }
    await turnOffAtNextRestart(kernel);
    if (kernel.status.problem) {
      host.showPanel();
    }
  }
} satisfies Step;
