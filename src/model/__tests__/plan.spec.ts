import { expect, test } from 'vitest';
import { headlineOf } from '../plan/headline.js';
import { missingNames } from '../plan/missingNames.js';
import {
  leftOutOf,
  makePlan,
  possibleOrders,
  totalDuration,
  withRepeats,
  type Order
} from '../plan/plan.js';
import { ASSERT, Story } from './story.js';

const cellsOf = (...sources: string[]) =>
  sources.map(source => ({ session: 'session', cellId: source, source }));
const planOf = ({ state, incident }: Story, order: Order = 'as-run', cells = cellsOf()) =>
  makePlan(order, state, incident, cells).cells;

test('the plan keeps order and repeats, and ends at the first failure', () => {
  const story = new Story().run('b').run('a').run('b').run('fail', { raises: ASSERT });
  const steps = planOf(story.run('after').run('echo', { raises: ASSERT }).restart().run('new'));
  expect(steps.map(({ source }) => source)).toEqual(['b', 'a', 'b', 'fail']);
  expect(totalDuration(steps)).toBe(4000);
});

test('top to bottom comes first where the record has gaps', () => {
  const cells = cellsOf('a', ' ', 'fail', 'below');
  const whole = new Story().run('fail', { raises: ASSERT });
  const gapped = new Story().run('fail', { raises: ASSERT, count: 9 });
  expect(possibleOrders(whole.state, whole.incident, cells)[0]).toBe('as-run');
  expect(possibleOrders(gapped.state, gapped.incident, cells)[0]).toBe('top-to-bottom');
  expect(planOf(gapped, 'top-to-bottom', cells).map(step => step.source)).toEqual(['a', 'fail']);
});

test('an install is unticked, an upload is undecided, and an interrupted step is flagged', () => {
  const story = new Story()
    .run('%pip install timm')
    .run('%pip install timm\nimport timm')
    .run('m.push_to_hub("a")')
    .run('loop()', { outcome: 'interrupted' })
    .run('fail', { raises: ASSERT });
  expect(planOf(story).map(({ run }) => run)).toEqual([false, true, null, true, true]);
  expect(planOf(story)[3]!.hazards).toEqual([{ kind: 'interrupted', text: '' }]);
});

test('a finished install does not count as a step that was left out', () => {
  const story = new Story().run('%pip install timm').run('a = 1').run('fail', { raises: ASSERT });
  const cells = planOf(story);
  expect(leftOutOf({ order: 'as-run', cells })).toBe(0);
  const unticked = cells.with(1, { ...cells[1]!, run: false });
  expect(leftOutOf({ order: 'as-run', cells: unticked })).toBe(1);
});

test('a skipped step is asked for only by names that nothing else defines', () => {
  const story = new Story()
    .run('import numpy as np\nx, y, z = 1, 2, 3\ndef f(): pass')
    .run('y = 5')
    .run('x = x + y\nprint(f"{np.pi}", "z", f)', { raises: ASSERT });
  const steps = planOf(story).map((step, index) => ({ ...step, run: index > 0 }));
  expect(missingNames(steps)).toEqual([['x', 'np', 'f'], [], []]);
});

/** What would run for each of these cells, which all ran to their end. Null if nothing would. */
function replayed(...sources: string[]): (string | null)[] {
  const story = sources.reduce((told, source) => told.run(source), new Story());
  return planOf(story.run('fail', { raises: ASSERT }))
    .slice(0, -1)
    .map(({ run, code, source }) => (run === false ? null : (code ?? source)));
}

const URL = 'https://example.org';
const GET = `urlretrieve("${URL}/labels.csv", "labels.csv")`;
const CLONE = `!git clone ${URL}/me/repo.git`;

test('an ordinary training notebook needs no choice', () => {
  const story = [
    '%%capture\n!pip install -q transformers lightning',
    `!wget -q ${URL}/data.zip\n!unzip -q data.zip`,
    'import wandb\nwandb.init(project="a")',
    'frame = pd.read_csv("data/a.csv").dropna()\nframe.to_parquet("clean.parquet")',
    'plt.hist(frame.y)\nplt.savefig("y.png")',
    'shutil.rmtree("out", ignore_errors=True)\ntrainer = Trainer(args=TrainingArguments("out"))',
    'trainer.train()\ntrainer.save_model("out")',
    'pl.Trainer(callbacks=[ModelCheckpoint("ckpt")]).fit(model)',
    '!python train.py --output_dir out'
  ].reduce((told, source) => told.run(source), new Story());
  const runs = planOf(story.run('fail', { raises: ASSERT })).map(({ run }) => run);
  expect(runs).toEqual([false, ...Array<boolean>(9).fill(true)]);
});

