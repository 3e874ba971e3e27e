// Works out which of the notebook's code may run when one statement does. A method counts once its
// class is in use and its name is mentioned, since the text does not tell an object's type.
import type { Statement } from '../../source/types.js';
import { perStatement } from '../statements.js';
import type { Class, Code } from './definitions.js';
import { lastOf, rootOf } from './names.js';

/** What using a name may set off. */
export interface Held {
  /** These run wherever the name is used. */
  functions: Set<Code>;
  /** The name is one of these classes. */
  classes: Set<Class>;
  /** It may be, or hold, an instance of these. */
  instances: Set<Class>;
  /** It was built with these functions, and calls them when it is started. */
  callbacks: Set<Code>;
  /** It was built with these settings, which upload when it trains. */
  settings: Set<string>;
}

export const nothingHeld = (): Held => ({
  functions: new Set(),
  classes: new Set(),
  instances: new Set(),
  callbacks: new Set(),
  settings: new Set()
});

const TRAINS = /^(?:train|fit\w*|fine_tune|save_model|hyperparameter_search)$/;
const STARTS = /^(?:test|validate|evaluate|predict|start|run|launch|optimize)$/;
const CONSTRUCTS = /^__(?:init|new|post_init)__$/;
/** Methods that a framework calls by itself once it is started. */
const HOOK =
  /^(?:on|after|before|configure)_|_(?:step|end|start|dataloader)$|^(?:_\w+|setup|teardown|prepare_data|compute_loss|log|run|save_model|save_checkpoint)$/;
const WHEN_CALLED = /^(?:__call__|forward|call)$/;

/** What a statement's text says of how it uses objects. */
const usesIn = perStatement(({ calls, parts, text }) => {
  const methods = calls.flatMap(({ callee }) => (callee.includes('.') ? lastOf(callee) : []));
  return {
    trains: methods.some(method => TRAINS.test(method)),
    starts: methods.some(method => STARTS.test(method)),
    callsUnnamed: calls.some(({ callee }) => !callee || callee === 'self'),
    enters: /^(?:async )?(?:with|for)\b/.test(text),
    // Reading `args.seed` hands on nothing that `args` was built with.
    whole: new Set(parts.map(part => (part.kind === 'callee' ? rootOf(part.text) : part.text)))
  };
});

export class Trace {
  readonly reached = new Set<Code>();
  /** All that the statement and the code that it reaches have used. */
  readonly used = nothingHeld();
  trains = false;
  private started = false;
  private callsAnObject = false;
  private usesAnObject = false;
  private readonly attributes = new Set<string>();
  private readonly pending: Code[] = [];

  constructor(
    private readonly held: ReadonlyMap<string, Held>,
    private readonly settingOf: (statement: Statement) => string | null
  ) {}

  /** Of the functions that the statement names, only those in `running` run at once. */
  from(statement: Statement, running: readonly string[]): this {
    this.read(statement, running);
    for (let count = -1; count !== this.reached.size;) {
      count = this.reached.size;
      for (const made of this.used.instances) {
        made.methods.forEach((code, name) => this.mayRun(made, name) && this.run(code));
      }
      if (this.started || this.callsAnObject) {
        this.used.callbacks.forEach(code => this.run(code));
      }
    }
    return this;
  }

  private mayRun(made: Class, method: string): boolean {
    if (CONSTRUCTS.test(method)) {
      return this.used.classes.has(made);
    }
    if (WHEN_CALLED.test(method) && (this.callsAnObject || this.started)) {
      return true;
    }
    const implicit = /^__(?!call)\w+__$/.test(method)
      ? this.usesAnObject
      : this.started && HOOK.test(method);
    return implicit || this.attributes.has(method);
  }

  /** It keeps a list, since a long chain of functions would overflow the stack. */
  private run(first: Code): void {
    if (this.reached.has(first)) {
      return;
    }
    this.reached.add(first);
    if (this.pending.push(first) > 1) {
      return;
    }
    for (const { decorators, statements } of this.pending) {
      decorators.forEach(callee => this.use(rootOf(callee), true));
      statements.forEach(statement => this.read(statement, statement.reads));
    }
    this.pending.length = 0;
  }

  private read(statement: Statement, running: readonly string[]): void {
    const { reads, identifiers, calls, defines } = statement;
    const setting = this.settingOf(statement);
    if (setting) {
      this.used.settings.add(setting);
    }
    if (!defines) {
      identifiers.forEach(name => this.attributes.add(name));
    }
    const { trains, starts, callsUnnamed, enters, whole } = usesIn(statement);
    this.trains ||= trains;
    this.started ||= trains || starts;
    this.usesAnObject ||= enters;
    this.callsAnObject ||=
      callsUnnamed ||
      calls.some(({ callee }) => {
        const held = this.held.get(callee);
        return held && held.instances.size + held.callbacks.size > 0;
      });
    for (const name of reads) {
      this.use(name, running === reads || running.includes(name), whole.has(name));
    }
  }

  private use(name: string, runs: boolean, whole = true): void {
    const held = this.held.get(name);
    if (!held) {
      return;
    }
    const { used } = this;
    held.functions.forEach(code => (runs ? this.run(code) : used.functions.add(code)));
    this.usesAnObject ||= runs && held.instances.size > 0;
    held.instances.forEach(made => used.instances.add(made));
    if (whole) {
      held.callbacks.forEach(code => used.callbacks.add(code));
      held.settings.forEach(setting => used.settings.add(setting));
    }
    for (const made of held.classes) {
      if (!used.classes.has(made)) {
        used.classes.add(made);
        used.instances.add(made);
        made.body.forEach(({ reads }) => reads.forEach(base => this.use(base, false)));
      }
    }
  }
}
