import { expect, test } from 'vitest';
import { MAX_CODE } from '../../source/readCell.js';
import { hazardsOf, readNotebook } from '../plan/readNotebook.js';

const found = (...sources: string[]) => readNotebook(sources).map(actions => hazardsOf(actions));
const kinds = (...sources: string[]) => found(...sources).map(cell => cell.map(({ kind }) => kind));

const S3 = 'import boto3\ns3 = boto3.client("s3")\n';
const FOUND = {
  uploads: [
    'model.push_to_hub("name")',
    'model.save_pretrained("out", push_to_hub=True)',
    'HfApi().upload_folder(folder_path="out", repo_id=name)',
    'from huggingface_hub import upload_file as up\nup(path)',
    `${S3}s3.upload_file("a", "bucket", "a")`,
    'import boto3\nboto3.resource("s3").Object(b, k).put(Body=data)',
    'import s3fs\nfs = s3fs.S3FileSystem()\nfs.put("a", "bucket/a")',
    'bucket.blob(name).upload_from_filename(path)',
    'client.upload_blob(data, overwrite=True)',
    'frame.to_parquet("s3://bucket/a")',
    '(frame\n  .dropna()\n  .to_csv(path_or_buf="gs://bucket/a"))',
    'OUT = "s3://bucket"\nframe.to_parquet(f"{OUT}/a")',
    'OUT = "abfs://c"\npath = os.path.join(OUT, name)\nframe.to_csv(path)',
    'cfg = {"in": "a", "out": "s3://b"}\nframe.to_csv(cfg["out"] + "/a")',
    'class CFG:\n  out = "s3://b"\nds.save_to_disk(CFG.out)',
    'with fsspec.open("s3://b/a", "wb") as f: pass',
    'frame.write.mode("overwrite").parquet("s3a://b/a")',
    'torch.save(weights, "s3://b/a.pt")',
    'tf.io.gfile.copy("a", "gs://b/a")',
    'wandb.init(id=run_id, resume="must")',
    'run.log_artifact(artifact)',
    '!aws s3 sync out s3://bucket/out --exclude "*.tmp"',
    '!aws --profile lab s3 cp a s3://bucket/',
    '!gsutil -m cp -r out $BUCKET',
    '!gcloud storage cp a gs://b',
    '!az storage blob upload-batch -d c -s out',
    '!rclone copy out drive:runs',
    '!scp -i key a me@host:runs/',
    '!rsync -av out/ host:/runs',
    '!cd repo && git commit -am "a; b" && git push',
    '!git -C repo push origin main',
    '!huggingface-cli upload me/model out',
    '!kaggle competitions submit -c titanic -f a.csv',
    'subprocess.run([\n  "git",\n  "push",\n])',
    'from subprocess import run\nTO = "s3://b"\nrun(["aws", "s3", "cp", path, TO])',
    'import os as o\ncommand = f"scp {path} host:"\no.system(command)',
    '!bash -c "git push"',
    'exec("model.push_to_hub(name)")',
    '%time model.push_to_hub(name)',
    'class Config:\n  model.push_to_hub(name)',
    '@interact\ndef show(): model.push_to_hub(name)',
    'model.push_to_hub(a[*b])'
  ],
  'deletes-remotely': [
    `${S3}s3.delete_object(Bucket=b, Key=k)`,
    'from google.cloud import storage\nb = storage.Client().bucket(n)\nfor blob in b.list_blobs():\n  blob.delete()',
    'fs.rm("s3://bucket/a", recursive=True)',
    'requests.delete(url)',
    '!aws s3 rm s3://bucket/a',
    'if old:\n  ! cd runs && \\\n    gsutil -m rm gs://b/a',
    '!curl -X DELETE $url'
  ],
  'changes-a-database': [
    'frame.to_sql("runs", engine)',
    'db.execute("""\n  -- start again\n  DROP TABLE runs\n""")',
    'cursor.executemany("insert into runs values (?)", rows)',
    'query = f"UPDATE {table} SET a = 1"\ncon.execute(text(query))',
    'con.execute(runs.insert(), rows)',
    'from sqlalchemy.orm import Session\nwith Session(engine) as s:\n  s.commit()',
    'db["runs"].insert_one(row)',
    'import redis\nr = redis.Redis()\nr.set("a", 1)',
    '%%sql\nDELETE FROM runs',
    '!psql -c "TRUNCATE runs"'
  ],
  sends: [
    'requests.post(url, json=body)',
    'import requests as rq\nrq.put(url)',
    'from requests import post\npost(url)',
    'import httpx\nwith httpx.Client() as c:\n  c.post(url)',
    'requests.Session().patch(url)',
    'requests.request("POST", url)',
    'from urllib.request import urlopen\nurlopen(url, data=body)',
    'import smtplib\nwith smtplib.SMTP(host) as s:\n  s.send_message(message)',
    '!curl -d "done" https://example.org/hook',
    '!curl -sX POST $url',
    '!echo done | mail -s run me@example.org'
  ],
  'submits-a-job': [
    '!sbatch job.sh',
    '!gcloud ai custom-jobs create --config a.yaml',
    'from sagemaker.pytorch import PyTorch\ne = PyTorch("train.py")\ne.fit(inputs)',
    'client.fine_tuning.jobs.create(model=name)'
  ],
  'starts-a-tracked-run': ['wandb.init(project="a")', 'import wandb as w\nw.init(resume=False)'],
  installs: [
    '%pip install -q timm',
    'pip install timm',
    '!{sys.executable} -m pip -q install a',
    '!sudo apt-get -y install a'
  ],
  downloads: [
    '!wget $url',
    '!curl -fsSLo a.zip $url',
    '!aws s3 cp s3://bucket/a .',
    '!aws s3 cp s3://bucket/a $here',
    '!scp host:runs/a .',
    '!python -m spacy download en_core_web_sm',
    `${S3}s3.download_file(b, k, "a")`
  ],
  'waits-for-input': ['name = input("Name?")', '%debug'],
  'resets-variables': [
    'os.environ["CUDA_LAUNCH_BLOCKING"] = "0"',
    'os.environ.update({"CUDA_VISIBLE_DEVICES": gpu})',
    'wanted = {"CUDA_VISIBLE_DEVICES": gpu}\nos.environ.update(wanted)',
    'os.environ["CUDA_VISIBLE_DEVICES"] += ",1"',
    'del os.environ["CUDA_LAUNCH_BLOCKING"]',
    'from os import environ as env\nenv.pop("CUDA_LAUNCH_BLOCKING")',
    '%env CUDA_VISIBLE_DEVICES=1'
  ],
  'runs-a-script': [
    '%run train.py',
    '!python train.py --push_to_hub False > log.txt',
    'subprocess.run(command)',
    '%%bash\nCUDA_VISIBLE_DEVICES=0 python train.py'
  ]
};

