// Remembers what each of the notebook's names holds, so that code counts where it is called.
import type { Statement } from '../../source/types.js';
import type { Code, Defined } from './definitions.js';
import { lastOf, rootOf } from './names.js';
import { nothingHeld, Trace, type Held } from './trace.js';

/** Any other decorator may call the function at once, as `@interact` does. */
const ONLY_WRAPS =
  /^(?:torch|tf|jax|numba|triton|cuda|functools|contextlib|dataclasses)\.|^(?:dataclass|cache|lru_cache|contextmanager|partial|jit|njit|no_grad|inference_mode|autocast)$/;
/** These keep the functions that they are given for later. */
const KEEPS = /^(?:[A-Z]\w*|partial|dict|list|add_callback|append|extend|register\w*)$/;
const STORES = /\.(?:add_callback|append|extend|register\w*)$/;

export interface Reached {
  code: Code[];
  /** The settings that make it upload, such as `push_to_hub=True`. */
  settings: string[];
}

/** The names whose code may run when the statement does. */
function namesRunBy({ definition, calls, reads, assignments }: Statement): string[] {
  const now = calls.filter(call => !call.deferred);
  const builds =
    (assignments.length > 0 || STORES.test(now[0]?.callee ?? '')) &&
    now.every(({ callee }) => KEEPS.test(lastOf(callee)));
  // Naming a base class, an annotation or a default runs none of its code yet.
  return definition || builds ? now.map(({ callee }) => rootOf(callee)) : reads;
}

export class Reach {
  private readonly held = new Map<string, Held>();

  constructor(private readonly settingOf: (statement: Statement) => string | null) {}

  /** What may run with the next statement of the notebook. `defined` is what it is the header of. */
  through(statement: Statement, defined: Defined | undefined): Reached {
    const running = namesRunBy(statement);
    if (defined) {
      this.define(defined);
      if (defined.code?.decorators.some(callee => !ONLY_WRAPS.test(callee))) {
        running.push(statement.defines!.name);
      }
    }
    // A definition uses only what it calls, and a lambda's body waits for its own call.
    const waits = statement.definition || holdsLambda(statement);
    const calls = statement.calls.filter(call => !call.deferred);
    const now = statement.definition
      ? { ...statement, reads: running, calls }
      : waits
        ? { ...statement, calls }
        : statement;
    const trace = new Trace(this.held, this.settingOf).from(now, running);
    if (!statement.definition) {
      this.store(statement, trace);
    }
    return { code: [...trace.reached], settings: trace.trains ? [...trace.used.settings] : [] };
  }

  private define({ header, code, class: made }: Defined): void {
    const held = this.slot(header.defines!.name, !header.conditional);
    if (code) {
      held.functions.add(code);
    } else if (made) {
      held.classes.add(made);
    }
  }

  private slot(name: string, replace: boolean): Held {
    const held = (replace ? undefined : this.held.get(name)) ?? nothingHeld();
    this.held.set(name, held);
    return held;
  }

  /** What a statement used passes to the names that it binds or stores into. */
  private store(statement: Statement, { used, trains }: Trace): void {
    const { binds, assignments, calls, conditional, certainty } = statement;
    const callee = calls.find(call => !call.deferred)?.callee ?? '';
    const stores = STORES.test(callee);
    const functions = [...used.functions];
    if (holdsLambda(statement) || certainty === 'unread') {
      functions.push({ statements: [statement], decorators: [] });
    }
    // What a trainer's own method gives back is a result, and no trainer.
    const isResult =
      trains || (!stores && callee.includes('.') && this.held.get(rootOf(callee))?.settings.size);
    const isObject = /^[A-Z]/.test(lastOf(callee)) || callee.endsWith('.add_callback');
    const targets = [...assignments.map(({ target }) => target), ...(stores ? [callee] : [])];
    for (const name of new Set([...binds, ...targets.map(rootOf)])) {
      const held = this.slot(name, !conditional && binds.includes(name));
      functions.forEach(code => (isObject ? held.callbacks : held.functions).add(code));
      used.instances.forEach(made => held.instances.add(made));
      if (!callee) {
        used.classes.forEach(made => held.classes.add(made));
      }
      if (!isResult) {
        used.callbacks.forEach(code => held.callbacks.add(code));
        used.settings.forEach(setting => held.settings.add(setting));
      }
    }
  }
}

/** Whether it stores a lambda for later, rather than giving it to code that calls it now. */
export function holdsLambda({ assignments, calls }: Statement): boolean {
  return (
    assignments.length > 0 &&
    calls.some(call => call.deferred) &&
    calls.every(call => call.deferred || KEEPS.test(lastOf(call.callee)))
  );
}
