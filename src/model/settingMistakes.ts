// The mistakes that show in the one line that sets a CUDA variable.
import leven from 'leven';
import { BLOCKING } from '../protocol/environment.js';
import type { WrittenVariable } from './writtenVariables.js';

/** CUDA reads these once, when it starts. */
const READ_AT_START = [
  BLOCKING,
  'CUDA_VISIBLE_DEVICES',
  'PYTORCH_CUDA_ALLOC_CONF',
  'CUBLAS_WORKSPACE_CONFIG'
];
const KNOWN = [...READ_AT_START, 'TORCH_USE_CUDA_DSA'];
const MAX_SLIPS = 3;
/** Real variables that would pass for a slip of the finger. */
const LOOKALIKES = /^PYTORCH_USE_CUDA_DSA$|(?:^|_)(?:HIP|ROCR|NPU|XPU|MLU|MUSA|TPU)(?:BLAS)?_/;

/** Why a line that sets a CUDA variable had no effect. */
export type Mistake =
  | 'not-a-string'
  | 'python-variable'
  | 'subshell'
  | 'quoted'
  | 'commented'
  | 'not-one'
  | 'misspelled'
  | 'build-flag'
  | 'too-late'
  | 'probably-late';

/** The CUDA variable that a name stands for, however it is spelled. */
export function meant(written: string): string | undefined {
  const name = written.toUpperCase().replace(/=.*/, '');
  return LOOKALIKES.test(name)
    ? undefined
    : KNOWN.find(
        known =>
          Math.abs(known.length - name.length) <= MAX_SLIPS && leven(known, name) <= MAX_SLIPS
      );
}

export function mistakeIn(
  { form, written, value, literal, notAString }: WrittenVariable,
  name: string
): Mistake | null {
  if (form === 'python' || form === 'shell') {
    return form === 'python' ? 'python-variable' : 'subshell';
  }
  if (notAString) {
    return 'not-a-string';
  }
  if (written !== name) {
    return 'misspelled';
  }
  if (!READ_AT_START.includes(name)) {
    return 'build-flag';
  }
  if (form === 'magic' && /^["']|#/.test(value)) {
    return /^["']/.test(value) ? 'quoted' : 'commented';
  }
  return name === BLOCKING && literal && !/^(?:[01]|false|off|no)$/i.test(literal)
    ? 'not-one'
    : null;
}
