import { describe, expect, test } from 'vitest';
import type { VariableFacts } from '../../protocol/carry.js';
import { replayNeeds } from '../needs/replayNeeds.js';
import { IMPORTS, inShort, LOOP, MODEL, pastCells, surveyOf } from './needsCells.js';

const LOST = 'model opt trainer loss g x';

/** Cell 0 has the imports. The failing cell is the one with `# fails`, or else the last. */
function needsOf(cells: string[], lost = LOST, special?: Record<string, Partial<VariableFacts>>) {
  const sources = [IMPORTS, ...cells];
  const marked = sources.findIndex(source => source.includes('# fails'));
  const past = pastCells(sources);
  const failing = marked < 0 ? cells.length : marked;
  past[failing]!.finished = false;
  return replayNeeds(past, failing, surveyOf(sources, lost, special));
}
const plan = (...given: Parameters<typeof needsOf>) => inShort(needsOf(...given));

const SLOW = `df = pd.read_csv("a.csv")
X = np.load("x.npy")
tok = AutoTokenizer.from_pretrained("t")
ds = helpers.load().map(lambda b: tok(b["text"]))
rows = [[n] for n in ds]
loader = DataLoader(ds)`;

describe('the slow cell', () => {
  test.each([
    LOOP,
    'DataLoader(ds, shuffle=True)',
    'len(df)\ndf.head()\ndf.describe()\nprint(df, X.shape)\ndisplay(ds)',
    'tok(rows)\ntok.decode(X[0])',
    'def label(b):\n    b["labels"] = b["ids"]\n    return b\nds.map(label)',
    'trainer = Trainer(model, train_dataset=ds, processing_class=tok)\ntrainer.train()',
    'trainer = Trainer(model, train_dataset=ds)\ntrainer.args.lr = 1\ntrainer.model.half()\ntrainer.add_callback(print)',
    'g = X[3].to("cuda")\ng /= 255',
    'for batch in loader:\n    batch["ids"] = batch.pop("tokens")',
    'model.train()\nmodel.eval()\nmodel(X)',
    'plt.hist(df.a)\nfig, ax = plt.subplots()\nax.fill_between(X, X)',
    'other = df.copy()\nother["a"] = 1\nother.dropna(inplace=True)',
    'other = df[df.a > 0]\nother["a"] = 1',
    'other = list(rows)\nother.append(1)\nrandom.shuffle(other)',
    'def clean(a):\n    a = a / 255\n    a[0] = 0\n    return a\nclean(X)',
    'scaler = helpers.Scaler()\nscaler.fit(X)',
    'count = X.shape[0]\ncount += 1',
    'torch.save(ds, "ds.pt")\ndf.to_csv("b.csv")',
    'class Run:\n    def __init__(self, data):\n        self.data, self.losses = data, []\n    def go(self):\n        self.losses.append(len(self.data))\nRun(ds).go()'
  ])('does not run again for %j', code => {
    const cells = needsOf([SLOW, MODEL, `${code}\nmodel(X, df, ds, rows, tok)`]).cells;
    expect(cells.map(({ index }) => index)).toEqual([2, 3]);
  });

  test.each([
    'X = X / 255',
    'X /= 255',
    'X[0] = 1',
    'del rows[0]',
    'df.drop(columns="a", inplace=True)',
    'df.loc[0, "a"] = 1',
    'rows.append(1)',
    'last = rows.pop()',
    'other = X\nother += 1',
    'row = rows[0]\nrow.append(1)',
    'for row in list(rows):\n    row.clear()',
    'torch.from_numpy(X).view(-1).mul_(2)',
    'np.add(X, 1, out=X)',
    'np.random.shuffle(X)',
    'count = tok.add_tokens(["a"])',
    'ds.set_format("torch")',
    'helpers.normalise(X)',
    'loader.dataset.transform = None',
    'def scale(a):\n    a *= 2\nscale(X)',
    'def reset():\n    global X\n    X = X + 1\nreset()',
    'class Holder:\n    def __init__(self, items):\n        self.items = items\n    def add(self):\n        self.items.append(1)\nHolder(rows).add()',
    'X ?= 1'
  ])('runs again for %j', code => expect(plan([SLOW, code])).toBe('1 2'));
});

