import { translatable, type Phrase } from '../diagnosis/phrase.js';

/** An error whose text is for the user, and is translated where it is shown. */
export class Problem extends Error {
  readonly phrase: Phrase;

  constructor(...phrase: Phrase) {
    super(phrase.join(' '));
    this.phrase = phrase;
  }
}

/** The server will not launch the kernel as asked, and asking again would change nothing. */
export class Refusal extends Problem {}

export class ConnectionLost extends Problem {
  constructor() {
    super(translatable('The connection to the kernel was lost.'));
  }
}

export class ProcessEnded extends Problem {
  constructor() {
    super(translatable('The kernel restarted before it answered.'));
  }
}

export function phraseOf(error: unknown): Phrase {
  return error instanceof Problem ? error.phrase : [(error as Error).message];
}

/** Whether an interrupt hit a call of the agent. */
export function isInterrupt(error: unknown): boolean {
  return error instanceof Problem && error.message.startsWith('KeyboardInterrupt');
}
