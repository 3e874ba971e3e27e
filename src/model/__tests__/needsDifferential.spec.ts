// Runs generated notebooks for real, and compares each short plan with the full one.
// NEEDS_SEEDS=1000-3000 tries other seeds.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import { expect, test } from 'vitest';
import { python, root } from '../../../scripts/setup.js';
import type { VariablesSurvey } from '../../protocol/carry.js';
import { rebuildNeeds } from '../needs/rebuildNeeds.js';
import { replayNeeds } from '../needs/replayNeeds.js';
import type { Needs } from '../needs/types.js';
import { statementsOf } from '../statements.js';
import { messyNotebook } from './needsNotebooks.js';

const [FIRST, END] = (process.env.NEEDS_SEEDS ?? '0-200').split('-').map(Number) as [
  number,
  number
];

interface FirstRun {
  errors: (string | null)[];
  before: VariablesSurvey;
  lost: string[];
  after: VariablesSurvey;
}
type Rebuilt = Pick<FirstRun, 'errors'> & {
  changed: string[];
  names: string[];
  asBefore: string[];
};
type Ask = <T>(...request: unknown[]) => Promise<T>;

async function withPython(use: (ask: Ask) => Promise<void>): Promise<void> {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'needs-'));
  const PYTHONPATH = [root, path.join(root, 'examples')].join(path.delimiter);
  const env = {
    ...process.env,
    PYTHONPATH,
    OMP_NUM_THREADS: '1',
    IPYTHONDIR: cwd,
    CUDA_TRIAGE_RECORDS: cwd
  };
  const script = path.join(root, 'tests/run_needs.py');
  const child = spawn(python, [script], { cwd, env, stdio: ['pipe', 'pipe', 'inherit'] });
  const ended = once(child, 'exit');
  const answers = readline.createInterface(child.stdout)[Symbol.asyncIterator]();
  try {
    await use(async (...request) => {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      return JSON.parse((await answers.next()).value);
    });
  } finally {
    child.stdin.end();
    await ended;
    fs.rmSync(cwd, { recursive: true, force: true });
  }
}

/** The failing cell, and the cells that last bound the lost names that those read. */
function naivePlan(sources: string[], failing: number, lost: string[]): Needs {
  const indices = new Set([failing]);
  for (const index of indices) {
    const reads = statementsOf(sources[index]!).flatMap(({ reads }) => reads);
    for (const name of reads.filter(each => lost.includes(each))) {
      const binds = (source: string) => statementsOf(source).some(s => s.binds.includes(name));
      indices.add(Math.max(0, sources.slice(0, index).findLastIndex(binds)));
    }
  }
  const cells = [...indices].sort((a, b) => a - b).map(index => ({ index, rebinds: [] }));
  return { cells, kept: [] };
}

test(
  'a short plan shows the failing cell the data of the full one, and a rebuild changes nothing that was kept',
  async () => {
    const faults: string[] = [];
    const counts = {
      shorter: 0,
      halved: 0,
      naiveWrong: 0,
      rebinds: 0,
      rebuilds: 0,
      compared: 0,
      cells: 0,
      full: 0
    };
    await withPython(async ask => {
      for (let seed = FIRST; seed < END; seed++) {
        const { sources, failing } = messyNotebook(seed);
        const { errors, before, lost, after } = await ask<FirstRun>('first_run', sources);
        const cells = sources.map((source, at) => ({
          source,
          finished: !errors[at],
          repeatable: true
        }));
        const stepsOf = (needs: Needs) =>
          needs.cells.map(({ index, part, rebinds }) => ({
            code: part?.code ?? sources[index],
            rebinds
          }));
        const fault = (what: string, needs: Needs) => {
          const listing = sources.map((source, at) => `# ${at} ${errors[at] ?? ''}\n${source}`);
          faults.push([`Seed ${seed}: ${what}`, JSON.stringify(needs), ...listing].join('\n'));
        };
        const seen = async (...request: unknown[]) => JSON.stringify(await ask(...request));

        const unsavable = before.variables
          .filter(({ savable }) => !savable)
          .map(({ name }) => name);
        expect(unsavable.sort(), `The forecast for seed ${seed}`).toEqual(lost.toSorted());
        const full = await seen('full_plan', sources.slice(0, failing + 1));
        const needs = replayNeeds(cells, failing, before);
        const short = await seen('replay', sources, stepsOf(needs));
        if (short !== full) {
          fault(`cell ${failing} saw ${short}, not ${full}`, needs);
        }
        const whole = needs.cells.filter(({ part }) => part?.kind !== 'set-up').length;
        counts.cells += whole;
        counts.full += failing + 1;
        // The first two cells only import and define.
        counts.shorter += Number(whole < failing - 1);
        counts.halved += Number(whole <= (failing + 1) / 2);
        counts.rebinds += Number(needs.cells.some(({ rebinds }) => rebinds.length));
        if (seed % 5 === 0) {
          const naive = await seen('replay', sources, stepsOf(naivePlan(sources, failing, lost)));
          counts.naiveWrong += 5 * Number(naive !== full);
        }

        // The second plan takes repeated cells, and those after the failure, for fixes.
        const withFixes = cells.map((cell, at) => ({
          ...cell,
          id: cell.source,
          era: Number(at > failing)
        }));
        const [asRun, fixed] = [cells, withFixes].map(each => rebuildNeeds(each, lost, after));
        const isSame = JSON.stringify(asRun) === JSON.stringify(fixed);
        for (const rebuild of isSame ? [asRun!] : [asRun!, fixed!]) {
          if (!rebuild.makes.length) {
            continue;
          }
          const made = await ask<Rebuilt>('rebuild', sources, stepsOf(rebuild));
          const missing = rebuild.makes.filter(name => !made.names.includes(name));
          // A cell that failed before may fail again, and then nothing after it can be relied on.
          const failsAgain = rebuild.cells.some(
            ({ index }, at) => made.errors[at] && errors[index]
          );
          if (
            made.changed.length ||
            (!failsAgain && (missing.length || made.errors.some(Boolean)))
          ) {
            fault(
              `the rebuild gave ${JSON.stringify({ ...made, names: undefined, asBefore: undefined, missing })}`,
              rebuild
            );
          }
          // With nothing trained, drawn or cut short, what is made again is what was lost.
          const onlyPrints = sources[failing]!.split('\n').length === 3;
          const isPlain =
            rebuild === asRun &&
            onlyPrints &&
            !/random|rand|rng|sample|opt\b/.test(sources.slice(2).join()) &&
            errors.every((error, at) => error === (at === failing ? 'RuntimeError' : null));
          const different = isPlain
            ? rebuild.makes.filter(name => !made.asBefore.includes(name))
            : [];
          if (different.length) {
            fault(`the rebuild made another ${different.join()}`, rebuild);
          }
          counts.compared += Number(isPlain);
          counts.rebuilds += Number(rebuild === asRun);
        }
      }
    });
    if (process.env.NEEDS_SEEDS) {
      process.stdout.write(
        `${faults.join('\n\n')}\n${JSON.stringify({ ...counts, faults: faults.length })}\n`
      );
    }
    expect(faults.map(fault => fault.split('\n', 1)[0])).toEqual([]);
    const total = END - FIRST;
    expect(counts.shorter / total).toBeGreaterThan(0.7);
    expect(counts.halved / total).toBeGreaterThan(0.4);
    expect(counts.naiveWrong / total).toBeGreaterThan(0.3);
    expect(counts.rebinds / total).toBeGreaterThan(0.2);
    expect(counts.rebuilds / total).toBeGreaterThan(0.2);
  },
  (END - FIRST) * 1000
);
