// The steps that restart the kernel and replay nothing.
import { translatable } from '../diagnosis/phrase.js';
import { restartWouldBlock } from '../model/blocking.js';
import { debugMode } from '../model/inForce.js';
import { turnOffAtNextRestart } from '../service/actions.js';
import { blocking, findLine } from './replays.js';
import { attempt, casualties, restartIn, VARIABLES_ARE_LOST } from './restarting.js';
import { isOwn, mustRestartForFix } from './situation.js';
import { isReplay, type Step } from './step.js';

export const restartBlocking = {
  label: translatable('Restart with CUDA_LAUNCH_BLOCKING=1'),
  cost: [VARIABLES_ARE_LOST],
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
  cost: [VARIABLES_ARE_LOST],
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
    const when =
      debugMode(kernel) === 'starting'
        ? 'later'
        : await host.confirm({
            title: trans.__('Turn off debug mode?'),
            body: [
              trans.__('It ends with a restart, in which all variables are lost.'),
              ...(await casualties(host, document))
            ],
            choices: [
              { label: trans.__('At next restart'), answer: 'later', safe: true },
              { label: trans.__('Restart now'), answer: 'now' }
            ]
          });
    if (!when || document.kernel !== kernel) {
      return;
    }
    if (when === 'now') {
      return attempt(host, document, { modes: [], restart: true, variables: () => ({}) });
    }
    await turnOffAtNextRestart(kernel);
    if (kernel.status.problem) {
      host.showPanel();
    }
  }
} satisfies Step;
