// What the text of a statement tells about whether CUDA has started once it has run.
import type { Call, Statement } from '../source/types.js';

const STARTS_CUDA =
  /\.cuda$|torch\.cuda\.(?:is_available|init|current_device|set_device|synchronize|get_device_|mem_get_info)/;
/** Any other module may start CUDA while it is imported. */
const HARMLESS_MODULE =
  /^(?:__future__|os|sys|re|gc|io|json|csv|math|time|datetime|random|copy|glob|shutil|pathlib|typing|logging|warnings|argparse|itertools|functools|collections|dataclasses|numpy|pandas|matplotlib)(?:\.|$)/;
const HARMLESS_CALL = /^(?:(?:os|sys\.path|warnings)\..*|environ\.\w+|print|str|int|dict)$/;
const HARMLESS_MAGIC = /^(?:env|set_env|pip|conda|cd|matplotlib|autoreload|bash|sh)$/;

export type CudaUse = 'sure' | 'likely' | null;

function useIn({ callee, args, keywords }: Call, cpuNames: ReadonlySet<string>): CudaUse {
  const moves = callee.endsWith('.to');
  const named = keywords.find(({ name }) => name === 'device')?.value;
  const device = named ?? (moves ? args[0] : undefined);
  if (STARTS_CUDA.test(callee)) {
    return 'sure';
  }
  // `torch.device("cuda")` holds the string too, and a tensor that is sent there starts CUDA.
  if (device?.strings[0]?.startsWith('cuda')) {
    // Anything else may only keep the word for later, as a configuration does.
    return moves || callee.startsWith('torch.') ? 'sure' : 'likely';
  }
  const variable = device?.name;
  return variable && (named || /device$/i.test(variable)) && !cpuNames.has(variable)
    ? 'likely'
    : null;
}

/** Whether running the statement uses CUDA. `cpuNames` are the variables that stand for the CPU. */
export function cudaUse({ calls, deferred }: Statement, cpuNames: ReadonlySet<string>): CudaUse {
  const uses = calls.filter(call => deferred || !call.deferred).map(call => useIn(call, cpuNames));
  return uses.includes('sure') ? 'sure' : (uses.find(Boolean) ?? null);
}

/** Keeps `cpuNames` up to date with a statement such as `device = torch.device("cpu")`. */
export function noteCpuNames({ assignments }: Statement, cpuNames: Set<string>): void {
  for (const { target, key, value } of assignments) {
    if (!key && value?.strings.join() === 'cpu') {
      cpuNames.add(target);
    } else {
      cpuNames.delete(target);
    }
  }
}

export function importsUnknownCode({ imports }: Statement): boolean {
  return imports.some(({ module }) => !HARMLESS_MODULE.test(module));
}

/** Whether it runs anything, imports aside, that could start CUDA with no line showing it. */
export function runsUnknownCode({ certainty, magic, calls, text }: Statement): boolean {
  const inKernel = magic && magic.kind !== 'shell' && !HARMLESS_MAGIC.test(magic.name);
  return (
    certainty !== 'exact' ||
    Boolean(inKernel && text.trim() !== '%load_ext autoreload') ||
    calls.some(({ callee }) => !HARMLESS_CALL.test(callee))
  );
}
