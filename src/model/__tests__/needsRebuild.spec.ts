import { expect, test } from 'vitest';
import { rebuildNeeds } from '../needs/rebuildNeeds.js';
import { setUpCalls } from '../needs/setUpCalls.js';
import { IMPORTS, inShort, LOOP, MODEL, pastCells, surveyOf } from './needsCells.js';

const SLOW = 'ds = helpers.load()\nloader = DataLoader(ds)';
const NET = 'class Net(nn.Module):\n    pass';
const TRAIN = `def train(model):\n${LOOP.replace(/^/gm, '    ')}\n    return model`;

/** Cell 0 has the imports. */
function needsOf(cells: string[], lost: string, special?: Parameters<typeof surveyOf>[2]) {
  const sources = [IMPORTS, ...cells];
  return rebuildNeeds(pastCells(sources), lost.split(' '), surveyOf(sources, lost, special));
}

test.each<[string, string[], string, string, string]>([
  ['training is left out', [SLOW, MODEL, LOOP], 'model opt loss x', '2', 'model opt'],
  [
    'even in the same cell',
    [SLOW, `${MODEL}\n${LOOP}\nbest = model`],
    'model opt best',
    '2:start',
    'model opt'
  ],
  ['or in a function', [SLOW, TRAIN, MODEL, 'model = train(model)'], 'model opt', '3', 'model opt'],
  [
    'or in a trainer',
    [
      SLOW,
      'model = AutoModel.from_pretrained("m")',
      'trainer = Trainer(model, train_dataset=ds)\ntrainer.train()'
    ],
    'model trainer',
    '2 3:start',
    'model trainer'
  ],
  [
    'later set-up is not',
    [
      'model = AutoModel.from_pretrained("m")',
      'model.resize_token_embeddings(9)',
      'for p in model.parameters():\n    p.requires_grad = False',
      'model = model.to("cuda")',
      'print(model)'
    ],
    'model',
    '1 2 3<p> 4',
    'model'
  ],
  [
    'nor is a second optimiser',
    [SLOW, MODEL, LOOP, 'opt = torch.optim.Adam(model.parameters())'],
    'model opt',
    '2 4',
    'model opt'
  ],
  [
    'results are not made',
    [
      SLOW,
      MODEL,
      `losses = []\n${LOOP}\n    losses.append(loss)`,
      'out = model(ds)',
      'best = model.state_dict()'
    ],
    'losses out best',
    '',
    ''
  ],
  ['nor is scratch', ['with open("a") as f:\n    ds = helpers.load(f)'], 'f', '', ''],
  ['nor what was deleted', [MODEL, 'del model'], 'model', '', ''],
  [
    'slow lines beside a model are spared',
    [`${SLOW}\n${MODEL}`],
    'model opt',
    '1:start',
    'model opt'
  ],
  [
    'so is a value that would change twice',
    [SLOW, `ds.append(1)\n${MODEL}`],
    'model opt',
    '2:start',
    'model opt'
  ],
  [
    'kept names get their values back',
    [`n = 4\n${MODEL}`, 'n = 5'],
    'model opt',
    '1<n>',
    'model opt'
  ],
  [
    'an older value is made where it is read',
    ['a = helpers.make()', 'g = a.cuda()', 'a += 1'],
    'g',
    '1 2<a>',
    'g'
  ],
  ['unless it was drawn at random', ['a = torch.randn(3)', 'g = a.cuda()', 'a += 1'], 'g', '', ''],
  [
    'a cell that failed gives its start',
    [SLOW, `${MODEL}\nfor x in loader: go(x) # failed once`],
    'model opt',
    '2:start',
    'model opt'
  ],
  ['up to the last name wanted', [`${MODEL}\ngo() # failed`], 'model opt', '1:start', 'model opt'],
  [
    'only its last try counts',
    [`${MODEL} # failed`, `${MODEL} # failed`],
    'model opt',
    '2',
    'model opt'
  ],
  [
    'and not the line that failed',
    [MODEL, 'model.load_state_dict(ds) # failed'],
    'model opt',
    '1',
    'model opt'
  ],
  [
    'nor a cell with a typing error',
    [MODEL, 'model = nn.Linear(2, 2)\nif if # failed'],
    'model opt',
    '1',
    'model opt'
  ],
  ['a finished cell may be barred', [`${MODEL} # once`], 'model opt', '', ''],
  [
    'set-up comes too',
    ['helpers.install()\nds = slow()', MODEL],
    'model opt',
    '1:set-up 2',
    'model opt'
  ],
  [
    'but not all of it',
    [
      '%cd a\nos.environ["A"] = "1"\ntorch.manual_seed(0)\nwandb.login()\nrun = wandb.init()',
      MODEL
    ],
    'model opt run',
    '2',
    'model opt'
  ],
  ['not even beside the model', [`%cd a\n${MODEL}`], 'model opt', '1:start', 'model opt'],
  ['a model keeps the class of its name', [`${NET}\nmodel = Net()`], 'model', '1', 'model'],
  [
    'and so do kept objects',
    [`${NET}\nmodel = Net()`, 'other = Net()'],
    'model',
    '1:start',
    'model'
  ]
])('%s', (_, cells, lost, plan, makes) => {
  const needs = needsOf(cells, lost);
  expect([inShort(needs), needs.makes.join(' ')]).toEqual([plan, makes]);
});

test('a start has the lines before the training, at their own numbers', () => {
  const { cells } = needsOf([SLOW, `# The model\n${MODEL}\n\nepochs = 3\n${LOOP}`], 'model opt');
  const part = { kind: 'start', code: `#\n${MODEL}\n\nepochs = 3` };
  expect(cells).toEqual([{ index: 2, part, rebinds: ['epochs'] }]);
});

test('a new trainer holds the trained model that was kept', () => {
  const cells = [
    SLOW,
    MODEL,
    'trainer = Trainer(model, train_dataset=ds)',
    'trainer.train()',
    'model.half()'
  ];
  const needs = needsOf(cells, 'trainer', { model: { hasWeights: true } });
  expect([inShort(needs), needs.kept]).toEqual(['3', ['model', 'ds']]);
});

test('the set-up that a restore does not repeat is named once, tracked runs first', () => {
  const cells = [
    IMPORTS,
    '%load_ext autoreload\n%cd a\nos.environ["A"] = "1"\nimport sys\nsys.path.append("b")',
    'def prepare():\n    torch.manual_seed(0)\n    torch.backends.cudnn.benchmark = True',
    'def unused():\n    torch.set_num_threads(1)',
    'prepare()\nprepare()\nrun = wandb.init()\nplt.plot([1])\nrows = []\nrows.append(1)'
  ];
  expect(setUpCalls(cells)).toEqual(['wandb.init', '%load_ext', 'torch.backends.cudnn.benchmark']);
});
