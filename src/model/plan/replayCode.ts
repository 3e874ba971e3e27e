// Rewrites statements of a cell for a replay. Every line keeps its number.
import type { Statement } from '../../source/types.js';
import { statementsOf } from '../statements.js';
import { commandsIn } from './shellCommands.js';

const UNZIP = /(?<=(?:^|[!;&|]|\bdo|\bthen)\s{0,20})unzip(?=\s)/g;

/** Without `-o` or `-n`, `unzip` asks about each file that is there, and no cell can answer. */
export function asksToOverwrite({ shell, text }: Statement): boolean {
  const unzips = commandsIn(shell ?? '').filter(({ words }) => words[0] === 'unzip');
  return (
    unzips.length > 0 &&
    text.search(UNZIP) >= 0 &&
    !unzips.some(command => / -[a-z]*[onlpt]/.test(command.text))
  );
}

function harmless({ text, shell, magic }: Statement): string {
  const breaks = text.replace(/[^\n]/g, '');
  if (shell !== null && !magic) {
    return `:${breaks}`;
  }
  if (/^(?:with|for)\b/.test(text)) {
    return `if (None${breaks}):`;
  }
  // Brackets hold the lines together, in case a statement follows on the last one.
  return breaks ? `(None${breaks})` : 'pass';
}

/** The source without the `skipped` statements, and with an `unzip` that keeps what is there. */
export function replayCode(source: string, skipped: readonly Statement[] = []): string | undefined {
  const unzips = statementsOf(source).filter(asksToOverwrite);
  const changes = [
    ...skipped.map(statement => ({ ...statement, instead: harmless(statement) })),
    // A skipped one is no longer found.
    ...unzips.map(statement => ({
      ...statement,
      instead: statement.text.replace(UNZIP, 'unzip -n')
    }))
  ];
  const lines = source.split(/\r\n?|\n/);
  for (const { line, text, instead } of changes) {
    const count = text.split('\n').length;
    const span = lines.slice(line - 1, line - 1 + count).join('\n');
    lines.splice(line - 1, count, ...span.replace(text, () => instead).split('\n'));
  }
  return changes.length ? lines.join('\n') : undefined;
}