test.each(Object.entries(FOUND).flatMap(([kind, all]) => all.map(source => [source, kind])))(
  '%j: %s',
  (source, kind) => expect([...new Set(kinds(source)[0])]).toEqual([kind])
);

test.each([
  // Local files are put back.
  '!rm -rf runs',
  'shutil.rmtree(out)',
  'torch.save(model.state_dict(), "best.pt")',
  'with open(path, mode="wb") as f: f.write("s3://bucket/a")',
  '%%writefile train.py\nmodel.push_to_hub(name)',
  '!rsync -a out/ backup/',
  'trainer.train()',
  // These only read, or only look alike.
  'frame = pd.read_parquet("s3://bucket/a")\nframe.to_csv("a.csv")\ntorch.save(frame, "a")',
  'cfg = {"in": "s3://b", "out": "a"}\nframe.to_csv(cfg["out"])',
  'OUT = "s3://b"\nOUT = "out"\nframe.to_csv(OUT)',
  `${S3}keys = s3.list_objects_v2(Bucket=b)\nkeys.pop("Contents")`,
  'r = requests.get(url).json()\nr.update(a=1)\nr.pop("a")',
  'queue.put(item); np.delete(a, 0); frame.drop(columns="a"); pipe.send(1)',
  'con.execute("SELECT * FROM runs WHERE note = \'a; DROP TABLE runs\'")',
  `${S3}keys = s3.list_objects(Bucket=b)["Contents"]\nkeys.remove(key)`,
  'torch.save({"data": "s3://b/a"}, "a.pt")',
  'frame.query("update > 1")',
  'con = sqlite3.connect(":memory:")\ncon.execute("CREATE TABLE a (b)")\nframe.to_sql("a", con)',
  'duckdb.sql("CREATE TABLE a AS SELECT 1")',
  '%%sql\nSELECT 1',
  'prompt = "DELETE FROM runs"',
  '# model.push_to_hub(name)',
  '"""\nmodel.push_to_hub(name)\n"""',
  'print("Now run model.push_to_hub(name) or git push")',
  '!echo "git push"  # then; git push',
  '!git push --dry-run',
  '!curl -s $url',
  'model.push_to_hub?',
  '@app.post("/predict")\ndef predict(): pass',
  'def upload_file(path): print(path)\nupload_file("a")',
  '@torch.no_grad()\ndef keep(): model.push_to_hub(name)',
  'mlflow.log_artifact("a.png")',
  'self.input(x)',
  '%env CUDA_LAUNCH_BLOCKING=1',
  '%env CUDA_VISIBLE_DEVICES',
  'gpus = os.environ.get("CUDA_VISIBLE_DEVICES", "")',
  'print(f"CUDA_VISIBLE_DEVICES={gpus}", "CUDA_LAUNCH_BLOCKING is", blocking)',
  'log.info("CUDA_VISIBLE_DEVICES", gpus)',
  '!CUDA_VISIBLE_DEVICES=0 nvidia-smi'
])('%j is not flagged', source => expect(kinds(source)).toEqual([[]]));

