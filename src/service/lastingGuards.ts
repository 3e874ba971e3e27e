// Arms guards in each process of a kernel that is to have them, ahead of its first cell.
import { ConnectionLost, ProcessEnded } from '../kernel/problems.js';
import type { GuardChoices } from './guardChoices.js';
import type { KernelService } from './kernelService.js';
import { probe } from './probes.js';
import { readBack, readBackEverywhere } from './readBack.js';

/** The latest request to arm each kernel. It is void once it has failed or been taken back. */
const requests = new WeakMap<KernelService, { processEnded: AbortSignal; isVoid?: boolean }>();

const followed = new WeakSet<KernelService>();

function voidRequest(kernel: KernelService): void {
  Object.assign(requests.get(kernel) ?? {}, { isVoid: true });
}

function wasAsked(kernel: KernelService): boolean {
  const request = requests.get(kernel);
  return request?.processEnded === kernel.processEnded && !request.isVoid;
}

/** A restart drops the requests that wait to be sent, and a new connection can lose a reply. */
function wasDropped(error: unknown): boolean {
  return error instanceof ConnectionLost || error instanceof ProcessEnded;
}

/** Sends the request before it returns, so that no cell can overtake it. False if it failed. */
export async function armGuards(kernel: KernelService, choices: GuardChoices): Promise<boolean> {
  const request = { processEnded: kernel.processEnded };
  const send = () => kernel.callAgent('guards.arm', {}, request.processEnded);
  let armed = false;
  requests.set(kernel, request);
  kernel.dispatch({ type: 'arming-began' });
  await probe(kernel, 'guards', async () => {
    await send().catch((error: unknown) => {
      if (!wasDropped(error) || !choices.wants(kernel.id)) {
        throw error;
      }
      return send();
    });
    armed = true;
  });
  if (requests.get(kernel) === request) {
    kernel.dispatch({ type: 'arming-ended', armed });
    if (!armed) {
      voidRequest(kernel);
    }
  }
  return armed;
}

export async function disarmGuards(kernel: KernelService): Promise<void> {
  voidRequest(kernel);
  kernel.dispatch({ type: 'guards-chosen', lasting: false });
  kernel.dispatch({ type: 'probe-ended', probe: 'guards', problem: null });
  await kernel.callAgent('guards.disarm', {});
  await readBackEverywhere(kernel);
}

/** A replay's guards last until the next restart, whatever becomes of the setting. */
function hasReplayed({ investigation: { attempts, process }, status }: KernelService): boolean {
  return (
    Boolean(status.progress?.replays) ||
    attempts.some(attempt => attempt.process === process && attempt.modes.includes('guards'))
  );
}

/** Follows the user's choice for one kernel. While that is "off", nothing is sent to it. */
export function keepGuards(kernel: KernelService, choices: GuardChoices): void {
  if (followed.has(kernel)) {
    return;
  }
  followed.add(kernel);
  const { link } = kernel;
  let isPython = link.isKnownPython;
  const follow = () => {
    const wanted = choices.wants(kernel.id) && !kernel.isDisposed;
    kernel.dispatch({ type: 'guards-chosen', lasting: wanted && isPython });
    if (!wanted) {
      voidRequest(kernel);
    } else if (!isPython) {
      void link.isPython().then(
        answer => answer && ((isPython = true), follow()),
        // The connection has gone, and the next one asks again.
        () => undefined
      );
    } else if (!wasAsked(kernel)) {
      void armGuards(kernel, choices).then(armed => armed && readBack(kernel));
    }
  };
  const followSetting = () => {
    if (kernel.status.guardsLast && !choices.wants(kernel.id) && !hasReplayed(kernel)) {
      void probe(kernel, 'disarm', () => disarmGuards(kernel));
    } else {
      follow();
      // Other tabs do not hear of a change in the settings.
      if (choices.wants(kernel.id)) {
        link.announceChange();
      }
    }
  };

  // JupyterLab empties its queue just after this signal, and then holds cells for the new process.
  link.news.restarting.connect(() => queueMicrotask(follow));
  link.news.reconnected.connect(follow);
  link.news.processChanged.connect(follow);
  link.news.changedElsewhere.connect(follow);
  choices.settingChanged.connect(followSetting);
  kernel.closed.addEventListener('abort', () => choices.settingChanged.disconnect(followSetting));
  follow();
}
