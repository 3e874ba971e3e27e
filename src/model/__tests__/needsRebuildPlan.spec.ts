import { expect, test } from 'vitest';
import { NOTHING_YET, type Execution, type Investigation } from '../investigation.js';
import { rebuildPlan } from '../plan/rebuildPlan.js';
import { IMPORTS, LOOP, surveyOf } from './needsCells.js';

const FAILS = 'helpers.fail() # failed';
const RESTART = 'restart';
const LINEAR = 'model = nn.Linear(4, N).cuda()';
const OPT = 'opt = torch.optim.SGD(model.parameters(), 0.1)';
const FREEZE = 'for p in model.parameters():\n    p.requires_grad = False';
const HEAD = 'model.fc = nn.Linear(4, 3)';
const net = (outputs: number) => `class Net(nn.Module):
    def __init__(s):
        super().__init__(); s.b = nn.Linear(4, 4); s.fc = nn.Linear(4, ${outputs}); s.shift = torch.ones(4)
    def forward(s, x, shift=False):
        if shift:
            x = x + s.shift
        return s.fc(s.b(x))`;

/** Runs that start with the same `a: ` are of one cell. A run that ends in `# failed` broke the GPU. */
function planOf(script: string[], lost: string, edits: Record<string, string> = {}) {
  const all = [IMPORTS, ...script];
  const restart = all.includes(RESTART) ? all.indexOf(RESTART) : all.length;
  const runs = all.map((text, at): Execution => {
    const [, cellId = `cell-${at}`, source = ''] = /^(?:(\w): )?([^]*)/.exec(text)!;
    const spent = source.endsWith('# failed');
    return {
      ...{ id: `run-${at}`, process: at < restart ? 'old' : 'new', session: 's', cellId, source },
      ...{ count: at - restart, startedAt: 0, duration: 1, detached: false, spent },
      ...{ outcome: spent ? 'failed' : 'ok', error: spent ? 'CUDA error' : null }
    };
  });
  const [past, history] = [runs.slice(0, restart), runs.slice(restart + 1)];
  const carry = { id: '', from: 'old', into: 'new', past, whole: true, outcome: null };
  const investigation: Investigation = {
    ...NOTHING_YET,
    process: 'new',
    history,
    carries: [carry]
  };
  const sources = [...past, ...history].map(({ source }) => source);
  const survey = surveyOf(sources, `${lost} gone`);
  survey.variables.forEach(facts => (facts.hasWeights = /^(?:p|old|base)$/.test(facts.name)));
  const open = Object.entries(edits).map(([cellId, source]) => ({ session: 's', cellId, source }));
  const { cells, makes } = rebuildPlan(investigation, lost.split(' '), survey, open);
  const codes = cells.map(({ source, code = source }) => code.replace(/^#?\n+/gm, ''));
  return { codes, makes: makes.join(' '), rebinds: cells.flatMap(({ rebinds }) => rebinds) };
}

test.each<[string, string[], string, string[]]>([
  ['after the restart', ['a: N = 3', LINEAR, FAILS, RESTART, 'a: N = 4'], 'model', [LINEAR]],
  ['before the restart', ['a: N = 3', LINEAR, FAILS, 'a: N = 4'], 'model', [LINEAR]],
  ['before the failure', ['a: N = 3', LINEAR, 'a: N = 4', FAILS], 'model', [LINEAR]],
  ['in a new cell', ['N = 3', LINEAR, FAILS, 'N = 4'], 'model', [LINEAR]],
  ['with no failure', ['N = 3', LINEAR, RESTART, 'N = 4'], 'model', [LINEAR]],
  ['beside the old value', [`N = 3\n${LINEAR}`, FAILS, 'N = 4'], 'model', [LINEAR]],
  [
    'to a class',
    [`a: ${net(3)}`, 'model = Net().cuda()', FAILS, RESTART, `a: ${net(4)}`],
    'model',
    ['model = Net().cuda()']
  ],
  [
    'in place',
    ['Y = torch.tensor([1, 2])', 'g = Y.cuda()', FAILS, RESTART, 'Y -= 1'],
    'g',
    ['g = Y.cuda()']
  ],
  [
    'to a name that was then reused',
    ['a: N = 3', LINEAR, 'a: N = 4', 'N = 9', FAILS],
    'model',
    ['N = 4', LINEAR]
  ],
  [
    'to a value that was lost too',
    ['N = 4', 'a: model = nn.Linear(4, 3).cuda()', OPT, `a: ${LINEAR}`, FAILS],
    'model opt',
    [LINEAR, OPT]
  ],
  [
    'to a step of the set-up',
    ['N = 4', LINEAR, 'a: model = model.half()', 'a: model = model.float()', FAILS],
    'model',
    [LINEAR, 'model = model.float()']
  ]
])('a rebuild takes up a fix %s', (_, script, lost, codes) => {
  expect(planOf(script, lost)).toMatchObject({ codes, makes: lost });
});

test('a name that another cell reused before the failure is made again', () => {
  const plan = planOf(['N = 3', LINEAR, 'N = 9', FAILS], 'model');
  expect(plan).toEqual({ codes: ['N = 3', LINEAR], makes: 'model', rebinds: ['N'] });
});

test('a source that has been replaced never runs', () => {
  expect(planOf(['N = 3', `a: ${LINEAR}`, 'a: print(1)', FAILS], 'model').codes).toEqual([]);
});

test('a line that changes a fixed value does not act on the kept one', () => {
  const take = 'g = rows.pop().cuda()';
  const plan = planOf(['a: rows = [1]', take, FAILS, 'a: rows = [2]'], 'g');
  expect(plan).toEqual({ codes: ['rows = [2]', take], makes: 'g', rebinds: ['rows'] });
});

test.each([
  ['in one cell', [`model = Net()\n${FREEZE}\n${HEAD}\nmodel = model.cuda()`]],
  ['in three', ['model = Net()', `${FREEZE}\n${HEAD}`, 'model.to("cuda")']],
  [
    'of a library',
    [
      'model = nn.Sequential(nn.Linear(4, 4))',
      `${FREEZE}\nmodel[0] = nn.Linear(4, 3)`,
      'model.cuda()'
    ]
  ],
  ['whose old head was kept', ['model = Net()', `old = model.fc\n${HEAD}`, 'model.cuda()']]
])('a model gets all its set-up, %s', (_, cells) => {
  const { codes, makes } = planOf([net(10), ...cells, FAILS], 'model');
  expect([codes.join('\n').replace('old = model.fc\n', ''), makes]).toEqual([
    cells.join('\n').replace('old = model.fc\n', ''),
    'model'
  ]);
});

test.each([FAILS, `${LOOP} # failed`, `helpers.go(model)\n${FAILS}`, '# failed'])(
  'and so it does in the cell that failed',
  end => {
    const start = `model = Net()\n${FREEZE}\n${HEAD}\nmodel.cuda()`;
    const plan = planOf([net(10), `${start}\n${end}`], 'model');
    expect(plan).toMatchObject({ makes: 'model', rebinds: ['p'] });
    expect(plan.codes.map(code => code.replace('\n# failed', ''))).toEqual([start]);
  }
);

test.each([
  ['a new layer', ['g = model(torch.ones(4))', 'model.fc = nn.Linear(len(g), 3)']],
  ['a move that follows a loop', [`for n in range(2): print(n)\nmodel.cuda()\n${FAILS}`]],
  ['a wrapper', ['g = model(torch.ones(4))', 'model = helpers.wrap(model, g)']],
  ['a change to a kept model', ['base = nn.Linear(4, 4)', 'model.b = base', FREEZE]]
])('a model is not made without %s', (_, cells) => {
  expect(planOf([net(10), 'model = Net()', ...cells, FAILS], 'model g').makes).toBe('');
});

test('but it is made without what its training gave', () => {
  const train = `${LOOP}\n    best = model.state_dict()`;
  const script = ['N = 3', LINEAR, OPT, train, 'model.load_state_dict(best)', FAILS];
  expect(planOf(script, 'model opt best').codes).toEqual([LINEAR, OPT]);
});

test('a frozen model is rebuilt with its optimiser and scheduler after an edit', () => {
  const making = [
    'model = Net()\nhistory = []; best = 9',
    `${FREEZE}\nmodel.fc = nn.Linear(4, N)`,
    `model.to(device)
opt = torch.optim.SGD(model.fc.parameters(), lr=.1); sched = torch.optim.lr_scheduler.StepLR(opt, 1)`
  ];
  const script = [
    'a: N = 3; device = "cuda"',
    'X = torch.randn(40, 4); Y = torch.arange(40) % 4',
    net(10),
    ...making,
    'history.append("earlier run"); best = 1',
    `loss = nn.functional.cross_entropy(model(X.to(device)), Y.to(device))
loss.backward(); opt.step(); history.append(loss.item()) # failed`
  ];
  const plan = planOf(script, 'model opt sched loss', { a: 'N = 4; device = "cuda"' });
  expect(plan).toMatchObject({ codes: making, makes: 'model opt sched' });
});

test('a deleted name does not come back', () => {
  const beside = planOf([`N = 3\ngone = [1]\n${LINEAR}`, 'del gone', FAILS], 'model');
  expect(beside.codes).toEqual([LINEAR]);
  const [draw, move] = ['gone = torch.randn(3)', 'g = gone.cuda()'];
  const needed = planOf([draw, move, 'del gone\nprint(1)', FAILS], 'g');
  expect(needed.codes).toEqual([draw, move, 'del gone']);
});