test.each([
  ['!pip install timm\nimport timm', 'pass\nimport timm'],
  [`${GET}\npd.read_csv("labels.csv")`, 'pass\npd.read_csv("labels.csv")'],
  [`a = 1; ${GET}; b = 2  # why`, 'a = 1; pass; b = 2  # why'],
  ['urlretrieve(\r\n  url, "a"\r\n); b = 2', '(None\n\n); b = 2'],
  ['!pip install a \\\n  b\nimport a', '(None\n)\nimport a'],
  ['for name in names:\n    !wget $base/$name', 'for name in names:\n    pass'],
  [`path, _ = ${GET}\nx = 1`, 'pass\nx = 1'],
  ['os.system("pip install a")\nimport a', 'pass\nimport a'],
  [`%%bash\ncd data\nwget ${URL}/a\nls`, '%%bash\ncd data\n:\nls'],
  [`def get():\n  ${GET}\nget()`, `def get():\n  ${GET}\npass`],
  [`!wget ${URL}/x.zip && unzip x.zip && rm x.zip`, null],
  [`!wget ${URL}/x.zip\n!unzip -q x.zip`, 'pass\n!unzip -n -q x.zip'],
  [
    `!wget ${URL}/x.zip\n!unzip x.zip && rm x.zip`,
    `!wget ${URL}/x.zip\n!unzip -n x.zip && rm x.zip`
  ],
  ['!pip uninstall -y torch\n!pip install torch==2.1', null],
  [`%%time\n!curl -o labels.csv ${URL}/a`, null]
])('%j is replayed as %j', (source, code) => expect(replayed(source)).toEqual([code]));

test.each([
  [['path = hf_hub_download(repo, name)', 'load(path)']],
  [['paths["a"] = hf_hub_download(repo, name)']],
  [['load(hf_hub_download(repo, name))']],
  [['log = !pip install a', 'print(log)']],
  [[`!wget ${URL}/x.zip`, '!unzip -o x.zip && rm x.zip']],
  [[`!wget ${URL}/x.zip?dl=1 -O x.zip`, '!rm *.zip']],
  [[`!wget ${URL}/x.gz`, '!gunzip x.gz']],
  [[`!wget -P data ${URL}/a.csv`, '!rm -r data/*']],
  [['!rm -rf repo', CLONE]],
  [['!rm -rf data', `!wget ${URL}/x.tgz && tar xf x.tgz`]],
  [['try:\n  import a\nexcept ImportError:\n  !pip install a\n  import a']],
  [['!rm -rf out && pip install a']],
  [[`!rm -rf /content/repo\n${CLONE}`]],
  [['shutil.rmtree(folder)', CLONE]],
  [[CLONE, '!sed -i s/a/b/ repo/train.py']],
  [['!rm -rf repo', CLONE, '!pip install -e repo']],
  [[GET, 'Path("labels.csv").unlink()']],
  [[GET, 'def tidy(): os.remove("labels.csv")', 'tidy()']],
  [[GET, 'shuffled.to_csv("labels.csv")']],
  [[GET, 'a = load()', GET.replace('/labels', '/other')]],
  [['!kaggle datasets download me/a', '!mv a.zip data/']],
  [['folder = tempfile.mkdtemp()', 'urlretrieve(url, f"{folder}/a")', '!wget -P $folder $url']],
  [['os.chdir(tempfile.mkdtemp())', GET]],
  [[`if not os.path.exists("labels.csv"):\n  ${GET}`]],
  [[`!wget ${URL}/a.py && python a.py`]],
  [[`%%bash\ncd data && wget ${URL}/a\nls`]],
  [[`%%bash\ncat > get.sh <<END\nwget ${URL}/a\nEND`]],
  [[`def get():\n  global rows\n  ${GET}\n  rows = 1`, 'get()']],
  [['!pip uninstall -y a && python b.py', '!pip install a']]
])('nothing of %j is skipped', sources => expect(replayed(...sources)).toEqual(sources));

