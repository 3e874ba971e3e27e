// The variables that are carried from one process to the next.
import { ranIn } from './history.js';
import type { Carry, Execution, Investigation } from './investigation.js';

/** The saved variables that no process has been asked to load yet. */
export function pendingCarry({ carries }: Investigation): Carry | undefined {
  return carries?.find(({ outcome }) => !outcome);
}

export function carryInto({ carries }: Investigation, process: string | null): Carry | undefined {
  return carries?.find(({ into }) => into === process);
}

/** Changes one carry, or with null drops it. */
export function withCarry(
  investigation: Investigation,
  id: string | undefined,
  change: Partial<Carry> | null
): Investigation {
  const carries = investigation.carries?.flatMap(carry =>
    carry.id !== id ? carry : change ? { ...carry, ...change } : []
  );
  return { ...investigation, carries };
}

/** Variables that another page carried over were made by cells which this one does not know. */
export function withUnseenCarry(investigation: Investigation): Investigation {
  const { process: into, carries = [] } = investigation;
  const unseen: Carry = { id: '', from: null, into, past: [], whole: false, outcome: 'unseen' };
  return carryInto(investigation, into)
    ? investigation
    : { ...investigation, carries: [...carries, unseen] };
}

/** After a change of process. A carry lasts as long as the history of the process that it went to. */
export function withCarriesMovedOn(investigation: Investigation): Investigation {
  const { process, incident } = investigation;
  const carries = investigation.carries
    ?.map(carry => (carry.into || carry.from === process ? carry : { ...carry, into: process }))
    .filter(
      ({ into, outcome }) => !outcome || [process, incident?.execution.process].includes(into)
    );
  return carries ? { ...investigation, carries } : investigation;
}

/** The cells that a frame of this process can be in. A kept function is from an earlier process's. */
export function codeIn(investigation: Investigation, process: string | null): Execution[] {
  return [...(carryInto(investigation, process)?.past ?? []), ...ranIn(investigation, process)];
}
