// Begins a search for the cause in the kernel, follows it, and stops it.
import { translatable, type Phrase } from '../diagnosis/phrase.js';
import { abortable } from '../kernel/abortable.js';
import { isInterrupt, phraseOf, Problem, ProcessEnded } from '../kernel/problems.js';
import { isSearch } from '../model/cause/shapes.js';
import { lastCount } from '../model/history.js';
import type { Incident } from '../model/investigation.js';
import type { Search, SearchedFailure } from '../protocol/cause.js';
import type { KernelService } from './kernelService.js';

const stops = new WeakMap<KernelService, AbortController>();

function failureOf({ execution, findings: [first] }: Incident): SearchedFailure {
  // An error that was only printed has ended no cell.
  const error = execution.error ?? first.evidence.at(-1)?.text ?? '';
  return { count: execution.count, error, cause: first.cause };
}

function understood(answer: unknown): Search {
  if (!isSearch(answer)) {
    throw new Problem(translatable('The kernel’s answer could not be read.'));
  }
  return answer;
}

/** An attempt takes the kernel over, and a search has no use once its incident has gone. */
function abortWhenOvertaken(kernel: KernelService, control: AbortController): void {
  const id = kernel.investigation.incident?.id;
  const check = () => {
    if (kernel.status.progress || kernel.investigation.incident?.id !== id) {
      control.abort();
    }
  };
  kernel.changed.connect(check);
  control.signal.addEventListener('abort', () => kernel.changed.disconnect(check));
}

/**
 * Searches for the cause of an incident or, with none, for what `cells` would fail on. It never
 * throws: the status says what failed.
 */
export async function searchForCause(
  kernel: KernelService,
  incident: Incident | null,
  cells: string[]
): Promise<void> {
  if (kernel.status.searching || kernel.status.progress || kernel.isDisposed) {
    return;
  }
  const [{ processEnded }, control] = [kernel, new AbortController()];
  const about = incident?.id ?? null;
  let [latest, count]: [Search | null, number] = [null, 0];
  let problem: Phrase | null = null;
  let request: Promise<unknown> | undefined;
  stops.set(kernel, control);
  abortWhenOvertaken(kernel, control);
  kernel.dispatch({ type: 'search-advanced', searching: { incident: about, latest } });
  try {
    if (!(await kernel.link.isPython())) {
      throw new Problem(translatable('Only a Python kernel can be asked.'));
    }
    const failure = incident && failureOf(incident);
    const begin = () => kernel.callAgent('cause.begin', { failure, cells }, processEnded);
    const poll = () => kernel.callAgent('cause.poll', {}, processEnded);
    // A request can wait behind a cell for hours, so Stop does not wait for its answer.
    latest = understood(await abortable(control.signal, () => (request = begin())));
    count = lastCount(kernel.investigation);
    while (latest.state === 'running') {
      kernel.dispatch({ type: 'search-advanced', searching: { incident: about, latest } });
      latest = understood(await abortable(control.signal, () => (request = poll())));
    }
  } catch (error) {
    if (!control.signal.aborted && !(error instanceof ProcessEnded) && !isInterrupt(error)) {
      problem = phraseOf(error);
    }
    latest &&= { ...latest, state: 'stopped' };
    // A newer search stops this one by beginning, and must not be stopped in its place.
    const stop = async () => {
      if (stops.get(kernel) === control) {
        await kernel.callAgent('cause.stop', {}, processEnded);
      }
    };
    request?.then(stop, stop).catch(() => undefined);
  }
  control.abort();
  const check = latest && !incident && !processEnded.aborted ? { search: latest, count } : null;
  kernel.dispatch({ type: 'search-ended', incident: about, search: latest, check, problem });
}

export function stopSearch(kernel: KernelService): void {
  stops.get(kernel)?.abort();
}
