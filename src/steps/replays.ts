// The ladder: every way to replay a failure. Only the first one that is due is proposed.
import { translatable } from '../diagnosis/phrase.js';
import { isInBackward, looksLikeReset } from '../model/clues.js';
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
function rung({ helps, ...described }: Rung): ReplayStep {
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

const logsOf = ({ attempts }: Situation) => attempts.flatMap(({ replay }) => replay?.log ?? []);

/** The fault has a place to be found, and the sanitizer has not yet named its GPU kernel. */
function isUnlocated(situation: Situation): boolean {
  const named = logsOf(situation).some(({ reports }) => reports.some(({ kernel }) => kernel));
  // The CPU has given an ordinary error at a line of its own, and that comes first.
  const shownByCpu = situation.replay?.error && situation.attempts.at(-1)!.modes.includes('cpu');
  return situation.finding.action === 'locate' && !named && !shownByCpu;
}

/** A replay that was left with blocking mode alone shows that the kernel is not Python. */
function takesAgent({ attempts }: Situation): boolean {
  return !attempts.some(({ modes, replay }) => replay && modes.join() === blocking.name);
}

export const blocking: Mode = {
  name: 'blocking',
  title: translatable('Blocking mode'),
  env: { [BLOCKING]: '1' }
};
const guards: Mode = {
  name: 'guards',
  title: translatable('Blocking mode and guards'),
  arms: 'guards'
};

export const findLine = rung({
  label: translatable('Find the real line'),
  detail: translatable(
    'Runs these cells again in blocking mode, with guards that name a bad value.'
  ),
  modes: [blocking, guards],
  helps: situation => isUnlocated(situation) && takesAgent(situation)
});

export const replayOnCpu = rung({
  label: translatable('Replay on the CPU'),
  detail: translatable(
    'Runs these cells with “cuda” sent to the CPU, whose errors are clearer. It can be far slower.'
  ),
  modes: [
    // Not an empty value, since Windows would drop the variable.
    {
      name: 'cpu',
      title: translatable('The CPU'),
      once: { CUDA_VISIBLE_DEVICES: '-1' },
      arms: 'cpu_run'
    }
  ],
  helps: situation =>
    isUnlocated(situation) &&
    takesAgent(situation) &&
    !looksLikeReset(situation.attempts, situation.incident)
});

export const REPLAYS: ReplayStep[] = [
  rung({
    label: translatable('Replay with the kernel log'),
    detail: translatable(
      'Keeps what native code prints, even just before a crash, and the Python line.'
    ),
    modes: [
      blocking,
      { name: 'kernel-log', title: translatable('The kernel log'), tools: ['kernel-log'] }
    ],
    helps: situation => situation.incident.death !== null && !logsOf(situation).length
  }),
  findLine,
  rung({
    label: translatable('Find the forward line'),
    detail: translatable(
      'The fault is in backward(). Anomaly detection shows the forward call that it belongs to.'
    ),
    modes: [
      blocking,
      guards,
      { name: 'anomaly', title: translatable('Anomaly detection'), arms: 'anomaly' }
    ],
    helps: situation => isUnlocated(situation) && isInBackward(situation.incident)
  }),
  replayOnCpu,
  rung({
    label: translatable('Replay under compute-sanitizer'),
    detail: translatable(
      'Names the GPU kernel that makes a bad access. Expect it to be many times slower.'
    ),
    modes: [
      blocking,
      {
        name: 'sanitizer',
        title: translatable('compute-sanitizer'),
        // With the cache on, a stray access still falls inside one of its large blocks.
        once: { PYTORCH_NO_CUDA_MEMORY_CACHING: '1' },
        tools: ['sanitizer']
      }
    ],
    helps: situation => isUnlocated(situation)
  }),
  rung({
    label: translatable('Replay with a core dump'),
    detail: translatable('At a fault the kernel will abort, and leave a file for cuda-gdb.'),
    modes: [
      blocking,
      { name: 'core-dump', title: translatable('A core dump'), tools: ['core-dump'] }
    ],
    helps: situation => isUnlocated(situation)
  }),
  rung({
    label: translatable('Replay with C++ stack traces'),
    detail: translatable('PyTorch adds its C++ frames to the error.'),
    modes: [
      blocking,
      {
        name: 'cpp-stack',
        title: translatable('C++ stack traces'),
        // Looking up the frames' lines can take minutes.
        once: { TORCH_SHOW_CPP_STACKTRACES: '1', TORCH_DISABLE_ADDR2LINE: '1' }
      }
    ]
  }),
  rung({
    label: translatable('Replay with the driver’s log'),
    detail: translatable('A recent driver says why a CUDA call failed. An older one stays silent.'),
    modes: [
      blocking,
      { name: 'driver-log', title: translatable('The driver’s log'), tools: ['driver-log'] }
    ]
  })
];
