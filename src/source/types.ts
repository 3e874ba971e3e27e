/** A string or a name inside an expression. */
export interface Part {
  /** A `field` is a name between the braces of the f-string before it. */
  kind: 'string' | 'name' | 'callee' | 'field';
  /** A name is dotted, and a plain key counts as an attribute: `cfg["out"]` is `cfg.out`. */
  text: string;
}

/** An expression, as far as its text tells. */
export interface Value {
  text: string;
  /** Set for a plain string, a number, `True`, `False` or `None`. */
  literal?: string | number | boolean | null;
  /** Set for a name such as `device` or `config.device`. */
  name?: string;
  /** Every string inside it, in order. An f-string keeps its braces. */
  strings: string[];
  parts: Part[];
}

export interface Call {
  /** As in `torch.save`. It starts with a dot after any other expression: `Path(p).unlink()`. */
  callee: string;
  /** The positional arguments. `*rest` is one of them, and `**options` is left out. */
  args: Value[];
  keywords: { name: string; value: Value }[];
  /** Whether it is in the body of a function or a lambda. */
  deferred: boolean;
}

/** `target = value`, `target[key] = value`, or the same with `del`. */
export interface Assignment {
  /** Dotted, like a callee. */
  target: string;
  key: Value | null;
  /** Null for `del`. For `+=` and for unpacking, it is the whole statement. */
  value: Value | null;
}

export interface Import {
  /** With the leading dots of a relative import. */
  module: string;
  /** What follows `from module import`, which may be `*`. */
  member: string | null;
  boundAs: string | null;
}

export interface Magic {
  kind: 'line' | 'cell' | 'shell' | 'help';
  /** Without its `%`. Empty for `!command` and `object?`. */
  name: string;
  /** The rest of the line, less any Python that is read as a statement of its own. */
  argument: string;
  /** The rest of the cell, where that is neither Python nor shell commands. */
  body: string;
}

export interface Definition {
  kind: 'function' | 'class';
  name: string;
  /** The callee of each. */
  decorators: string[];
}

/**
 * A simple statement, a decorator, a magic, a line of a shell cell, or the header of a block. The
 * statements inside a block follow its header.
 */
export interface Statement {
  /** Its first line, counted from 1. */
  line: number;
  text: string;
  /**
   * `guessed`: it did not parse, so its calls and names are taken generously from its words.
   * `unread`: it is the rest of a cell that is past the size limit, and may do anything. It binds
   * what look like its functions and classes.
   */
  certainty: 'exact' | 'guessed' | 'unread';
  /** What it is the header of, at any depth. */
  defines: Definition | null;
  /** The outermost function or class that it is part of. */
  definition: Definition | null;
  /** Whether it runs only when a function is called. A class body runs at once. */
  deferred: boolean;
  /** Whether it is under an `if`, a loop, a `try`, a `with` or a `match`, and so may not run. */
  conditional: boolean;
  magic: Magic | null;
  /** The command of a `!` line, of `%sx` and the like, or of a line in a shell cell. */
  shell: string | null;
  /** An outer call comes before those inside it. */
  calls: Call[];
  imports: Import[];
  assignments: Assignment[];
  /** The items of its dictionary displays whose keys are plain strings. */
  entries: { key: string; value: Value }[];
  /** The parameters of a `def` that have default values. */
  defaults: { name: string; value: Value }[];
  /** Its strings, unless it is a docstring. A long run of literal data counts as one string. */
  strings: string[];
  /** Its strings and names in order, apart from a name that stands before an `=`. */
  parts: Part[];
  /** The names that it binds, local or global. A `def` binds its name, then its parameters. */
  declares: string[];
  /** Every name in it: local or global, of an attribute, a keyword argument or a module. */
  identifiers: string[];
  /** These two hold global names only. Built-in names count as global. */
  binds: string[];
  reads: string[];
}
