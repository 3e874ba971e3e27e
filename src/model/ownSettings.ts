import { BLOCKING } from '../protocol/environment.js';
import { guessNames } from '../source/guess.js';
import type { Statement } from '../source/types.js';
import { cudaUse, importsUnknownCode, noteCpuNames, runsUnknownCode } from './cudaStart.js';
import type { Execution, Place } from './investigation.js';
import { statementHazards } from './plan/statementHazards.js';
import { inRunOrder, wasSeenToEnd } from './runOrder.js';
import { meant, mistakeIn, type Mistake } from './settingMistakes.js';
import { statementsOf } from './statements.js';
import {
  entriesOf,
  onlyAssigns,
  writtenVariables,
  type WrittenVariable
} from './writtenVariables.js';

const ONLY_SHOWS = /^\s*(?:echo|env|printenv)\b(?![^|]*\bpython)/;

export interface OwnSetting extends WrittenVariable {
  place: Place;
  execution: Execution;
  statement: Statement;
  /** False where it is in a function that is only being defined. */
  runs: boolean;
  /** The variable that was meant. */
  name: string;
  mistake: Mistake | null;
  /** Whether it came after an import, or other code, that can start CUDA with no line showing it. */
  afterImport: boolean;
  afterCode: boolean;
}

export function isLate({ mistake }: Pick<OwnSetting, 'mistake'>): boolean {
  return mistake === 'too-late' || mistake === 'probably-late';
}

const candidates = new WeakMap<Execution, boolean>();

/** A quick look that spares a long history from being parsed, since few cells set a variable. */
function maySetVariable(execution: Execution): boolean {
  const { source } = execution;
  const may =
    candidates.get(execution) ?? (source.includes('env') || guessNames(source).some(meant));
  candidates.set(execution, may);
  return may;
}

/** The start of a history, as far as a variable may be set in it. */
function upToLastSetting(executions: readonly Execution[]): readonly Execution[] {
  const inFunction = executions
    .filter(maySetVariable)
    .flatMap(({ source }) => statementsOf(source))
    .some(
      statement =>
        statement.deferred &&
        writtenVariables(statement, new Map()).some(({ written }) => meant(written))
    );
  return inFunction
    ? executions
    : executions.slice(0, executions.findLastIndex(maySetVariable) + 1);
}

/** Each line of one process's history that tried to set a CUDA variable, judged from its text. */
export function ownSettings(executions: readonly Execution[]): OwnSetting[] {
  const settings: OwnSetting[] = [];
  const [inForce, cpuNames] = [new Set<string>(), new Set<string>()];
  const dictionaries = new Map<string, Statement['entries']>();
  let [mayHaveUsed, hasUsed, afterImport, afterCode] = [false, false, false, false];
  // A cell that failed may not have reached its use of CUDA, but then nor did it reach a later line.
  let usedIn: Execution | null = null;
  for (const { execution, statement, runs } of inRunOrder(upToLastSetting(executions))) {
    for (const variable of writtenVariables(statement, dictionaries)) {
      const name = meant(variable.written);
      if (!name) {
        continue;
      }
      const assignment = `${name}=${variable.literal ?? variable.value}`;
      const late = runs && mayHaveUsed && !inForce.has(assignment);
      const lateness = hasUsed || usedIn === execution ? 'too-late' : 'probably-late';
      const mistake = mistakeIn(variable, name) ?? (late ? lateness : null);
      const { session, cellId, source } = execution;
      const place = { session, cellId, source, line: statement.line };
      settings.push({
        ...variable,
        place,
        execution,
        statement,
        runs,
        name,
        mistake,
        afterImport,
        afterCode
      });
      if (runs && !mistake) {
        inForce.add(assignment);
      }
    }
    if (!runs) {
      continue;
    }
    const use = cudaUse(statement, cpuNames);
    mayHaveUsed ||= use !== null;
    if (use === 'sure' && !statement.conditional && !statement.deferred) {
      usedIn = execution;
      hasUsed ||= wasSeenToEnd(execution);
    }
    // Code that was not read may have imported anything.
    afterImport ||= importsUnknownCode(statement) || statement.certainty === 'unread';
    afterCode ||= runsUnknownCode(statement);
    noteCpuNames(statement, cpuNames);
    statement.binds.forEach(bound => dictionaries.set(bound, entriesOf(statement)));
  }
  return settings;
}

/** Whether the line writes to the real CUDA_LAUNCH_BLOCKING of the kernel's own process. */
function writesBlocking({ written, form, notAString }: OwnSetting): boolean {
  return written === BLOCKING && form !== 'python' && form !== 'shell' && !notAString;
}

export function turnsBlockingOn(setting: OwnSetting): boolean {
  return writesBlocking(setting) && setting.literal === '1';
}

export function mayTurnBlockingOff(setting: OwnSetting): boolean {
  return writesBlocking(setting) && setting.form !== 'default' && setting.literal !== '1';
}

/** Whether the code goes on to use a Python variable, or to start a program that gets the setting. */
function isPassedOn(setting: OwnSetting, executions: readonly Execution[]): boolean {
  const { place, statement, written, mistake } = setting;
  const later = statementsOf(place.source).filter(({ line }) => line > place.line!);
  if (isLate(setting)) {
    // `%run` runs its script in the kernel's own process.
    return later.some(
      other => other.magic?.name !== 'run' && statementHazards(other).includes('runs-a-script')
    );
  }
  if (mistake === 'subshell') {
    // The lines of a shell cell share one shell.
    const inShellCell = statement.shell !== null && !statement.magic;
    return (
      inShellCell &&
      later.some(({ shell }) => shell && !onlyAssigns(shell) && !ONLY_SHOWS.test(shell))
    );
  }
  const mentioning = executions.filter(({ source }) => source.includes(written));
  return (
    mistake === 'python-variable' &&
    mentioning.some(({ source }) =>
      statementsOf(source).some(
        ({ reads, certainty }) => certainty === 'exact' && reads.includes(written)
      )
    )
  );
}

/** The mistakes worth showing: each once, and none that another line has made good. */
export function failedSettings(executions: readonly Execution[]): OwnSetting[] {
  const settings = ownSettings(executions).filter(({ literal }) => literal !== null);
  const madeGood = new Set(settings.filter(({ mistake }) => !mistake).map(({ name }) => name));
  const failed = settings.filter(
    setting =>
      setting.mistake &&
      (isLate(setting) || !madeGood.has(setting.name)) &&
      !isPassedOn(setting, executions)
  );
  return [
    ...new Map(failed.map(setting => [`${setting.written} ${setting.mistake}`, setting])).values()
  ];
}
