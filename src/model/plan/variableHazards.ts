// Whether a statement may undo the CUDA variables that a replay starts with. A shell cannot: what
// it sets ends with it.
import type { Call, Statement, Value } from '../../source/types.js';
import type { Names } from './names.js';

const ENV_ARGUMENT = /^(\w+)(?: *= *| +)(.*)/;

/** A null value removes the variable. */
function changes(name: Value['literal'], value: Pick<Value, 'literal'> | null): boolean {
  if (typeof name !== 'string') {
    return false;
  }
  if (name === 'CUDA_LAUNCH_BLOCKING') {
    return String(value?.literal) !== '1';
  }
  return value ? name === 'CUDA_VISIBLE_DEVICES' : name.startsWith('CUDA_');
}

function callChanges(call: Call, { entries }: Statement, names: Names): boolean {
  const { callee, args, keywords } = call;
  const [first, second] = args;
  if (/environ\.pop$|\bunsetenv$/.test(callee)) {
    return changes(first?.literal, null);
  }
  if (/environ\.update$/.test(callee)) {
    const held = ['CUDA_LAUNCH_BLOCKING', 'CUDA_VISIBLE_DEVICES'].some(name => {
      const value = names.get(`${first?.name}.${name}`);
      return value && changes(name, value);
    });
    return (
      held ||
      entries.some(({ key, value }) => changes(key, value)) ||
      keywords.some(({ name, value }) => changes(name, value))
    );
  }
  const sets = /environ\.setdefault$|\bputenv$/.test(callee);
  return /environ\.clear$/.test(callee) || (sets && changes(first?.literal, second ?? null));
}

/** `calls` are the statement's calls, resolved. */
export function changesCudaVariable(
  statement: Statement,
  calls: readonly Call[],
  names: Names
): boolean {
  const { assignments, magic } = statement;
  const set = magic && /^(?:set_)?env$/.test(magic.name) && ENV_ARGUMENT.exec(magic.argument);
  return (
    Boolean(set && changes(set[1], { literal: set[2] })) ||
    assignments.some(
      ({ target, key, value }) =>
        /\benviron$/.test(names.resolve(target)) && changes(key?.literal, value)
    ) ||
    calls.some(call => callChanges(call, statement, names))
  );
}
