import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { python, root } from '../../../scripts/setup.js';
import { scanOutputs } from '../../diagnosis/notebook.js';
import { tracebackOf } from '../../diagnosis/scan/outputScanner.js';
import type { Output } from '../../diagnosis/types.js';
import type { Snapshot } from '../../protocol/snapshot.js';
import type { Failure } from '../incident.js';
import type { Execution } from '../investigation.js';
import { Story } from './story.js';

interface Answer {
  count: number;
  outputs: Output[];
  error: string | null;
  snapshot: Snapshot | null;
}

/** What one cell did in a real kernel. `ran` ends with its own execution. */
export interface Ran extends Failure {
  ran: Execution[];
  printed: string;
  snapshot: Snapshot | null;
}

/** Runs cells in one kernel, beside `files`. A cell "agent:module.function" is a call to the agent. */
export function runInKernel(cells: string[], files: Record<string, string>): Map<string, Ran> {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'cells-'));
  try {
    Object.entries(files).forEach(([name, text]) => fs.writeFileSync(path.join(cwd, name), text));
    const printed = execFileSync(python, [path.join(root, 'tests/run_cells.py')], {
      ...{ cwd, input: JSON.stringify(cells), encoding: 'utf8', stdio: 'pipe' },
      ...{ maxBuffer: 2 ** 26, timeout: 240_000, env: { ...process.env, PYTHONPATH: root } }
    });
    return bySource(cells, JSON.parse(printed) as (Answer | null)[]);
  } finally {
    fs.rmSync(cwd, { recursive: true, force: true });
  }
}

function bySource(cells: string[], answers: (Answer | null)[]): Map<string, Ran> {
  const story = new Story();
  const all = new Map<string, Ran>();
  for (const [index, source] of cells.entries()) {
    if (answers[index]) {
      const { count, outputs, error, snapshot } = answers[index];
      const ran = story.run(source, { count, error }).state.history;
      all.set(source, {
        ...{ execution: ran.at(-1)!, ran, snapshot, found: scanOutputs(outputs, source) },
        traceback: outputs.map(tracebackOf).find(Boolean) ?? '',
        printed: outputs.map(({ text }) => (text as string | undefined) ?? '').join('')
      });
    }
  }
  return all;
}

/** The investigation once a cell's output has arrived, and perhaps the kernel's answer too. */
export function storyOf(cell: Ran, source: 'text' | 'kernel'): Story {
  const { ran, execution, snapshot } = cell;
  const story = new Story();
  ran.forEach(one =>
    story.send({ type: 'execution-changed', execution: { ...one, outcome: 'running' } })
  );
  story.send({ type: 'failure-seen', failure: cell });
  return source === 'kernel' && snapshot
    ? story.send({ type: 'snapshot-taken', executionId: execution.id, snapshot })
    : story;
}
