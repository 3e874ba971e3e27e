import type { Kernel } from '@jupyterlab/services';
import { translatable } from '../diagnosis/phrase.js';
import type { AgentCall, AgentCalls } from '../protocol/agentCalls.js';
import type { CarryProgress } from '../protocol/carry.js';
import { SOURCES } from './agentSources.js';
import { whileConnected } from './connection.js';
import type { OnProgress } from './ports.js';
import { ConnectionLost, Problem, ProcessEnded } from './problems.js';

/** A request that waits behind a failing cell is aborted. The next one gets through. */
const TRIES = 3;
/** These cannot wait, because they must be ahead of the cells of Restart and Run All. */
const URGENT: AgentCall[] = ['environment.assign', 'guards.arm'];
const PROGRESS = 'cuda_triage_progress';

interface AgentReply {
  result?: unknown;
  error?: string;
  version?: string;
  /** The kernel holds another version than the one that the request named. */
  needsSources?: boolean;
}

/** The version of the agent that a process is known to hold. Without one, its source is sent. */
export interface Installed {
  version?: string;
  /** That version is only the `READER`. */
  partial?: boolean;
}

/** A restart waits for its reading, and a new process takes long to receive the whole agent. */
const READER = {
  environment: SOURCES.environment,
  hooks: SOURCES.hooks,
  in_force: SOURCES.in_force
};
const WHOLE = { sources: SOURCES };

type Agent = Installed & { sources?: Record<string, string> };

function agentFor(call: AgentCall, { version, partial }: Installed): Agent {
  if (call === 'environment.read') {
    return version ? { version, partial } : { sources: READER, partial: true };
  }
  return version && !partial ? { version } : WHOLE;
}

/** JSON in ASCII is also a Python string literal, so no text can become code. */
function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\uffff]/g,
    char => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`
  );
}

function expressionFor(call: object): string {
  const run = `__import__("builtins").exec(${asciiJson(SOURCES.entry)}, scope)`;
  return `(lambda scope: ${run} or scope["call"](${JSON.stringify(asciiJson(call))}))({})`;
}

function replyIn(value: unknown): AgentReply {
  const { data } = (value ?? {}) as {
    data?: { 'application/json'?: AgentReply; 'text/plain'?: string };
  };
  return (
    data?.['application/json'] ??
    (JSON.parse(data?.['text/plain'] ?? '{"error": "no answer"}') as AgentReply)
  );
}

/** Calls a function of the agent, leaving the user's namespace, history and count as they are. */
export async function callAgent<C extends AgentCall>(
  connection: Kernel.IKernelConnection,
  installed: Installed,
  call: C,
  args: AgentCalls[C]['args'],
  signal: AbortSignal,
  onProgress?: OnProgress,
  agent = agentFor(call, installed)
): Promise<AgentCalls[C]['result']> {
  const request = {
    ...{ code: '', silent: true, store_history: false, stop_on_error: false },
    user_expressions: { reply: expressionFor({ ...agent, call, arguments: args }) }
  };
  // The source is large. Escaping it and sending it would make one task too long for the page.
  if (agent === WHOLE && !URGENT.includes(call)) {
    await new Promise(resolve => setTimeout(resolve));
  }
  for (let left = TRIES; left > 0; left--) {
    signal.throwIfAborted();
    const future = connection.requestExecute(request);
    future.onIOPub = ({ header, content }) => {
      if ((header.msg_type as string) === PROGRESS && !signal.aborted) {
        onProgress?.(content as unknown as CarryProgress);
      }
    };
    const { content } = await whileConnected(connection, future.done).catch((error: unknown) => {
      // JupyterLab cancels every request when it restarts the kernel.
      throw error instanceof ConnectionLost ? error : new ProcessEnded();
    });
    if (content.status === 'ok') {
      const { result, error, version, needsSources } = replyIn(content.user_expressions.reply);
      Object.assign(installed, { version, partial: agent.partial });
      if (needsSources) {
        return callAgent(connection, installed, call, args, signal, onProgress, WHOLE);
      }
      if (error) {
        throw new Problem(error);
      }
      return result as AgentCalls[C]['result'];
    }
  }
  throw new Problem(translatable('The kernel did not run the request.'));
}
