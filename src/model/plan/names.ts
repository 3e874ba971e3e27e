// What the statements so far tell of each name: where its object comes from, and what text it holds.
import type { Call, Part, Statement, Value } from '../../source/types.js';

/** Stands for text that is not known, as a shell variable would. */
export const UNKNOWN = '$_';
const [MAX_TEXT, MAX_ORIGIN] = [2000, 200];
/** Calls whose result is made of the text that they are given. */
export const BUILDS_TEXT =
  /(?:^|\.)(?:join|joinpath|format|split|strip|str|text|dedent|\w*Path|expanduser|abspath|resolve|getenv|environ\.get)$/;
const DIFFERS_EACH_RUN =
  /^(?:tempfile|uuid|random|secrets)\.|\b(?:mkdtemp|mktemp|\w*Temporary\w+|now|today|time|strftime|getpid)$/;
const FIELD = /\$?\{([\w.]+)(?:\[["'](\w+)["']\])?\}|\$(\w+)/g;

interface Known {
  /** As in `requests.Session()`, whatever name it was imported by. */
  origin?: string;
  text?: string;
  literal?: Value['literal'];
  /** It differs from run to run, as a temporary folder does. */
  fresh?: boolean;
  /** It is a function of the notebook's own. */
  own?: boolean;
}

export const rootOf = (dotted: string): string => dotted.split('.', 1)[0]!;
export const lastOf = (dotted: string): string => dotted.slice(dotted.lastIndexOf('.') + 1);
export const ownerOf = (dotted: string): string =>
  dotted.slice(0, Math.max(0, dotted.lastIndexOf('.')));

export function keyword({ keywords }: Call, name: RegExp): Value | undefined {
  return keywords.find(each => name.test(each.name))?.value;
}

export class Names {
  private readonly known = new Map<string, Known>();
  /** What the outer names held when they were looked up. */
  private readonly borrowed = new Map<string, Known | undefined>();

  /** A function's body has names of its own, in front of the notebook's. */
  constructor(private readonly outer?: Names) {}

  get(name: string): Known | undefined {
    if (this.known.has(name) || !this.outer) {
      return this.known.get(name);
    }
    this.borrowed.set(name, this.outer.get(name));
    return this.borrowed.get(name);
  }

  /** Whether every outer name that was looked up still holds the same. */
  get isCurrent(): boolean {
    return [...this.borrowed].every(([name, known]) => this.outer!.get(name) === known);
  }

  /** A dotted name with its origin written out: `s.post` may give `requests.Session().post`. */
  resolve(dotted: string): string {
    const name = dotted.slice(-MAX_ORIGIN);
    for (let head = name; head; head = ownerOf(head)) {
      const origin = this.get(head)?.origin;
      if (origin) {
        return origin + name.slice(head.length);
      }
    }
    return name;
  }

  /** The calls with their callees resolved. Those of the notebook's own functions have none. */
  resolveCalls(calls: readonly Call[]): Call[] {
    let inner = '';
    const resolved = calls.toReversed().map(call => {
      // In `Session().post()`, the call that gives the object comes next.
      const chained = call.callee.startsWith('.') && inner;
      inner = chained
        ? `${inner.slice(0, MAX_ORIGIN)}()${call.callee.slice(-MAX_ORIGIN)}`
        : this.resolve(call.callee);
      return { ...call, callee: this.get(call.callee)?.own ? '' : inner };
    });
    return resolved.reverse();
  }

  /** Fills in `{name}` and `$name`, as an f-string or a `!` line does. */
  expand(text: string): string {
    return text
      .slice(0, MAX_TEXT)
      .replace(FIELD, (_, name?: string, key?: string, bare?: string) => {
        return this.get(key ? `${name}.${key}` : (name ?? bare!))?.text ?? UNKNOWN;
      })
      .slice(0, MAX_TEXT);
  }

  /** Roughly the path, the command or the query that a value spells. */
  textOf(value: Pick<Value, 'text' | 'parts'> | undefined): string {
    const { text = '', parts = [] } = value ?? {};
    if (parts.some(({ kind, text }) => kind === 'callee' && !BUILDS_TEXT.test(text))) {
      return UNKNOWN;
    }
    const joint = /^[[(]/.test(text) ? ' ' : /["'\w]\s?\+\s?[\w"']/.test(text) ? '' : '/';
    const texts = parts.slice(0, MAX_TEXT).flatMap(part => this.textOfPart(part) ?? []);
    return texts.join(joint).slice(0, MAX_TEXT);
  }

  literalOf({ literal, name }: Value): Value['literal'] {
    return name ? this.get(name)?.literal : literal;
  }

  isFresh(parts: readonly Part[]): boolean {
    return parts.some(
      ({ kind, text }) =>
        kind !== 'string' &&
        (this.get(rootOf(text))?.fresh ||
          this.get(text)?.fresh ||
          (kind === 'callee' && DIFFERS_EACH_RUN.test(this.resolve(text))))
    );
  }

  learn(statement: Statement): void {
    const { imports, defines, declares, assignments, parts } = statement;
    if (imports.length) {
      for (const { module, member, boundAs } of imports) {
        const whole = member ? `${module}.${member}` : module;
        // `import a.b` binds `a`.
        const origin = !member && boundAs === rootOf(module) ? boundAs : whole;
        this.known.set(boundAs ?? '*', { origin });
      }
    } else if (defines) {
      this.known.set(defines.name, { own: defines.kind === 'function' });
    } else if (assignments.length) {
      this.learnAssignments(statement);
    } else if (/^(?:async )?(?:with|for)\b/.test(statement.text)) {
      const from = parts.filter(({ kind, text }) => kind === 'string' || !declares.includes(text));
      const known = this.describe({ text: '[', parts: from, strings: [] });
      declares.forEach(name => this.known.set(name, known));
    }
  }

  /** Gives a function's parameters what `call` passes, or else their defaults. */
  learnParameters({ declares, defaults }: Statement, call: Call | undefined): void {
    declares
      .slice(1)
      .filter(name => name !== 'self')
      .forEach((name, at) => {
        const passed = call?.keywords.find(each => each.name === name)?.value ?? call?.args[at];
        const value = passed ?? defaults.find(each => each.name === name)?.value;
        this.known.set(name, value ? this.outer!.describe(value) : {});
      });
  }

  /** Keeps what a method stores on its object, for the other methods. */
  learnAttributes(statements: readonly Statement[]): void {
    const inside = new Names(this);
    statements.forEach(statement => inside.learn(statement));
    inside.known.forEach((known, name) => name.startsWith('self.') && this.known.set(name, known));
  }

  private learnAssignments({ assignments, entries, calls, definition, deferred }: Statement): void {
    const members = [
      ...entries,
      ...(calls[0]?.keywords ?? []).map(({ name, value }) => ({ key: name, value }))
    ];
    for (const { target, key, value } of assignments) {
      const owner = definition && !deferred ? `${definition.name}.` : '';
      const name = owner + (key ? `${target}.${key.literal}` : target);
      const known = value ? this.describe(value) : {};
      members.forEach(({ key, value }) => this.known.set(`${name}.${key}`, this.describe(value)));
      this.known.set(name, known);
    }
  }

  private describe(value: Value): Known {
    const [first] = value.parts;
    const origin =
      first && first.kind !== 'string' && this.resolve(first.text).slice(0, MAX_ORIGIN);
    const literal = this.literalOf(value);
    // A database that is in memory is lost with the kernel, so its origin says so.
    const inMemory = value.strings.some(text => /:memory:|^sqlite:\/\/$/.test(text));
    return {
      origin: origin ? origin + (value.name ? '' : inMemory ? '(:memory:)' : '()') : undefined,
      text: this.textOf(value) || UNKNOWN,
      literal,
      fresh: this.isFresh(value.parts)
    };
  }

  private textOfPart({ kind, text }: Part): string | undefined {
    switch (kind) {
      case 'string':
        return this.expand(text);
      case 'name':
        return this.get(text)?.text ?? UNKNOWN;
      case 'callee':
        return this.get(ownerOf(text))?.text;
      default:
        return undefined;
    }
  }
}
