// Groups a cell's statements into the functions and classes that it defines.
import type { Statement } from '../../source/types.js';

/** Statements that run together, later than they are read. */
export interface Code {
  statements: Statement[];
  /** Names whose code runs with it. */
  decorators: string[];
}

export interface Class {
  /** Its header and the rest of its body, which name its bases and what it holds. */
  body: Statement[];
  methods: Map<string, Code>;
}

export interface Defined {
  header: Statement;
  code?: Code;
  class?: Class;
}

function classOf(statements: readonly Statement[]): Class {
  const made: Class = { body: [], methods: new Map() };
  let method: Code | undefined;
  for (const statement of statements) {
    const { defines, deferred } = statement;
    if (deferred) {
      method?.statements.push(statement);
    } else if (defines?.kind === 'function') {
      // A property's setter has the name of its getter.
      method = made.methods.get(defines.name) ?? { statements: [], decorators: defines.decorators };
      method.statements.push(statement);
      made.methods.set(defines.name, method);
    } else {
      made.body.push(statement);
    }
  }
  return made;
}

/** The outermost functions and classes, by their headers. */
export function definitionsIn(cell: readonly Statement[]): Map<Statement, Defined> {
  const groups: Statement[][] = [];
  for (const statement of cell) {
    if (statement.definition && statement.defines === statement.definition) {
      groups.push([statement]);
    } else if (statement.definition) {
      groups.at(-1)?.push(statement);
    }
  }
  return new Map(
    groups.map(statements => {
      const header = statements[0]!;
      const { kind, decorators } = header.defines!;
      const made =
        kind === 'class' ? { class: classOf(statements) } : { code: { statements, decorators } };
      return [header, { header, ...made }];
    })
  );
}
