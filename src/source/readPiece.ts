import { EXPRESSION_RULES } from './expressionRules.js';
import { guessCalls, guessNames } from './guess.js';
import { expansionsIn, variablesOf } from './magics.js';
import type { Scope, Use } from './scope.js';
import type { Piece } from './splitCell.js';
import { STATEMENT_RULES } from './statementRules.js';
import { completeHeader, parse, type Node } from './syntax.js';
import type { Statement } from './types.js';
import { Walk, type Rule } from './walk.js';

const RULES = new Map(Object.entries({ ...EXPRESSION_RULES, ...STATEMENT_RULES }));

const readChildren: Rule = ({ children }, walk, scope) => walk.visit(children, scope);
const ruleFor = ({ type }: Node) => RULES.get(type) ?? readChildren;

export interface PieceReading {
  facts: Pick<
    Statement,
    | 'certainty'
    | 'calls'
    | 'imports'
    | 'assignments'
    | 'entries'
    | 'defaults'
    | 'strings'
    | 'parts'
    | 'identifiers'
  >;
  uses: Use[];
  /** The scope that a `def` or a `class` opens. */
  body: Scope | null;
}

export function isDecorator({ code, keyword }: Piece): boolean {
  return !keyword && code.startsWith('@');
}

function parsable(piece: Piece): string {
  const { keyword, code } = piece;
  if (isDecorator(piece)) {
    // A decorator is a call, and the parser takes more as an expression than after an `@`.
    return code.slice(1) + (code.endsWith(')') ? '' : '()');
  }
  return keyword ? completeHeader(keyword, code) : code;
}

function isDocstring({ children }: Node): boolean {
  const [statement] = children;
  const [only, more] = statement?.type === 'ExpressionStatement' ? statement.children : [];
  return !more && /^(?:Format|Continued)?String$/.test(only?.type ?? '');
}

export function readPiece(piece: Piece, scope: Scope): PieceReading {
  const { magic } = piece;
  const code = parsable(piece);
  const { root, hasErrors } = parse(code || 'pass');
  const own = new Walk(root, scope, ruleFor);
  // IPython leaves braces alone unless they hold an expression, as in `awk '{print $1}'`.
  const expansions = (magic ? expansionsIn(magic) : [])
    .map(expression => parse(`(${expression})`))
    .filter(parsed => !parsed.hasErrors)
    .map(parsed => new Walk(parsed.root, scope, ruleFor));
  const { binds, reads } = magic ? variablesOf(magic) : { binds: [], reads: [] };
  binds.forEach(text => own.use({ text }, scope, 'bind'));
  reads.forEach(text => own.use({ text }, scope, 'read'));
  if (hasErrors) {
    guessNames(piece.code).forEach(text => own.use({ text }, scope, 'read'));
  }
  const { imports, assignments, entries, defaults } = own.facts;
  const walks = [...expansions, own];
  return {
    facts: {
      imports,
      assignments,
      entries,
      defaults,
      certainty: hasErrors ? 'guessed' : 'exact',
      calls: [
        ...walks.flatMap(walk => walk.facts.calls),
        ...(hasErrors ? guessCalls(piece.code, scope.deferred) : [])
      ],
      strings: isDocstring(root) && !hasErrors ? [] : [...own.values.strings, ...piece.data],
      parts: walks.flatMap(walk => walk.values.parts),
      identifiers: [...new Set(walks.flatMap(walk => [...walk.identifiers]))]
    },
    uses: walks.flatMap(walk => walk.uses),
    body: own.body
  };
}
