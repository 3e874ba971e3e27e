import { guessCalls } from '../source/guess.js';
import type { Statement } from '../source/types.js';
import { perStatement, statementsOf } from './statements.js';

const GPU_WORD =
  /cuda|cupy|cudf|cuml|cudnn|cublas|tensorflow|keras|\bjax\b|triton|tensorrt|vllm|device_map|\bgpus?\b/i;
const MULTI_GPU_WORD = /DataParallel\b|nccl/i;
const MULTI_GPU_CALLEE = /\b(?:DDP|FSDP|notebook_launcher)$/i;
const MULTI_GPU_STRATEGY = /^d?dp/i;

/** A script that a cell writes counts too, since a later cell may run it. */
function wordsOf({ certainty, text, identifiers, strings, shell, magic }: Statement): string[] {
  const ofMagic = magic ? [magic.name, magic.argument, magic.body] : [];
  return certainty === 'unread' ? [text] : [...identifiers, ...strings, shell ?? '', ...ofMagic];
}

const mentionsGpu = perStatement(statement => wordsOf(statement).some(word => GPU_WORD.test(word)));

const spansGpus = perStatement(statement => {
  const calls = [...statement.calls, ...guessCalls(statement.magic?.body ?? '')];
  const named = [
    ...calls.flatMap(call => call.keywords),
    ...statement.assignments.map(({ target, value }) => ({ name: target, value }))
  ];
  return (
    wordsOf(statement).some(word => MULTI_GPU_WORD.test(word)) ||
    calls.some(({ callee }) => MULTI_GPU_CALLEE.test(callee)) ||
    named.some(
      ({ name, value }) =>
        /strategy$/i.test(name) && MULTI_GPU_STRATEGY.test(value?.strings[0] ?? '')
    )
  );
});

export function usesSeveralGpus(cells: readonly { source: string }[]): boolean {
  return cells.some(({ source }) => statementsOf(source).some(spansGpus));
}

export function ranGpuCode(ran: readonly { source: string }[]): boolean {
  return ran.some(({ source }) => statementsOf(source).some(mentionsGpu));
}
