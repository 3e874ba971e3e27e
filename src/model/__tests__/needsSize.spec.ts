import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../../scripts/setup.js';
import { rebuildNeeds } from '../needs/rebuildNeeds.js';
import { replayNeeds } from '../needs/replayNeeds.js';
import { IMPORTS, inShort, LOOP, MODEL, pastCells, surveyOf } from './needsCells.js';

const FOLDER = path.join(root, 'tests/cause_notebooks');

/** Up to the cell that fails. */
function cellsOf(name: string): string[] {
  const [, ...cells] = fs.readFileSync(path.join(FOLDER, name), 'utf8').split(/^# %%(?= |$)/m);
  const end = cells.findIndex(cell => cell.startsWith(' fails')) + 1 || cells.length;
  return cells.slice(0, end).map(cell => cell.replace(/^.*\n/, '').replace(/^# (?=%)/gm, ''));
}

// The lost names are those that a real kernel reports after the failure.
test.each([
  ['trainer_star_ratings', 'model trainer', '0:set-up 3 4', '3<config,args>'],
  ['recommender_with_random_split', 'mf optim', '0:set-up 3 4', '0:set-up 3<mse>'],
  ['train_and_val_phases', 'model_ft optimizer_ft exp_lr_scheduler', '3 4', '3<criterion>'],
  ['lightning_data_module_months', 'dm forecaster trainer', '0:set-up 3 4', '3'],
  ['evaluation_fails_after_training', 'net optimizer', '0:set-up 1 2 3', '1<criterion>'],
  ['bert_third_speaker', 'model optimizer scheduler', '0:set-up 2 3', '2'],
  ['fastai_learner_over_plain_lists', 'model learn', '0:set-up 1:set-up 3', '0:set-up 3:start']
])(
  '%s is replayed and rebuilt without the cells that make its data',
  (name, lost, replay, rebuild) => {
    const sources = cellsOf(`${name}.py`);
    const cells = pastCells(sources);
    cells.at(-1)!.finished = false;
    const fromStar = 'Module Embedding Learner MSELossFlat DataLoader DataLoaders sigmoid_range';
    const imports = fromStar.split(' ').map(each => [each, { kind: 'imported' }] as const);
    const survey = surveyOf(sources, lost, Object.fromEntries(imports));
    const rebuilt = rebuildNeeds(cells, lost.split(' '), survey);
    expect([inShort(replayNeeds(cells, cells.length - 1, survey)), inShort(rebuilt)]).toEqual([
      replay,
      rebuild
    ]);
    expect(rebuilt.makes.join(' ')).toBe(lost);
  }
);

const thousand = (cell: (n: number) => string) => Array.from({ length: 1000 }, (_, n) => cell(n));
const realistic = fs
  .readdirSync(FOLDER)
  .filter(name => name.endsWith('.py'))
  .flatMap(cellsOf);

test.each([
  ['realistic', thousand(n => realistic[n % realistic.length]!)],
  [
    'each training the same model',
    [IMPORTS, 'loader = load()\nlog = []', MODEL, ...thousand(n => `${LOOP}\n    log.append(${n})`)]
  ],
  [
    'each adding to one list',
    [
      'rows = []',
      ...thousand(n => `a${n} = [load()]\nrows.append(a${n})`),
      'model = make(rows)\nrows.clear()'
    ]
  ],
  [
    'each drawing from the last',
    [IMPORTS, 'a = 1', ...thousand(n => `a = np.random.rand(${n}) + a`), 'model = make(a)\na += 1']
  ]
])(
  'a thousand cells, %s, can be planned',
  (_, sources) => {
    const [cells, survey] = [pastCells(sources), surveyOf(sources, 'model opt')];
    const withFixes = cells.map((cell, at) => ({
      ...cell,
      id: cell.source,
      era: Number(at > 900)
    }));
    const last = cells.length - 1;
    expect(replayNeeds(cells, last, survey).cells.at(-1)!.index).toBe(last);
    for (const history of [cells, withFixes]) {
      const { cells: rebuilt, makes } = rebuildNeeds(history, ['model', 'opt'], survey);
      expect(rebuilt.length > 0).toBe(makes.length > 0);
    }
  },
  60_000
);
