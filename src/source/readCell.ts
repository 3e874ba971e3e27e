import { guessDefinitions } from './guess.js';
import { isDecorator, readPiece } from './readPiece.js';
import { globalNames, Scope, type Use } from './scope.js';
import { splitCell, type Piece } from './splitCell.js';
import { nameOf } from './syntax.js';
import type { Definition, Statement } from './types.js';

/** The characters of one cell that are parsed. Comments and long literal data do not count. */
export const MAX_CODE = 100_000;
/** What each statement counts for on top of its length, since starting the parser costs too. */
const STATEMENT_COST = 10;

/** What the statements under one header have in common. */
interface Block extends Pick<Statement, 'definition' | 'conditional'> {
  indent: number;
  scope: Scope;
}

function definitionOf({ keyword, code }: Piece, decorators: string[]): Definition | null {
  if (keyword !== 'def' && keyword !== 'class') {
    return null;
  }
  const name = nameOf({ text: /[^\s\\([]+/.exec(code)?.[0] ?? '' });
  return { kind: keyword === 'def' ? 'function' : 'class', name, decorators };
}

function costOf({ code, shell, magic }: Piece): number {
  return STATEMENT_COST + code.length + (shell ?? magic?.argument ?? '').length;
}

/** The rest of a cell, which may have cut a definition short. */
function unread(text: string, line: number, cut: Definition | null): Statement {
  return {
    line,
    text,
    certainty: 'unread',
    defines: null,
    definition: null,
    deferred: false,
    conditional: false,
    magic: null,
    shell: null,
    calls: [],
    imports: [],
    assignments: [],
    entries: [],
    defaults: [],
    strings: [],
    parts: [],
    declares: [],
    identifiers: [],
    binds: [...(cut ? [cut.name] : []), ...guessDefinitions(text)],
    reads: []
  };
}

function blockUnder(
  piece: Piece,
  outer: Block,
  defines: Definition | null,
  body: Scope | null
): Block | null {
  const block = { ...outer, indent: piece.indent, definition: outer.definition ?? defines };
  if (defines) {
    return { ...block, scope: body ?? new Scope(defines.kind, outer.scope) };
  }
  if (piece.keyword) {
    return { ...block, conditional: true };
  }
  // What `%timeit` runs binds no globals.
  const timed = piece.magic?.name === 'timeit' && !piece.code;
  return timed ? { ...block, scope: new Scope('inline', outer.scope) } : null;
}

/** Gives the line of each offset, as long as they are asked for in order. */
function lineCounter(source: string): (offset: number) => number {
  let [line, lineEnd] = [1, source.indexOf('\n')];
  return offset => {
    while (lineEnd >= 0 && lineEnd < offset) {
      [line, lineEnd] = [line + 1, source.indexOf('\n', lineEnd + 1)];
    }
    return line;
  };
}

/** The statements of a cell, in order. Any text can be read: nothing makes this throw. */
export function readCell(cell: string): Statement[] {
  const source = cell.replace(/\r\n?/g, '\n');
  const lineAt = lineCounter(source);
  const blocks: Block[] = [
    { indent: -Infinity, scope: new Scope(), definition: null, conditional: false }
  ];
  const read: { statement: Omit<Statement, Use['role'] | 'declares'>; uses: Use[] }[] = [];
  const rest: Statement[] = [];
  let budget = MAX_CODE;
  let decorators: string[] = [];
  for (const piece of splitCell(source)) {
    while (blocks.at(-1)!.indent >= piece.indent) {
      blocks.pop();
    }
    const block = blocks.at(-1)!;
    const { start, end, magic, shell } = piece;
    budget -= costOf(piece);
    if (budget < 0) {
      const text = source.slice(start).trimEnd();
      rest.push(unread(text, lineAt(start), block.definition));
      break;
    }
    const { facts, uses, body } = readPiece(piece, block.scope);
    const defines = definitionOf(piece, decorators);
    const statement = {
      line: lineAt(start),
      text: source.slice(start, end).trim(),
      defines,
      definition: block.definition ?? defines,
      deferred: block.scope.deferred,
      conditional: block.conditional,
      magic,
      shell,
      ...facts
    };
    read.push({ statement, uses });
    if (isDecorator(piece)) {
      decorators.push(facts.calls[0]?.callee ?? '');
    } else {
      decorators = [];
    }
    const inner = blockUnder(piece, block, defines, body);
    if (inner) {
      blocks.push(inner);
    }
  }
  const statements = read.map(({ statement, uses }) => ({
    ...statement,
    declares: uses.filter(({ role }) => role === 'binds').map(({ name }) => name),
    binds: globalNames(uses, 'binds'),
    reads: globalNames(uses, 'reads')
  }));
  return [...statements, ...rest];
}
