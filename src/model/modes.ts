import type { Armable, Variables } from '../protocol/environment.js';
import type { LaunchRequest, Tool } from '../protocol/routes.js';

/** One way to set a kernel up. An attempt combines several. */
export interface Mode {
  /** Stored with each attempt, so it must never change. */
  name: string;
  /** What the list of attempts calls it. The default is the names of its variables. */
  title?: string;
  /** Variables that stay until debug mode is turned off. A function gets the kernel's own. */
  env?: Variables | ((current: Record<string, string>) => Variables);
  /** Variables and server tools that last for one process. */
  once?: Variables;
  tools?: Tool[];
  /** The modules of the agent that it arms. */
  arms?: Armable | Armable[];
  /** It must see every value being made, so its replay never starts from kept variables. */
  fromStart?: boolean;
}

export function launchFor(
  modes: readonly Mode[],
  current: Record<string, string> = {}
): Required<LaunchRequest> {
  const merged = (all: (Variables | undefined)[]) => Object.assign({}, ...all) as Variables;
  return {
    env: merged(modes.map(({ env }) => (typeof env === 'function' ? env(current) : env))),
    once: merged(modes.map(({ once }) => once)),
    tools: modes.flatMap(({ tools = [] }) => tools)
  };
}

/** The browser can set `env` by itself, and a mode that arms the agent does without its `once`. */
export function needsServer({ once, tools, arms }: Mode): boolean {
  return Boolean(tools ?? (once && !arms));
}

export function needsNewProcess({ env, once, tools }: Mode): boolean {
  return Boolean(env ?? once ?? tools);
}
