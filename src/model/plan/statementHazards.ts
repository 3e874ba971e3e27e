import type { Call, Statement } from '../../source/types.js';
import { statementsOf } from '../statements.js';
import { callHazards } from './callHazards.js';
import { commandHazards } from './commandHazards.js';
import { HAZARD_KINDS, type HazardKind } from './hazardKinds.js';
import { Names } from './names.js';
import { changesData } from './remote.js';
import { asksToOverwrite } from './replayCode.js';
import { commandsOf, launches, option, type Command } from './shellCommands.js';
import { changesCudaVariable } from './variableHazards.js';

function magicHazards({ magic }: Statement): HazardKind[] {
  if (!magic || magic.kind === 'help') {
    return [];
  }
  if (/^(?:sql|bigquery)$/.test(magic.name)) {
    return [magic.argument, magic.body].some(changesData) ? ['changes-a-database'] : [];
  }
  if (/^(?:script|python[23]?|bash|sh)$/.test(magic.name)) {
    return ['runs-a-script'];
  }
  return /^(?:debug|pdb)$/.test(magic.name) ? ['waits-for-input'] : [];
}

/** Python that the statement holds as text, and hands to an interpreter. */
function innerCode({ magic }: Statement, calls: Call[], commands: Command[]): string[] {
  return [
    /^python[23]?$/.test(magic?.name ?? '') ? magic!.body : '',
    ...calls.map(({ callee, args }) => (callee === 'exec' ? args[0]?.strings.join('') : '')),
    ...commands.map(command => (/^python/.test(command.text) ? option(command, /^-c$/) : ''))
  ].flatMap(code => code || []);
}

/** What a statement may do by itself, apart from the notebook's functions that it uses. */
export function statementHazards(statement: Statement, names = new Names()): HazardKind[] {
  const calls = names.resolveCalls(statement.calls);
  const commands = commandsOf(statement, calls, names);
  const found = new Set([
    ...calls.flatMap(call => callHazards(call, names)),
    ...commands.flatMap(commandHazards),
    ...magicHazards(statement)
  ]);
  for (const code of innerCode(statement, calls, commands)) {
    const inside = new Names(names);
    for (const inner of statementsOf(code)) {
      statementHazards(inner, inside).forEach(
        kind => kind === 'resets-variables' || found.add(kind)
      );
      inside.learn(inner);
    }
  }
  if (calls.some(launches) && !commands.length) {
    found.add('runs-a-script');
  }
  if (asksToOverwrite(statement)) {
    found.add('unzips');
  }
  if (changesCudaVariable(statement, calls, names)) {
    found.add('resets-variables');
  }
  if (statement.certainty === 'unread') {
    found.add('unread');
  }
  return HAZARD_KINDS.filter(kind => found.has(kind));
}
