import path from 'node:path';
import { root } from '../../scripts/setup.js';
import {
  ASSERTION,
  BAD_ROW,
  gpuOf,
  outOfMemory,
  RAISE_ASSERT,
  sanitizerReport,
  UNMOVED_TENSOR,
  waitsFor,
  whenBlocking
} from './cells.js';
import { expect } from './fixtures.js';
import { RESTART, type Lab } from './lab.js';
import { buildLibrary } from './native.js';
import type { ServerOptions } from './server.js';

type At = (state: string, ...texts: (string | RegExp)[]) => Promise<void>;

const [RELEASE, SEARCH] = ['release', 'search'];
const FILLS_THE_GPU = `${gpuOf(24)}\nbatch = on_gpu(1024, 256)\ndef step(x, y):\n    ${outOfMemory({ live: 14, cached: 3, others: 5 })}\nstep(on_gpu(0, 3), torch.ones(2))`;
// A stand-in for what the sanitizer and a core dump would leave.
const LEAVES_TRACES = whenBlocking(`os.system("cat sanitizer.txt; touch $CUDA_COREDUMP_FILE")`);
const ASSERTS = [
  whenBlocking(waitsFor(RELEASE)),
  'if False: model.push_to_hub("me/model")\nCUDA_LAUNCH_BLOCKING = 1',
  `${LEAVES_TRACES}\nopen("notes.txt", "w").close()\nprint(${JSON.stringify(ASSERTION)})\n${RAISE_ASSERT}`
];

/** A server with stand-ins for the sanitizer and for NVML, which lists one process. */
export function tourServer({ server }: Lab): ServerOptions {
  const libraries = path.join(server.folder, 'tour');
  buildLibrary('nvml.c', libraries, 'libnvidia-ml.so.1');
  const processes = server.write('tour/processes', `${process.pid} ${5 * 2 ** 30}`);
  return {
    args: [`--CudaTriage.sanitizer=${path.join(root, 'tests/stand_in_launcher.py')}`],
    env: { LD_LIBRARY_PATH: libraries, STAND_IN_NVML: processes, STAND_IN_NVML_FAULT: 'two-cards' }
  };
}

async function tools(lab: Lab, at: At): Promise<void> {
  await lab.run(0);
  await lab.expectBlocking('off');
  await at('memory', 'Tensors at the failure', /Who holds it.*batch/);
  await lab.button('Free memory').click();
  await lab.expectText('back to the GPU');
  await lab.button('GPU memory and processes').click();
  await at('gpus', 'Restart on GPU 1', /Who holds it.*batch/);
  await lab.command('cuda-triage:check-setup');
  await at('setup', 'Versions, variables and libraries');
  await lab.command('cuda-triage:restart-with-variables');
  await lab.panel.getByLabel('Add a variable').selectOption('NCCL_DEBUG');
  await lab.button('Add').click();
  await at('variables', 'Unset');
  await lab.command('cuda-triage:diagnose-text');
  await lab.panel.getByRole('textbox').fill('RuntimeError: No CUDA GPUs are available');
  await at('text', 'What to check');
}

async function replays(lab: Lab, at: At): Promise<void> {
  const plan = async (name: string) => {
    await lab.panel.getByText('Other ways to look').click();
    await lab.button(name).click();
    await lab.planEverything();
  };
  lab.server.write('contents/sanitizer.txt', sanitizerReport(17));
  await lab.closeNotebook();
  await lab.openAnother(lab.write(ASSERTS));
  await lab.run(0, 1, 2, 2);
  await at('incident', 'CUDA is unusable', 'This had no effect', 'Later errors');
  await plan('Replay with a core dump');
  await at('plan', 'Choose Run or Skip');
  // A change of theme hides the panel for a moment, and that opens the plan afresh.
  await lab.planEverything();
  await lab.panel.getByRole('radio', { name: 'Skip' }).check();
  await lab.button('Restart and replay').click();
  await expect(lab.cell(0).locator('.jp-OutputArea')).toContainText('waiting');
  await at('progress', 'Replaying step 1');
  lab.server.write(`contents/${RELEASE}`, '');
  await lab.expectText('What was tried (1)');
  await plan('Replay under compute-sanitizer');
  await lab.panel.getByRole('radio', { name: 'Skip' }).check();
  await lab.button('Restart and replay').click();
  await at('verdict', 'What was tried (2)', 'scale.cu:12', 'target cudacore', 'put back');
  await lab.command('cuda-triage:report');
  await at('report', 'Read it first');
  await lab.button('Back').click();
  await lab.button('Dismiss').click();
  await at('ended', 'was dismissed');
}

async function causes(lab: Lab, at: At): Promise<void> {
  const search = () => lab.button('Find the cause').click();
  await lab.closeNotebook();
  await lab.openAnother(lab.write([...BAD_ROW, ...UNMOVED_TENSOR.slice(1), waitsFor(SEARCH)]));
  await lab.run(0, 3, 4);
  await at('explanation', 'is on the CPU', 'It comes from');
  await lab.button('Dismiss').click();
  await search();
  await at('check', 'Before a long run', 'Nothing could be checked');
  await lab.run(1, 2);
  await lab.select(5);
  await lab.startCommand('notebook:run-cell');
  await lab.button('Turn on guards').click();
  await search();
  await at('searching', 'The kernel is busy', 'They have been asked for');
  lab.server.write(`contents/${SEARCH}`, '');
  await at('cause', 'row 1,234', 'Out of range', 'They stay on across restarts');
}

async function keeping(lab: Lab, at: At): Promise<void> {
  const hangs = `class Slow:\n    def __reduce__(self):\n${waitsFor('never').replace(/^/gm, '        ')}`;
  await lab.closeNotebook();
  await lab.openAnother(
    lab.write([
      `import warnings\nwarnings.filterwarnings('ignore')\n${hangs}\nslow, rows = Slow(), [1]`,
      'numbers = (row for row in rows)',
      RAISE_ASSERT
    ])
  );
  await lab.runAll();
  await lab.button(RESTART).click();
  await at('saving', 'Skip slow');
  await lab.button('Skip slow').click();
  await at('kept', 'Rebuild what was lost', 'Set-up calls were not repeated');
  await lab.button('Find the real line').click();
  await at('short plan', 'It starts from your variables');
}

async function mishaps(lab: Lab, at: At): Promise<void> {
  await lab.closeNotebook();
  await lab.openAnother(lab.write(['import os; device = "cuda"', 'os.abort()']));
  await lab.run(0, 1);
  await lab.dialog.getByRole('button').last().click();
  await at('death', 'signal SIGABRT');
  await lab.page.route(/cuda-triage\/kernels\/.*\/mode/, route => route.abort());
  await lab.button(RESTART).click();
  await lab.answer('Restart');
  await at('problem', 'The Jupyter server could not be reached.');
  await lab.closeNotebook();
  await at('no notebook', 'Open a notebook');
}

/** Brings the panel into each of its states, and calls `visit` there. It needs `tourServer`. */
export async function tour(lab: Lab, visit: (state: string) => Promise<void>): Promise<void> {
  const at: At = async (state, ...texts) => {
    await lab.expectText(...texts);
    await visit(state);
  };
  await lab.open([FILLS_THE_GPU]);
  await lab.openPanel();
  await at('empty', 'Blocking mode: off');
  for (const part of [tools, replays, causes, keeping, mishaps]) {
    await part(lab, at);
  }
}
