// The ladder: every way to replay a failure. Only the first one that is due is proposed.
import { translatable } from '../diagnosis/phrase.js';
import { isInBackward, looksLikeReset } from '../model/clues.js';
import { FIRST_NAN, isNotFinite, isTraced } from '../model/firstNan.js';
import { blocking, guards, rung, takesAgent } from './rung.js';
import { isCauseConfirmed, type Situation } from './situation.js';
import type { ReplayStep } from './step.js';

const logsOf = ({ attempts }: Situation) => attempts.flatMap(({ replay }) => replay?.log ?? []);

/** The fault has a place to be found, and the sanitizer has not yet named its GPU kernel. */
function isUnlocated(situation: Situation): boolean {
  const named = logsOf(situation).some(({ reports }) => reports.some(({ kernel }) => kernel));
  // The CPU has given an ordinary error at a line of its own, and that comes first.
  const shownByCpu = situation.replay?.error && situation.attempts.at(-1)!.modes.includes('cpu');
  return situation.finding.action === 'locate' && !named && !shownByCpu;
}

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

const nanRung = rung({
  label: translatable('Find the first NaN'),
  detail: translatable(
    'Runs these cells again, and traces a NaN or an infinity back to the operation that made it. Expect it to be several times slower.'
  ),
  modes: [
    blocking,
    guards,
    // Kept weights may hold the NaN already.
    { name: FIRST_NAN, title: translatable('The first NaN'), arms: 'first_nan', fromStart: true }
  ],
  helps: situation =>
    isNotFinite(situation.incident) &&
    !isTraced(situation.incident) &&
    !isCauseConfirmed(situation) &&
    !situation.ranClean
});

/** It is proposed before Go to the line, since the guard's line only received the NaN. */
const findFirstNan: ReplayStep = {
  ...nanRung,
  due: (situation, above) => nanRung.due(situation, above) && 'first',
  run: host => host.showPanel({ view: findFirstNan })
};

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
  findFirstNan,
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