test('code that another program runs is searched too', () => {
  const sources = [
    `!python -c "import requests as r; r.post(url)"`,
    '%%bash\ngit push',
    '!accelerate launch run.py --push_to_hub',
    '%%writefile train.py\ndef main():\n  model.push_to_hub(name)\nmain()',
    '!python train.py'
  ];
  expect(kinds(...sources).map(cell => cell.filter(kind => kind !== 'runs-a-script'))).toEqual([
    ['sends'],
    ['uploads'],
    ['uploads'],
    [],
    ['uploads']
  ]);
});

test('a wrapped call is quoted on one line, and a setting by itself', () => {
  expect(found('m.push_to_hub(\n  name\n)')[0]![0]!.text).toBe('m.push_to_hub( name )');
  expect(found('t = T(A("out", push_to_hub=True))', 't.train()')[1]![0]!.text).toBe(
    'push_to_hub=True'
  );
});

const KEEP = 'def keep(): model.push_to_hub(name)';
const RUN =
  'class Run:\n  def __init__(self): self.a = 1\n  def score(self): pass\n  def fit(self): self.end()\n  def end(self): m.push_to_hub(name)';
const ARGS = 'args = TrainingArguments("out", push_to_hub=True)';
const HOOK = 'class Hook(Callback):\n  def on_train_end(self): m.push_to_hub(name)';