test.each<[string, string[], string]>([
  ['a change before the failure is kept', ['a = load()', 'a.append(1)', 'print(a)'], '3'],
  [
    'a change after it is not',
    ['a = load()', 'a.sort()', 'print(a) # fails', 'a.append(1)'],
    '1 2 3'
  ],
  [
    'a holder sees a later change',
    ['a = load()', 'b = [a]', 'print(b) # fails', 'a.clear()'],
    '1 2<a> 3'
  ],
  [
    'a function reads where it is called',
    ['def f(): return g', 'g = load()', 'g = load()', 'f()'],
    '3 4'
  ],
  [
    'a dataset reads globals as it is used',
    [
      'class D(Dataset):\n    def __getitem__(self, i): return g[i]\nloader = DataLoader(D())',
      'g = load()',
      'next(iter(loader))'
    ],
    '2 3'
  ],
  [
    'an overwritten name gets its value back',
    ['df = load()\ng = df.cuda()', 'df = slow()', 'print(g, df)'],
    '1<df> 3'
  ],
  [
    'only once its older value has been read',
    ['df = load()', 'g = df.cuda()', 'df = slow()', 'print(g, df)'],
    '1 2<df> 4'
  ],
  [
    'so does a value that a later cell changed',
    ['df = load()\ng = make()', 'df.sort()', 'print(g, df)'],
    '1<df> 3'
  ],
  [
    'a loop variable drags nothing in',
    ['for i in range(3): slow()', 'for i in range(2): pass\nprint(i)'],
    '2'
  ],
  [
    'an older constant comes alone',
    ['n = 1\ndf = slow()', 'g = make(n)', 'n = 2', 'print(g, n)'],
    '1:set-up 2<n> 4'
  ],
  ['an import may be repeated', ['g = np.ones(1)', 'import numpy as np', 'print(g)'], '1 3'],
  ['a trained model is trained again', [SLOW, MODEL, LOOP, 'print(df)', 'model(X)'], '2 3 5'],
  ['but not one that was replaced', [SLOW, MODEL, LOOP, MODEL, LOOP], '4 5'],
  [
    'a switch of mode comes alone',
    [SLOW, MODEL, 'model.eval()\nout = model(X)', 'model(X)'],
    '2 3:set-up 4'
  ],
  ['using an iterator changes it', ['it = iter(load())', 'next(it)', 'next(it)'], '1 2 3'],
  [
    'a cell that failed may not have bound its name',
    ['g = load()', 'g = other() # failed', 'print(g)'],
    '1 2 3'
  ],
  [
    'nor gone past a name that came later',
    ['a = load()', 'a += 1\nlater()\na += 2 # failed', 'def later(): pass', 'a += 3'],
    '1 2:start 4'
  ],
  ['a cell that must not run is left out', ['g = load()', 'g.add_(1) # once', 'print(g)'], '1 3'],
  ['what such a cell made is kept', ['a = load() # once', 'print(a)'], '2'],
  ['an empty cell is still the last', ['a = load()', ''], '2'],
  [
    'a script may bind a lost name',
    ['a = load()', '%run make.py', 'b = load()', 'print(g)'],
    '0 1 2<b> 4'
  ],
  ['but not once it is bound again', ['%run make.py', 'g = torch.ones(1)', 'print(g)'], '2 3'],
  ['`exec` may change anything', ['a = load()', 'print(a) # fails', 'exec(code)'], '1 2'],
  ['`globals()` may read anything', ['a = load()', 'b = load()', 'globals()[name]'], '0 1 2 3'],
  [
    'a star import may bind a lost name',
    ['from m import *\na = load()', 'print(g, a)'],
    '1:set-up<a> 2'
  ]
])('%s', (_, cells, expected) => expect(plan(cells)).toBe(expected));

test('the survey shows sharing and state that the text does not', () => {
  const cells = ['a = load()', 'b = helpers.window(a)', 'b[0] = 1'];
  expect(plan(cells)).toBe('2 3');
  expect(plan(cells, '', { a: { holds: ['b'] }, b: { holds: ['a'] } })).toBe('1 2 3');
  expect(plan(['s = load()', 'take(s)[0]'], '', { s: { kind: 'stateful' } })).toBe('1 2');
  expect(plan(['a = load()', 'print(a)'], '', { a: { savable: false } })).toBe('1 2');
});

