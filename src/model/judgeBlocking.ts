import { BLOCKING, type EnvironmentReading } from '../protocol/environment.js';
import type { BlockingReason } from './blocking.js';
import { isComplete } from './history.js';
import type { Execution } from './investigation.js';
import {
  mayTurnBlockingOff,
  ownSettings,
  turnsBlockingOn,
  type OwnSetting
} from './ownSettings.js';
import { wasSeenToEnd } from './runOrder.js';

/** Harmless lines do not raise these, so a cell that did had got past them. */
const FRAMEWORK_ERROR = /^[\w.]*(?:Runtime|Accelerator|OutOfMemory)Error/;

/** The value that CUDA started with, or would start with now. Undefined if nothing saw it. */
function valueAtStart({ cudaStarted, now, watch }: EnvironmentReading): string | null | undefined {
  if (!cudaStarted) {
    return now;
  }
  if (!watch || watch.first.cudaStarted) {
    return undefined;
  }
  const { value } = watch.beforeStart ?? watch.first;
  // Native code can change it unwatched, at any time.
  return watch.afterStart || value === now ? value : undefined;
}

/** Text can show that a setting came first of all. It cannot show what other code did before. */
function whenSetByCode(
  setting: OwnSetting | undefined,
  executions: readonly Execution[]
): BlockingReason {
  if (!setting) {
    return 'set-at-unknown-time';
  }
  const { statement, execution, afterCode, afterImport } = setting;
  const reached = wasSeenToEnd(execution) || FRAMEWORK_ERROR.test(execution.error ?? '');
  if (
    statement.conditional ||
    statement.deferred ||
    !reached ||
    afterCode ||
    !isComplete(executions)
  ) {
    return 'set-at-unknown-time';
  }
  return afterImport ? 'set-after-import' : 'set-in-time';
}

/** For a process that was not given the variable, and in which nothing saw CUDA start. */
function judgeFromText(
  { now, watch, ranStartupCode }: EnvironmentReading,
  executions: readonly Execution[]
): BlockingReason | null {
  const settings = ownSettings(executions);
  const first = settings.findIndex(turnsBlockingOn);
  const wasOn = first >= 0 && settings.slice(first).some(mayTurnBlockingOff);
  if (wasOn || (watch?.first.value === '1' && watch.afterStart)) {
    return 'changed';
  }
  if (now !== '1') {
    return null;
  }
  const called = settings.filter(setting => turnsBlockingOn(setting) && setting.runs);
  // An earlier line may have set it to 1 by way of a variable.
  const late = called[0]?.mistake === 'too-late' && !settings.some(mayTurnBlockingOff);
  if (late || (watch?.first.cudaStarted && watch.first.value !== '1')) {
    return 'set-late';
  }
  return ranStartupCode ? 'set-at-unknown-time' : whenSetByCode(called[0], executions);
}

/**
 * Whether blocking mode is really in force. The variable's value proves little, because CUDA reads
 * it only when it starts. `asked` is whether the server launched the process with it.
 */
export function judgeBlocking(
  reading: EnvironmentReading,
  asked: boolean,
  executions: readonly Execution[]
): BlockingReason {
  const { assignment, now, watch } = reading;
  const launched = reading.launchKnown ? reading.atLaunch === '1' : asked;
  const atStart = valueAtStart(reading);
  // Whether the driver reads it at its start or with the first context is not established.
  const disturbed = now !== '1' || Boolean(watch?.afterStart);
  if (!launched && assignment?.variables?.[BLOCKING] !== '1') {
    const off = asked ? 'overridden' : 'not-set';
    if (atStart === undefined) {
      return judgeFromText(reading, executions) ?? off;
    }
    if (atStart === '1') {
      return disturbed ? 'changed' : 'set-in-time';
    }
    return now === '1' ? 'set-late' : off;
  }
  if (!launched && assignment?.cudaStarted) {
    return 'assigned-late';
  }
  if (atStart === undefined) {
    if (disturbed || ownSettings(executions).some(mayTurnBlockingOff)) {
      return 'cleared-at-unknown-time';
    }
  } else if (atStart !== '1' || disturbed) {
    return atStart === '1' ? 'cleared-after-start' : 'cleared';
  }
  if (launched) {
    return 'at-launch';
  }
  return assignment?.frameworkLoaded ? 'assigned-after-import' : 'assigned';
}
