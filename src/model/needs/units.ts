// A unit is a top-level statement with all that belongs to it: its body, its decorators and its
// `else`. It is the least of a cell that can run by itself.
import { readTree } from '../../source/readTree.js';
import type { Branch } from '../../source/tree.js';
import type { Statement } from '../../source/types.js';
import { statementsOf } from '../statements.js';
import type { SetUp } from './libraryState.js';
import { isData, type Binding, type Thing, type Things } from './things.js';

export interface Read extends Binding {
  name: string;
  /** All that the name's value held at the time. */
  reach: Things;
}

/** What one unit did, with the notebook's code that it set off. */
export class Unit {
  /** The reads of values from before it. */
  readonly reads: Read[] = [];
  readonly binds = new Set<string>();
  /** Those of `binds` that a loop or a `with` bound on its way. */
  readonly scratch = new Set<string>();
  readonly writes = new Set<Thing>();
  readonly setUp: SetUp[] = [];
  /** The reads that it is sure to have made, of names that may not have been bound yet. */
  readonly doubtful: Read[] = [];
  /** It calls something that is neither set-up nor trivial. */
  works = false;
  loops = false;
  loads = false;
  trains = false;
  evaluates = false;
  switches = false;
  draws = false;
  /** It draws numbers that would differ the next time. */
  drawsUnseeded = false;
  importsAll = false;
  /** Its text does not show what it reads, or what it binds and changes. */
  readsAll = false;
  writesAll = false;

  constructor(
    /** Its place among the units of all the cells. */
    readonly at: number,
    readonly cell: number,
    readonly branches: readonly Branch[]
  ) {}

  /** It does nothing but set libraries up. */
  get isSetUp(): boolean {
    const changesData = () =>
      this.reads.some(({ reach }) => reach.some(thing => this.writes.has(thing)));
    const isBusy =
      (this.works && !this.onlyPrintsBesides) || this.trains || this.evaluates || this.readsAll;
    return this.setUp.length > 0 && !isBusy && !changesData();
  }

  /** Apart from its set-up, it is conditions and prints, whose calls are taken to be quick. */
  private get onlyPrintsBesides(): boolean {
    const isSetUpLine = (text: string) => this.setUp.some(({ name }) => text.startsWith(name));
    const isQuick = ({ form, statement: { text }, body }: Branch): boolean =>
      form.type === 'block'
        ? /^(?:if|elif|else)$/.test(form.keyword) && body.every(isQuick)
        : /^print\(/.test(text) || isSetUpLine(text);
    const isCondition = this.branches[0]!.form.type === 'block';
    return isCondition && !this.loads && !this.draws && this.branches.every(isQuick);
  }

  /** It takes no time, and needs nothing else of its cell: an import, a definition or a constant. */
  get isLight(): boolean {
    const declares = this.branches.every(
      ({ form, statement }) =>
        /^(?:function|class|decorator)$/.test(form.type) || statement.imports.length
    );
    const usesData = this.reads.some(({ things }) => things.some(isData));
    const isTrivial = !this.works && !this.loops && !this.writes.size;
    return (
      !this.readsAll && (declares || this.isSetUp || (isTrivial && (this.switches || !usesData)))
    );
  }
}

/** Each header with the `elif`, `else`, `except` and `finally` after it, and each decorated definition. */
export function grouped(branches: readonly Branch[]): Branch[][] {
  const groups: Branch[][] = [];
  for (const branch of branches) {
    const last = groups.at(-1);
    const follows =
      branch.form.type === 'block' && /^(?:elif|else|except|finally)$/.test(branch.form.keyword);
    if (last && (follows || last.at(-1)!.form.type === 'decorator')) {
      last.push(branch);
    } else {
      groups.push([branch]);
    }
  }
  return groups;
}

const trees = new WeakMap<readonly Statement[], Branch[][]>();

/** The branches of each unit of a cell. */
export function unitsIn(source: string): Branch[][] {
  const statements = statementsOf(source);
  const groups = trees.get(statements) ?? grouped(readTree(source, statements));
  trees.set(statements, groups);
  return groups;
}

/** A cell with nothing but those units, each at its own line. */
export function codeOf(cell: string, units: readonly Unit[]): string {
  const source = cell.replace(/\r\n?/g, '\n');
  // IPython takes the first line's indentation off every line.
  const indent = new RegExp(`^${/^[ \t]*(?=\S)/m.exec(source)?.[0] ?? ''}`, 'gm');
  let [code, line] = ['', 1];
  for (const { branches } of units) {
    const { start, statement } = branches[0]!;
    const text = source.slice(start, branches.at(-1)!.end).replace(indent, '');
    code += (statement.line > line ? '\n'.repeat(statement.line - line) : code && '; ') + text;
    line = statement.line + text.split('\n').length - 1;
  }
  // It also drops blank lines at the top, which would change the numbers.
  return code.replace(/^\n(?!\n*%%)/, '#\n');
}
