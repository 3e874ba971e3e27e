// What a view asks when it opens. These change no state, and reject with an error to show.
import { translatable } from '../diagnosis/phrase.js';
import { Problem } from '../kernel/problems.js';
import type { AgentCall, AgentCalls } from '../protocol/agentCalls.js';
import type { VariablesSurvey } from '../protocol/carry.js';
import type { Holders } from '../protocol/gpuMemory.js';
import type { GpuSurvey } from '../protocol/gpuSurvey.js';
import type { SetupFacts } from '../protocol/setupFacts.js';
import type { KernelService } from './kernelService.js';

const NO_SURVEY: GpuSurvey = { driver: null, gpus: [], unknown: 'no-extension', detail: null };

export async function ask<C extends AgentCall>(
  kernel: KernelService,
  call: C,
  args: AgentCalls[C]['args']
): Promise<AgentCalls[C]['result']> {
  if (!(await kernel.link.isPython())) {
    throw new Problem(translatable('Only a Python kernel can be asked.'));
  }
  return kernel.callAgent(call, args);
}

export async function askSetup(kernel: KernelService): Promise<SetupFacts> {
  const { SOURCES } = await import('../kernel/agentSources.js');
  return ask(kernel, 'setup_facts.read', { probe: SOURCES.device_probe });
}

export function askSurvey(kernel: KernelService, gpu: boolean): Promise<VariablesSurvey> {
  return ask(kernel, 'carry_survey.read', { gpu });
}

export async function askGpus(kernel: KernelService): Promise<GpuSurvey> {
  return (await kernel.callServer('GET gpus', null)) ?? NO_SURVEY;
}

const holderSearches = new WeakMap<KernelService, { freed: unknown; answer: Promise<Holders> }>();

/** Several views ask at once after memory is freed, and one search of the kernel serves them all. */
export function askHolders(kernel: KernelService): Promise<Holders> {
  const { freed } = kernel.status;
  const running = holderSearches.get(kernel);
  if (running?.freed === freed) {
    return running.answer;
  }
  const answer: Promise<Holders> = ask(kernel, 'holders.largest', {}).finally(() => {
    if (holderSearches.get(kernel)?.answer === answer) {
      holderSearches.delete(kernel);
    }
  });
  holderSearches.set(kernel, { freed, answer });
  return answer;
}
