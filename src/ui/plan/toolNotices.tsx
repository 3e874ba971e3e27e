import type { TranslationBundle } from '@jupyterlab/translation';
import React from 'react';
import { shell } from '../../diagnosis/rule.js';
import type { Tool } from '../../protocol/routes.js';
import { useTrans } from '../common/scope.js';
import { SnippetView } from '../common/snippet.js';

const NEED_THE_DEBUGGER: readonly Tool[] = ['sanitizer', 'core-dump'];

export function registryAdvice(trans: TranslationBundle): string {
  return trans.__(
    'On Windows and WSL this needs a value in the Windows registry, which an administrator can set: EnableInterface, a DWORD of 1, in %1.',
    String.raw`HKLM\SOFTWARE\NVIDIA Corporation\GPUDebugger`
  );
}

/** What the user should know before a replay with these tools. */
export function toolWarnings(
  tools: readonly Tool[],
  windows: boolean | undefined,
  keepsVariables: boolean,
  trans: TranslationBundle
): string[] {
  return [
    tools.includes('sanitizer') &&
      trans.__(
        'After the fault the kernel usually aborts, and JupyterLab says that it has died. That is this run’s normal ending, and the report is kept.'
      ),
    keepsVariables &&
      tools.some(tool => NEED_THE_DEBUGGER.includes(tool)) &&
      trans.__('If the kernel aborts, the kept variables are lost with it.'),
    windows && tools.some(tool => NEED_THE_DEBUGGER.includes(tool)) && registryAdvice(trans),
    tools.length > 0 &&
      trans.__(
        'For this one run, what subprocesses and C code print goes to the log, not to the cells.'
      )
  ].filter(warning => typeof warning === 'string');
}

export function MissingSanitizer(): React.JSX.Element {
  const trans = useTrans();
  return (
    <>
      <p className="jp-CudaTriage-notice">
        {trans.__(
          'compute-sanitizer can name the GPU kernel at fault, but the server did not find it. It comes with the CUDA Toolkit, or with:'
        )}
      </p>
      <SnippetView snippet={shell('conda install -c conda-forge cuda-sanitizer-api')} />
    </>
  );
}
