// What helps with a failure that is not a matter of finding a line.
import type { Shortage } from '../diagnosis/memoryFigures.js';
import { translatable } from '../diagnosis/phrase.js';
import { needsRestart } from '../model/investigation.js';
import { launchFor, type Mode } from '../model/modes.js';
import { translated } from '../model/translated.js';
import { ALLOCATOR, NEWER_ALLOCATOR } from '../protocol/environment.js';
import { freeMemory as free } from '../service/actions.js';
import { restartIn } from './restarting.js';
import type { Situation } from './situation.js';
import type { Step, Urgency } from './step.js';

/** The shortages that each step is the first answer to. For any other it comes later. */
const FOR_GPU_LIST: Shortage[] = ['other-process', 'outside-pytorch'];
const FOR_REMEDY: Shortage[] = ['other-library', 'fragmentation'];
/** The error does not show where the memory went, so another library or process may have it. */
const UNCLEAR: Shortage[] = ['unknown', 'unexplained', 'absurd', 'outside-pytorch'];
/** Before 2.1, PyTorch does not start CUDA with that option. */
const REFUSES_EXPANDABLE = /^(?:[01]|2\.0)\./;

const isAny = ({ shortage }: Situation, ...kinds: Shortage[]) =>
  shortage !== null && kinds.includes(shortage);

interface Remedy {
  label: string;
  effect: string;
  mode: Mode;
  helps(situation: Situation): Urgency | false;
}

/** A restart with variables that mend the failure. It is not due if the kernel has them already. */
function remedy({ label, effect, mode, helps }: Remedy): Step {
  const modes = [mode];
  return {
    label,
    cost: [effect],
    restarts: true,
    modes,
    due(situation) {
      const current = situation.status.environment?.variables ?? {};
      const changes = Object.entries(launchFor(modes, current).env).some(
        ([name, value]) => current[name] !== value
      );
      return !situation.ranClean && !situation.finding.subprocess && changes && helps(situation);
    },
    run: (host, document) => restartIn(host, document, { modes }, translated(label, host.trans))
  };
}

/** For a framework that takes nearly all of the card when it starts. */
function preallocates(framework: string): Remedy['helps'] {
  return situation =>
    Boolean(situation.status.environment?.frameworks.includes(framework)) &&
    (isAny(situation, 'other-library') ? 'first' : isAny(situation, ...UNCLEAR) && 'then');
}

/** The older variable wins where both are set, and some releases ignore the newer one. */
function allocatorOptions(current: Record<string, string>): string[] {
  const options = current[ALLOCATOR] ?? current[NEWER_ALLOCATOR] ?? '';
  return options.replace(/\s/g, '').split(',').filter(Boolean);
}

export const checkSetup: Step = {
  label: translatable('Check my set-up'),
  cost: [translatable('Compares the build, the driver and the card. Changes nothing.')],
  due: ({ finding, ranClean }) => !ranClean && finding.action === 'repair-setup' && 'first',
  run: host => host.showPanel({ view: 'setup', focus: true })
};

export const freeMemory: Step = {
  label: translatable('Free memory'),
  cost: [translatable('No restart, and your variables stay. %debug and Out lose their contents.')],
  due(situation) {
    const { live, ranClean, investigation, shortage } = situation;
    const possible =
      live &&
      !ranClean &&
      !needsRestart(investigation) &&
      shortage !== null &&
      shortage !== 'never-fits';
    return possible && (isAny(situation, ...FOR_GPU_LIST, ...FOR_REMEDY) ? 'then' : 'first');
  },
  async run(host, { kernel }) {
    await free(kernel!);
    if (kernel!.status.problem) {
      host.showPanel();
    }
  }
};

const showGpus: Step = {
  label: translatable('See who is on the GPU'),
  cost: [translatable('Lists its processes, and the notebooks among them.')],
  due(situation) {
    const { action, family, subprocess } = situation.finding;
    if (situation.ranClean) {
      return false;
    }
    if (
      action === 'show-gpus' ||
      (action === 'reduce-memory' && subprocess) ||
      isAny(situation, ...FOR_GPU_LIST)
    ) {
      return 'first';
    }
    const driverFault = action === 'repair-setup' && family === 'driver';
    return (driverFault || isAny(situation, 'too-large', ...UNCLEAR)) && 'then';
  },
  run: host => host.showPanel({ view: 'gpus', focus: true })
};

export const REPAIRS: Step[] = [
  checkSetup,
  remedy({
    label: translatable('Restart with expandable segments'),
    effect: translatable('PyTorch’s cache then fragments less.'),
    mode: {
      name: 'expandable-segments',
      env(current) {
        const kept = allocatorOptions(current).filter(
          option => !option.startsWith('expandable_segments:')
        );
        return { [ALLOCATOR]: [...kept, 'expandable_segments:True'].join() };
      }
    },
    helps({ shortage, incident, status: { environment } }) {
      const supported =
        !REFUSES_EXPANDABLE.test(incident.snapshot?.torchVersion ?? '') &&
        environment?.frameworks.includes('torch') &&
        !environment.windows &&
        !allocatorOptions(environment.variables).includes('backend:cudaMallocAsync');
      return shortage === 'fragmentation' && Boolean(supported) && 'first';
    }
  }),
  remedy({
    label: translatable('Restart without JAX’s preallocation'),
    effect: translatable('JAX then leaves room for others.'),
    mode: { name: 'jax-on-demand', env: { XLA_PYTHON_CLIENT_PREALLOCATE: 'false' } },
    helps: preallocates('jax')
  }),
  remedy({
    label: translatable('Restart with memory growth'),
    effect: translatable('TensorFlow then leaves room for others.'),
    mode: { name: 'tensorflow-on-demand', env: { TF_FORCE_GPU_ALLOW_GROWTH: 'true' } },
    helps: preallocates('tensorflow')
  }),
  remedy({
    label: translatable('Restart with CUBLAS_WORKSPACE_CONFIG'),
    effect: translatable('Sets it to :4096:8.'),
    mode: { name: 'cublas-workspace', env: { CUBLAS_WORKSPACE_CONFIG: ':4096:8' } },
    helps: ({ finding }) => finding.action === 'cublas-workspace' && 'first'
  }),
  remedy({
    label: translatable('Restart with NCCL_DEBUG=INFO'),
    effect: translatable('NCCL then prints what it tries.'),
    mode: { name: 'nccl-debug', env: { NCCL_DEBUG: 'INFO' } },
    helps: ({ finding }) => finding.action === 'nccl-debug' && 'first'
  }),
  freeMemory,
  showGpus
];