const BY_HAND = 'r = requests.get(url)\nwith open("labels.csv", "wb") as f:\n  f.write(r.content)';

test.each([
  [BY_HAND, null],
  [`import requests\n${BY_HAND}\nx = 1`, 'import requests\npass\nif (None):\n  pass\nx = 1'],
  ['open("labels.csv", "wb").write(requests.get(url).content)', null],
  ['Path("labels.csv").write_bytes(requests.get(url).content)', null],
  [
    'from urllib.request import urlopen\nwith urlopen(\n  url) as r, open("a", "wb") as f: shutil.copyfileobj(r, f)',
    'from urllib.request import urlopen\nif (None\n): pass'
  ],
  [
    'with requests.get(url, stream=True) as r:\n  r.raise_for_status()\n  f = open("a", "wb")\n  for part in r.iter_content(8192):\n    f.write(part)\n  f.close()',
    null
  ]
])('the download %j is replayed as %j', (source, code) => {
  const reader = 'with open("labels.csv") as f:\n  rows = f.read()';
  expect(replayed(source, reader)).toEqual([code, reader]);
});

test.each([
  [[BY_HAND, 'print(r.headers)']],
  [['Path("labels.csv").write_bytes(requests.get(url).content)', 'os.remove("labels.csv")']],
  [[BY_HAND, 'Path("labels.csv").write_text(cleaned)']],
  [[BY_HAND, 'os.remove("labels.csv")']],
  [[BY_HAND, 'shuffled.to_csv("labels.csv")']],
  [[`${BY_HAND}\nrows = parse(r.text)`]],
  [[`${BY_HAND}\n  count += 1`]],
  [[`${BY_HAND}\nif r.ok:\n  print(1)\nelse:\n  print(2)`]],
  [['if not os.path.exists("a"):\n  open("a", "wb").write(requests.get(url).content)']],
  [['open(tempfile.mktemp(), "wb").write(requests.get(url).content)']]
])('the download in %j is named, and runs', sources => {
  expect(replayed(...sources)).toEqual(sources);
  const [cell] = planOf(new Story().run(sources[0]!).run('fail', { raises: ASSERT }));
  expect(cell!.hazards.map(({ kind }) => kind)).toEqual(['downloads']);
});

test('removing another file does not bring a download back', () => {
  expect(replayed('urlretrieve(url, DATA / "a.csv")', 'os.remove("b.pt")')[0]).toBeNull();
  expect(replayed(GET, CLONE, 'OUT = "runs"\nshutil.rmtree(OUT)\n!rm *.pt').slice(0, 2)).toEqual([
    null,
    null
  ]);
});

test('a download runs if its cell did not end, or if it was removed after the failure', () => {
  const story = new Story()
    .run('!pip install a', { outcome: 'interrupted' })
    .run(CLONE)
    .run(`${GET}\nfail`, { raises: ASSERT })
    .run('!rm -rf repo');
  expect(planOf(story).map(({ run, code }) => [run, code])).toEqual(
    Array(3).fill([true, undefined])
  );
});

test('a skip is marked, and can be undone and made again', () => {
  const cell = planOf(new Story().run(`${GET}\nx = 1`).run('fail', { raises: ASSERT }))[0]!;
  expect(cell.hazards).toEqual([{ kind: 'downloads', text: GET, done: true }]);
  expect(withRepeats(cell, true).code).toBeUndefined();
  expect(withRepeats(withRepeats(cell, true), false).code).toBe('pass\nx = 1');
});

test.each([
  ['%%time\n# Train\n\n  trainer.train()', 'trainer.train()'],
  ['%%bash\n#!/bin/bash\nls', 'ls'],
  ['"""\nTrains it.\n"""\ntrain()', 'Trains it.'],
  ['%%writefile train.py\nimport torch', '%%writefile train.py'],
  ['# Only a note', '# Only a note'],
  ['', '']
])('the headline of %j is %j', (source, line) => expect(headlineOf(source)).toBe(line));
