type Kind = 'module' | 'class' | 'function' | 'comprehension' | 'inline';

/**
 * One of Python's scopes. An `inline` one has locals like a function, but runs at once: the code
 * under `%timeit`, or a list of type parameters.
 */
export class Scope {
  readonly deferred: boolean;
  private readonly locals = new Set<string>();
  private readonly globals = new Set<string>();
  /** Remembered, so that deep nesting is not climbed again for each use of a name. */
  private readonly resolved = new Map<string, boolean>();

  constructor(
    readonly kind: Kind = 'module',
    private readonly parent: Scope | null = null
  ) {
    this.deferred = kind === 'function' || Boolean(parent?.deferred);
  }

  /** Where `:=` binds, which is outside any comprehension. */
  get walrusScope(): Scope {
    let scope = this.kind === 'comprehension' ? this.parent! : this;
    while (scope.kind === 'comprehension') {
      scope = scope.parent!;
    }
    return scope;
  }

  addLocal(name: string): void {
    this.locals.add(name);
  }

  addGlobal(name: string): void {
    this.globals.add(name);
  }

  /** A class body looks a name up among the globals until it has bound that name itself. */
  isClassAttribute(name: string): boolean {
    return this.kind === 'class' && this.locals.has(name) && !this.globals.has(name);
  }

  bindsGlobally(name: string): boolean {
    return this.kind === 'module' || this.globals.has(name);
  }

  /** Ask only once the whole cell is read: a later line can make a name local. */
  readsGlobally(name: string): boolean {
    if (this.bindsGlobally(name) || this.locals.has(name)) {
      return this.bindsGlobally(name) || this.kind === 'class';
    }
    if (!this.resolved.has(name)) {
      // What a class binds is not visible from the scopes inside it.
      let outer = this.parent!;
      while (outer.kind === 'class' || !(outer.bindsGlobally(name) || outer.locals.has(name))) {
        outer = outer.parent!;
      }
      this.resolved.set(name, outer.bindsGlobally(name));
    }
    return this.resolved.get(name)!;
  }
}

/** One mention of a name, which may prove to be local. */
export interface Use {
  role: 'binds' | 'reads';
  name: string;
  scope: Scope;
}

export function globalNames(uses: readonly Use[], role: Use['role']): string[] {
  const isGlobal = ({ name, scope }: Use) =>
    role === 'binds' ? scope.bindsGlobally(name) : scope.readsGlobally(name);
  return [...new Set(uses.filter(use => use.role === role && isGlobal(use)).map(use => use.name))];
}
