// The objects that a notebook makes, as far as its text tells them apart.
import type { Branch, Expression, Parameter } from '../../source/tree.js';
import type { Statement } from '../../source/types.js';

/** The objects that an expression may be. A number or a string is none, since it cannot change. */
export type Things = readonly Thing[];

/** What a name may hold, and the units that may have bound it. */
export interface Binding {
  things: Things;
  binders: readonly number[];
  /** The first of them, or -1 where it may not have been bound at all. */
  since: number;
}

/** The local names of a call, a class body or a comprehension. */
export interface Frame {
  names: Map<string, Binding>;
  outer: Frame | null;
  nonlocals: Set<string>;
  /** Stands for the variables that a closure keeps. */
  cells: Thing;
  results: Thing[];
  /** In a method, its object and its class. */
  self?: Things;
  owner?: Thing;
}

export interface Code {
  parameters: Parameter[];
  defaults: Things[];
  body: Branch[] | Expression;
  /** The statement that it was written in. */
  statement: Statement;
  frame: Frame | null;
  /** The class that it is a method of. */
  owner?: Thing;
}

/** The key under which a thing holds what has no known key or attribute. */
export const ANYWHERE = '';

/**
 * `array` is an array, a tensor or a frame, whose parts are views of it. `container` is a list, a
 * dictionary or the like. `instance` is of one of the notebook's classes. `object` is anything else.
 */
type Shape = 'array' | 'container' | 'instance' | 'object' | 'function' | 'class' | 'imported';

// Most things hold nothing, and a long notebook makes very many.
const NONE: readonly never[] = [];
const NO_FIELDS = new Map<string, Set<Thing>>();

export class Thing {
  private ownFields = NO_FIELDS;
  /** The units that changed it, in order. */
  readonly writers: number[] = [];
  /** The units that only switched it to a state, as `model.eval()` does. Twice is as good as once. */
  readonly switchers: number[] = [];
  /** Stands for all that it holds which the notebook did not put there. */
  readonly inner: Thing;
  /** The dotted name that it was imported as, or of the library's call that made it. */
  origin = '';
  /** A `module` is a model. An optimiser or a trainer has `weights` too. */
  role?: 'module' | 'weights';
  /** Any use changes it. */
  state?: 'iterator' | 'random';
  onGpu = false;
  code?: Code;
  decorators: readonly string[] = NONE;
  /** For a method that was taken from its object: its name, where it is a library's, and the object. */
  bound?: { name: string; self: Things };
  /** The classes of an instance, or the bases of a class. */
  classes: Things = NONE;
  /** What an iterator or a view reads as it is used, and never gives out. */
  sources: Things = NONE;
  /** What is at each place of a tuple, for unpacking it. */
  places?: Things[];
  /** Runs a generator's code, which waits until it is used. */
  resume?: () => void;
  /** The last walk that met it. A set of those met would take most of the planner's time. */
  visit = 0;

  constructor(
    readonly shape: Shape,
    /** The thing that it is the `inner` of. */
    readonly whole?: Thing
  ) {
    const hasParts = shape === 'container' || shape === 'object' || shape === 'instance';
    this.inner = hasParts && !whole ? new Thing('object', this) : this;
  }

  get fields(): ReadonlyMap<string, ReadonlySet<Thing>> {
    return this.ownFields;
  }

  hold(things: Things, key = ANYWHERE): this {
    if (things.length) {
      this.ownFields = this.ownFields.size ? this.ownFields : new Map<string, Set<Thing>>();
      const field = this.ownFields.get(key) ?? new Set();
      things.forEach(thing => field.add(thing));
      this.ownFields.set(key, field);
    }
    return this;
  }

  field(key: string): Thing[] {
    return [...(this.fields.get(key) ?? [])];
  }

  get held(): Thing[] {
    return [...this.fields.values()].flatMap(field => [...field]);
  }
}

export function imported(origin: string): Thing {
  return Object.assign(new Thing('imported'), { origin });
}

export const isData = ({ shape }: Thing): boolean => !/^(?:imported|function|class)$/.test(shape);

export function union(...lists: Things[]): Things {
  const filled = lists.filter(list => list.length);
  return filled.length > 1 ? [...new Set(filled.flat())] : (filled[0] ?? []);
}

export function gather<T>(items: readonly T[], find: (item: T) => Things): Things {
  return items.length === 1 ? find(items[0]!) : [...new Set(items.flatMap(find))];
}

let visits = 0;

/** Those things, and all that they hold at any depth. */
export function reachOf(things: Things): Thing[] {
  const visit = ++visits;
  const found: Thing[] = [];
  const add = (thing: Thing) => {
    if (thing.visit !== visit) {
      thing.visit = visit;
      found.push(thing);
    }
  };
  things.forEach(add);
  for (const { inner, fields, classes, sources } of found) {
    add(inner);
    classes.forEach(add);
    sources.forEach(add);
    for (const field of fields.size ? fields.values() : NONE) {
      field.forEach(add);
    }
  }
  return found;
}

/** What a shallow copy shares with them. */
export function elementsOf(things: Things): Things {
  return gather(things, thing =>
    thing.shape === 'array' || thing.shape === 'imported' ? [] : [thing.inner, ...thing.held]
  );
}

/** What indexing them, or looping over them, may give. */
export function partsOf(things: Things, key = ANYWHERE): Things {
  return gather(things, thing => {
    if (thing.shape === 'array' || thing.shape === 'imported') {
      return [thing];
    }
    if (thing.shape !== 'container') {
      // It may be an array, and so give a view of itself.
      return [...(thing.state ? [] : [thing]), thing.inner, ...thing.held];
    }
    return [thing.inner, ...(key ? [...thing.field(key), ...thing.field(ANYWHERE)] : thing.held)];
  });
}

export function containerOf(elements: Things): Thing {
  return new Thing('container').hold(elements);
}

/** The notebook's own methods and class attributes of that name, the nearest class first. */
export function lookUp(classes: Things, name: string): Things {
  return gather(classes, made =>
    made.fields.has(name) ? made.field(name) : lookUp(made.classes, name)
  );
}