test.each([
  [[KEEP, 'def train():\n  keep()', 'x = 1', 'train()']],
  [[KEEP, 'keep()\ndef keep(): pass']],
  [[KEEP, 'if quiet:\n  def keep(): pass', 'keep()']],
  [[KEEP, 'other = keep', 'other()']],
  [[KEEP, 'later = partial(keep, 1)', 'later()']],
  [[KEEP, 'steps = [keep]', 'for step in steps: step()']],
  [[KEEP, 'thread = Thread(target=keep)', 'thread.start()']],
  [[KEEP, 'best = study.optimize(keep)']],
  [['keep = lambda: model.push_to_hub(name)', 'keep()']],
  [['urls = list(map(lambda m: m.push_to_hub(name), models))']],
  [[RUN, 'def build(): return Run()', 't = build()', 't.score()', 'print(t)', 't.fit()']],
  [[RUN, 'class B(Run): pass', 'b = wrap(B())', 'b.fit()']],
  [[RUN, 'def go(run): run.fit()', 'r = Run.load()', 'go(r)']],
  [
    [
      RUN,
      'class Outer:\n  def __init__(self): self.r = Run()\n  def go(self): self.r.fit()',
      'o = Outer()',
      'o.go()'
    ]
  ],
  [['class A:\n  def __init__(self): m.push_to_hub(name)', 'a = A()']],
  [['class A:\n  def __call__(self): m.push_to_hub(name)', 'a = A()', 'a()']],
  [
    [
      'import boto3',
      'class A:\n  def __init__(self): self.b = boto3.resource("s3")\n  def go(self): self.b.put(a)',
      'a = A()',
      'a.go()'
    ]
  ],
  [['def keep(): frame.to_csv(OUT)', 'OUT = "a"\nkeep()', 'OUT = "s3://b"\nkeep()']],
  [
    [
      'def keep(frame, to): frame.to_csv(to)',
      'keep(pd.read_csv("s3://a"), "a")',
      'keep(a, "s3://b")'
    ]
  ],
  [['def keep(to="s3://b"): frame.to_csv(to)', 'keep(to="a")', 'keep()']],
  [[ARGS, 'trainer = Trainer(args=args)', 'trainer.evaluate()', 'trainer.train()']],
  [[ARGS, 'def build(): return Trainer(args=args)', 't = build()', 'result = t.train()']],
  [[`def build():\n  ${ARGS}\n  return Trainer(args=args)`, 't = build()', 't.train()']],
  [['args = SFTConfig("out")', 'args.push_to_hub = True', 't = SFTTrainer(m, args)', 't.train()']],
  [['cfg = {"push_to_hub": True}', 't = Trainer(args=TrainingArguments(**cfg))', 't.train()']],
  [['t = pl.Trainer(default_root_dir="s3://b")', 't.fit(model)']],
  [['hook = PushToHubCallback("out")', 'model.fit(x, callbacks=[hook])']],
  [[HOOK, 't = Trainer(callbacks=[Hook()])', 't.fit(model)']],
  [[HOOK, 't = Trainer()', 't.add_callback(Hook())', 't.train()']]
])('only the last of %j uploads', sources => {
  expect(kinds(...sources)).toEqual([...sources.slice(1).map(() => []), ['uploads']]);
});

test.each([
  [[KEEP, 'def keep(): pass', 'keep()']],
  [[KEEP, 'def f(keep): keep()', 'f(keep=print)']],
  [[RUN, 'class B(Run): pass', 'other.fit()']],
  [[RUN, 'r = Run()', 'r = SVC()', 'r.fit()']],
  [['PUSH = False', 't = Trainer(args=TrainingArguments(push_to_hub=PUSH))', 't.train()']],
  [[ARGS, 'args = TrainingArguments("out")', 't = Trainer(args=args)', 't.train()']],
  [[ARGS, 'model = load(args.name)', 'model.train()']],
  [[ARGS, 't = Trainer(args=args)', 'scores = t.predict(x)', 'svc.fit(scores)']]
])('none of %j uploads', sources => expect(kinds(...sources).flat()).toEqual([]));

test('a cell that is too long to read is flagged, as is a cell that uses it', () => {
  const sources = [`x = [${'a,'.repeat(MAX_CODE)}]\n${KEEP}`, 'keep()', 'y = 1'];
  expect(kinds(...sources)).toEqual([['unread'], ['unread'], []]);
});

test('a long chain of functions is followed to its end', () => {
  const chain = Array.from({ length: 2000 }, (_, at) => `def f${at + 1}(): f${at}()`);
  expect(kinds('def f0(): m.push_to_hub(name)', chain.join('\n'), 'f2000()')[2]).toEqual([
    'uploads'
  ]);
});
