// Goes through the cells in order, and says what each statement may do where it runs.
import type { Statement } from '../../source/types.js';
import { statementsOf } from '../statements.js';
import { definitionsIn, type Code } from './definitions.js';
import { fileEffects, type FileEffects } from './fileEffects.js';
import { needsChoice, type Hazard } from './hazardKinds.js';
import { lastOf, Names } from './names.js';
import { holdsLambda, Reach } from './reach.js';
import { commandsOf } from './shellCommands.js';
import { statementHazards } from './statementHazards.js';
import { uploadSetting } from './uploadSetting.js';

/** More of a statement than this is of no use to a reader. */
const QUOTED_LENGTH = 1000;

export interface Judged {
  statement: Statement;
  hazards: Hazard[];
  files: FileEffects;
}

/** A statement that runs with its cell, and those of the notebook's code that it may set off. */
export interface Action extends Judged {
  reached: Judged[];
}

function quoted({ text }: Statement): string {
  const lines = text.slice(0, QUOTED_LENGTH).split('\n');
  return lines.map(line => line.trim()).join(' ');
}

function judge(statement: Statement, names: Names): Judged {
  const text = quoted(statement);
  const hazards = statementHazards(statement, names).map(kind => ({ kind, text }));
  const judged = { statement, hazards, files: fileEffects(statement, names) };
  names.learn(statement);
  return judged;
}

/** A stored lambda's body does not run yet. */
function partThatRuns(statement: Statement): Statement {
  const calls = statement.calls.filter(({ deferred }) => !deferred);
  return holdsLambda(statement) ? { ...statement, calls } : statement;
}

class Reader {
  private readonly names = new Names();
  private readonly judged = new Map<Code, { inside: Names; judged: Judged[] }>();
  private readonly reach = new Reach(statement => uploadSetting(statement, this.names));
  /** The scripts that `%%writefile` has made, by their file names. */
  private readonly scripts = new Map<string, string>();

  read(source: string): Action[] {
    const cell = statementsOf(source);
    const definitions = definitionsIn(cell);
    return cell
      .filter(({ deferred }) => !deferred)
      .map(statement => {
        const defined = definitions.get(statement);
        const { code, settings } = this.reach.through(statement, defined);
        const reached = [
          ...code.flatMap(each => this.judgeCode(each, statement)),
          ...this.scriptsRunBy(statement)
        ];
        const own = judge(partThatRuns(statement), this.names);
        const hazards = [
          ...own.hazards,
          ...settings.map((text): Hazard => ({ kind: 'uploads', text }))
        ];
        defined?.class?.methods.forEach(method => this.names.learnAttributes(method.statements));
        return { ...own, statement, hazards, reached };
      });
  }

  /** Judges a function with what its globals hold now, and with the arguments of `caller`. */
  private judgeCode(code: Code, caller: Statement): Judged[] {
    const header = code.statements[0]!;
    const call = caller.calls.find(({ callee }) => lastOf(callee) === header.defines?.name);
    const earlier = call ? undefined : this.judged.get(code);
    if (earlier?.inside.isCurrent) {
      return earlier.judged;
    }
    const inside = new Names(this.names);
    if (header.defines) {
      inside.learnParameters(header, call);
    }
    const judged = code.statements.map(statement => judge(statement, inside));
    if (!call) {
      this.judged.set(code, { inside, judged });
    }
    return judged;
  }

  private scriptsRunBy(statement: Statement): Judged[] {
    const { magic, calls } = statement;
    const fileName = (path: string) => path.replace(/.*\//, '');
    if (magic?.body && /^(?:writefile|file)$/.test(magic.name)) {
      const name = fileName(magic.argument.split(' ').at(-1)!);
      const before = /^(?:-a|--append) /.test(magic.argument) ? this.scripts.get(name) : undefined;
      this.scripts.set(name, `${before ?? (name.endsWith('.sh') ? '%%bash' : '')}\n${magic.body}`);
    }
    if (!this.scripts.size || !statementHazards(statement, this.names).includes('runs-a-script')) {
      return [];
    }
    return commandsOf(statement, this.names.resolveCalls(calls), this.names)
      .flatMap(({ words }) => words.filter(word => /\.(?:py|sh)$/.test(word)))
      .flatMap(word => new Reader().read(this.scripts.get(fileName(word)) ?? ''))
      .flatMap(action => [action, ...action.reached])
      .map(each => ({ ...each, hazards: each.hazards.filter(needsChoice) }));
  }
}

/** A request is a download where its cell also writes a file. */
function withDownloads(cell: Action[]): Action[] {
  const writes = cell.some(({ files }) => files.rewritten.length);
  return cell.map(action =>
    writes && action.files.requests && !action.hazards.length
      ? { ...action, hazards: [{ kind: 'downloads', text: quoted(action.statement) }] }
      : action
  );
}

export function readNotebook(sources: readonly string[]): Action[][] {
  const reader = new Reader();
  return sources.map(source => withDownloads(reader.read(source)));
}

/** A cell's hazards, each once. Those of the actions in `done` have already happened. */
export function hazardsOf(
  actions: readonly Action[],
  done: ReadonlySet<Action> = new Set()
): Hazard[] {
  const hazards = actions.flatMap(action =>
    [action, ...action.reached]
      .filter(({ hazards }) => hazards.length)
      .flatMap(({ hazards }) => hazards)
      .map((hazard): Hazard => (done.has(action) ? { ...hazard, done: true } : hazard))
  );
  return [...new Map(hazards.map(hazard => [hazard.kind + hazard.text, hazard])).values()];
}