test('the kept variables that the plan reads are named', () => {
  expect(needsOf([SLOW, MODEL, `print(len(df))\n${LOOP}`]).kept).toEqual(['df', 'loader']);
});

test.each([
  'helpers.install()',
  'torch.set_default_dtype(torch.float64)',
  'torch.backends.cudnn.benchmark = True',
  'helpers.forward = lambda self, x: x',
  '%load_ext autoreload',
  '%cd data',
  '@helpers.register("a")\ndef made(): pass',
  'os.chdir(os.path.join(root, "a"))',
  'os.environ["A"] = "1"',
  'run = wandb.init(project="p")',
  'seed_everything(1)',
  'if not torch.cuda.is_available():\n    print(helpers.describe())\n    helpers.install()',
  'if torch.cuda.is_available():\n    torch.cuda.manual_seed_all(0)\n    print(torch.cuda.get_device_name())\nelse:\n    pass'
])('%j is set-up, and runs at its own line', code => {
  const seeds = 'def seed_everything(n):\n    random.seed(n)\n    torch.manual_seed(n)';
  const { cells } = needsOf([seeds, `%%time\ndf = slow()\n${code}\ndf.head()`, 'print(df)']);
  expect(cells.map(({ part }) => part)).toEqual([
    { kind: 'set-up', code: `#\n\n${code}` },
    undefined
  ]);
});

test.each<[string, string[], string]>([
  [
    'set-up reads like any code',
    ['g = make()', 'df = slow()\ntorch.set_default_device(g)', 'df'],
    '1 2:set-up 3'
  ],
  [
    'a function that also works is none',
    ['def go():\n    torch.manual_seed(0)\n    slow()', 'go()', '1'],
    '3'
  ],
  ['nor is a call about a variable', ['a = load()\nhelpers.init_rows(a)', 'print(a)'], '2'],
  ['a change of folder always runs', ['for d in slow():\n    os.chdir(d)\n    slow()', '1'], '1 2'],
  ['set-up after the failure does not', ['1 # fails', 'helpers.install()'], '1'],
  [
    'a seeded draw needs those before it',
    ['np.random.seed(0)', 'a = np.random.rand(1)', 'b = torch.randn(1)', 'np.random.rand(1)'],
    '1 2 4'
  ],
  [
    'back to the last seed',
    ['random.seed(0)', 'a = random.random()', 'random.seed(1)', 'random.random()'],
    '1 3 4'
  ],
  ['an unseeded one needs none', ['a = np.random.rand(1)', 'np.random.rand(1)'], '2'],
  [
    'a new draw is not mixed with the old',
    ['p = torch.randperm(9)\ng = p.cuda()', 'b = slow(p)', 'print(g, b)'],
    '1 2 3'
  ],
  [
    'a draw that nothing needs is put back',
    ['p = torch.randperm(9)\ng = make()', 'b = slow(p)', 'print(g, b, p)'],
    '1<p> 3'
  ]
])('%s', (_, cells, expected) => expect(plan(cells)).toBe(expected));

test('a part is a valid cell, wherever its statements were', () => {
  const codeOf = (cell: string) => needsOf([cell, '1']).cells[0]!.part!.code;
  expect(codeOf('random.seed(1); a = slow(); np.random.seed(1)')).toBe(
    'random.seed(1); np.random.seed(1)'
  );
  expect(codeOf('  a = slow()\r\n  if 1:\r\n    random.seed(1)')).toBe(
    '#\nif 1:\n  random.seed(1)'
  );
});

test.each([
  `a = ${'('.repeat(5000)}1${')'.repeat(5000)}`,
  `a = b${'.c()'.repeat(3000)}`,
  `if a: pass\n${'elif a: pass\n'.repeat(4000)}`,
  `${Array.from({ length: 900 }, (_, n) => `def f${n}(): return f${n + 1}(), f${n + 1}()`).join('\n')}\nf0()`,
  'def f(): f()\nclass A(A): pass\nf(); A().b()',
  'else:\n  @\nfor in:\nlambda: (yield)\n[x for]\nf(**)\nreturn\nsuper().a()'
])('odd code %# gives a plan', code => expect(plan([code, 'print(a, g)'])).toMatch(/2$/));
