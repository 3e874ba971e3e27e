// The bundler lists the folder, so that no new module can be left out.
const files = import.meta.webpackContext('../../jupyterlab_cuda_triage/agent', {
  recursive: false,
  regExp: /^\.\/[a-z]\w*\.py$/
});

/** The agent's modules by name. */
export const SOURCES = Object.fromEntries(
  files.keys().map(file => [file.slice('./'.length, -'.py'.length), files(file)])
) as Record<string, string> & Record<'entry' | 'device_probe', string>;
