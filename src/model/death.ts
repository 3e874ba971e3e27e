import { translatable } from '../diagnosis/phrase.js';
import type { Diagnosis } from '../diagnosis/rule.js';
import { codeIn } from './carries.js';
import { incidentOf, newIncident } from './incident.js';
import type { Execution, Investigation } from './investigation.js';

export const SIGKILL = -9;
/** A statement at the top level of a cell with which users end their kernel, to get a new one. */
const EXITS = /^(?:import \w+; *)?(?:os\._exit\( *0+ *\)|(?:exit|quit)\(|\S*\.do_shutdown\()/m;
const KILLS_ITSELF = /^(?:import \w+; *)?os\.kill\(os\.getpid\(\), *(?:9|signal\.SIGKILL)\)/m;

/** Without the server extension there is no exit status, and only the source can tell. */
function endedOnPurpose({ source }: Execution, exit: number | null): boolean {
  return (
    exit === 0 ||
    (exit === null && EXITS.test(source)) ||
    ((exit === null || exit === SIGKILL) && KILLS_ITSELF.test(source))
  );
}

/** The finding for a death that left no message. It does not claim that CUDA is the cause. */
function silentDeath(exit: number | null): Diagnosis {
  const killed = exit === SIGKILL;
  return {
    ...{ family: 'other-cuda', cause: null, sticky: false, cell: null, line: null, rank: null },
    ...{ severity: 'error', asynchronous: false, raised: false, hint: false, subprocess: false },
    ...{ evidence: [], notes: [], explains: [], frames: [], precedence: 0, memory: null },
    action: 'read-log',
    headline: killed
      ? translatable('The kernel was killed from outside')
      : translatable('The kernel died'),
    explanation: killed
      ? translatable(
          'CUDA does not end a process in this way. The usual cause is that the machine’s own memory ran out, not the GPU’s.'
        )
      : translatable(
          'It may have been using the GPU, but no CUDA message was seen, so whether CUDA is to blame is unknown.'
        ),
    checks: [
      {
        text: killed
          ? translatable(
              'Load less data at once, use fewer loader workers, or ask the scheduler for more memory.'
            )
          : translatable(
              'A common cause is a native library or an extension that was built for another version of the framework.'
            )
      }
    ]
  };
}

/** A death is an incident only if it belongs to one already, or if `gpuInvolved`. A clean exit is none. */
export function withDeath(
  investigation: Investigation,
  execution: Execution,
  exit: number | null,
  gpuInvolved: boolean
): Investigation {
  const known = incidentOf(investigation, execution);
  // Some libraries print their failure and then exit with 0, so that still ends its incident.
  const clean = known?.execution.id !== execution.id && endedOnPurpose(execution, exit);
  if (clean || (!known && !gpuInvolved)) {
    return investigation;
  }
  const ran = codeIn(investigation, execution.process);
  const incident = known ?? newIncident({ execution, traceback: '' }, [silentDeath(exit)], ran);
  return { ...investigation, incident: { ...incident, death: { exit } } };
}
