export const Command = {
  open: 'cuda-triage:open',
  restartBlocking: 'cuda-triage:restart-blocking',
  findLine: 'cuda-triage:find-line',
  replayOnCpu: 'cuda-triage:replay-on-cpu',
  turnOff: 'cuda-triage:turn-off',
  checkSetup: 'cuda-triage:check-setup',
  showGpus: 'cuda-triage:show-gpus',
  restartWithVariables: 'cuda-triage:restart-with-variables',
  report: 'cuda-triage:report',
  diagnoseText: 'cuda-triage:diagnose-text',
  findCause: 'cuda-triage:find-cause',
  turnOnGuards: 'cuda-triage:turn-on-guards',
  turnOffGuards: 'cuda-triage:turn-off-guards'
} as const;
