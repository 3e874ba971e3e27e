// The bundler lists the folder, so that no new module can be left out.
const files = import.meta.webpackContext('../../jupyterlab_cuda_triage/agent', {
  recursive: false,
  regExp: /^\.\/[a-z]\w*\.py$/
});

type UsedByName = 'entry' | 'device_probe' | 'environment' | 'hooks' | 'in_force';

/** The agent's modules by name. */
export const SOURCES = Object.fromEntries(
  files.keys().map(file => [file.slice('./'.length, -'.py'.length), files(file)])
) as Record<string, string> & Record<UsedByName, string>;
