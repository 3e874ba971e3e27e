// What the ways to replay a failure have in common.
import { translatable } from '../diagnosis/phrase.js';
import { needsServer, type Mode } from '../model/modes.js';
import { wasReplayedWith } from '../model/pastReplays.js';
import { BLOCKING } from '../protocol/environment.js';
import type { LaunchState } from '../protocol/routes.js';
import { isOwn, type Situation } from './situation.js';
import { isReplay, type ReplayStep } from './step.js';

interface Rung extends Pick<ReplayStep, 'label' | 'detail' | 'modes'> {
  /** Whether it could help. Without this, it is only listed under "Other ways to look". */
  helps?(situation: Situation): boolean;
}

export function lacksTool({ missing }: LaunchState, modes: readonly Mode[]): boolean {
  return modes.some(({ tools }) => tools?.some(tool => missing?.includes(tool)));
}

/** A rung is due while it could help, has not been tried, and can be had for this kernel. */
export function rung({ helps, ...described }: Rung): ReplayStep {
  const mode = described.modes.at(-1)!;
  const step: ReplayStep = {
    ...described,
    cost: [translatable('Shows the plan first. Nothing runs yet.')],
    due(situation, above) {
      const { attempts, status } = situation;
      const available =
        !status.refused.includes(mode.name) &&
        !lacksTool(status.launch, [mode]) &&
        (status.launch.supported || !needsServer(mode));
      const untried = !wasReplayedWith(attempts, mode.name) && !above.some(isReplay);
      return isOwn(situation) && available && untried && Boolean(helps?.(situation)) && 'then';
    },
    run: host => host.showPanel({ view: step })
  };
  return step;
}

/** A replay that was left with blocking mode alone shows that the kernel is not Python. */
export function takesAgent({ attempts }: Situation): boolean {
  return !attempts.some(({ modes, replay }) => replay && modes.join() === blocking.name);
}

export const blocking: Mode = {
  name: 'blocking',
  title: translatable('Blocking mode'),
  env: { [BLOCKING]: '1' }
};
export const guards: Mode = {
  name: 'guards',
  title: translatable('Blocking mode and guards'),
  arms: ['guards', 'eager']
};
