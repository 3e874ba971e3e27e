import type { Statement } from '../../source/types.js';
import { perStatement } from '../statements.js';
import { mayBeOn, WRITES } from './callHazards.js';
import { keyword, lastOf, type Names } from './names.js';
import { isRemote } from './remote.js';

const SETS_A_FOLDER = /\b(?:\w*(?:Arguments|Config|Trainer|Checkpoint\w*|Logger))$/;
const OUTPUT_KEYWORD = /^(?:output_dir|default_root_dir|dirpath|filepath|save_dir|storage_path)$/;

/** A quick first test, since a function's statements are asked about at each of its calls. */
const maySet = perStatement(
  ({ text, calls }) =>
    text.includes('push_to_hub') || calls.some(({ callee }) => /^[A-Z]/.test(lastOf(callee)))
);

/** The setting by which a statement makes a later `train()` or `fit()` upload, if it has one. */
export function uploadSetting(statement: Statement, names: Names): string | null {
  if (!maySet(statement)) {
    return null;
  }
  const { calls, entries, assignments } = statement;
  const builders = calls.filter(({ callee }) => !WRITES.test(callee));
  const push = [
    ...builders.map(call => keyword(call, /^push_to_hub$/)),
    ...entries.map(({ key, value }) => (key === 'push_to_hub' ? value : null)),
    ...assignments.map(({ target, value }) => (target.endsWith('.push_to_hub') ? value : null))
  ].find(value => mayBeOn(value, names));
  if (push) {
    return `push_to_hub=${push.text}`;
  }
  for (const call of builders) {
    const callee = names.resolve(call.callee);
    const first = /Arguments$|Checkpoint$/.test(callee) ? call.args[0] : undefined;
    const folder = SETS_A_FOLDER.test(callee)
      ? (keyword(call, OUTPUT_KEYWORD) ?? first)
      : undefined;
    if (callee.endsWith('PushToHubCallback') || isRemote(names.textOf(folder))) {
      return `${call.callee}(${folder?.text ?? '…'})`;
    }
  }
  return null;
}
