import fc from 'fast-check';
import { marked } from 'marked';
import { expect, it } from 'vitest';
import type { Attempt, Incident, Place, Replay } from '../investigation.js';
import { writeReport } from '../report/markdown.js';
import { redact } from '../report/redact.js';
import { ASSERT, ASSERTION, Story } from './story.js';

const identity = {
  homes: ['/scratch/g7/px41'],
  users: ['planted_login'],
  hosts: ['node17.cluster.example'],
  secrets: ['planted-server-token']
};

const cellNumber = ({ cellId }: Place) => (cellId === 'gone' ? null : 2);

function report(frames: string[], withSource = false, raises = ASSERT) {
  const story = new Story()
    .run('private_step()')
    .run('loss.item()', { raises, frames, prints: ASSERTION.repeat(300) });
  const { state: investigation, incident } = story;
  return writeReport({
    investigation,
    incident,
    identity,
    withSource,
    cellNumber,
    versions: null,
    survey: null
  });
}

// Put together here, so that no scanner takes them for real ones.
const token = (prefix: string) => prefix + 'Zq7x'.repeat(8);
const PLANTED: [line: string, ...secrets: string[]][] = [
  ['File /home/posixname/train.py:3, in step', 'posixname'],
  ['loading /data/posixname_runs/1.pt', 'posixname'],
  ['File /gpfs/fs1/home/clustername/x.py:1', 'clustername'],
  ['File /Users/macname/x.py:1', 'macname'],
  [String.raw`File "C:\Users\Given Family\x.py", line 1`, 'Given', 'Family'],
  [String.raw`'C:\\Users\\escapedname\\x.py'`, 'escapedname'],
  ['File /scratch/g7/px41/x.py:1', 'px41'],
  ['run by PLANTED_LOGIN on node17 and node17.cluster.example', 'PLANTED_LOGIN', 'node17'],
  ['  host      : rankhost.internal', 'rankhost'],
  ['ncclhost:11:12 [0] NCCL INFO Using eth0:10.1.2.3<0>', 'ncclhost', '10.1.2.3'],
  ['connect to tcp://10.9.8.7:29500 or 192.168.0.9', '10.9.8.7', '192.168.0.9'],
  ['https://urlname:p@hrase@git.example/x', 'urlname', 'hrase'],
  ['https://bucket.example/x?Signature=signedvalue', 'signedvalue'],
  ['mail mailname@example.org', 'mailname'],
  ['login(token="quotedsecret"), password=baresecret', 'quotedsecret', 'baresecret'],
  ['os.environ["AWS_SECRET_ACCESS_KEY"] = "environ/secret"', 'environ/secret'],
  ['SECRET_KEY = "insecure-abc"; DB_PASS="dbphrase"', 'insecure-abc', 'dbphrase'],
  ['SERVICE_KEY=servicevalue; token: str = "typedvalue"', 'servicevalue', 'typedvalue'],
  ['%env WANDB_API_KEY magicvalue', 'magicvalue'],
  ['password=dotted4.value', 'dotted4'],
  ['postgres://dbname:sla/shed@db01.corp.example/x', 'dbname', 'shed', 'db01'],
  ['MASTER_ADDR=10.12.3.44, in /nfs/home/students/deepname/x.py', '10.12.3.44', 'deepname'],
  ['Authorization: Bearer headersecretvalue', 'headersecret'],
  [['hf_', 'ghp_', 'sk-', 'AKIA', 'eyJ'].map(token).join(' '), 'Zq7x'],
  [`wandb ${'0a'.repeat(20)} planted-server-token`, '0a0a', 'planted-server-token'],
  ['https://hooks.slack.com/services/T01/B02/slackvalue', 'slackvalue', 'T01'],
  ['post("https://discord.com/api/webhooks/123/discordvalue")', 'discordvalue'],
  ['https://corp.webhook.office.com/webhookb2/teamsvalue', 'teamsvalue'],
  ['https://api.telegram.org/bot123:telegramvalue/sendMessage', 'telegramvalue'],
  ['WEBHOOK_URL = "https://chat.example/in/hookvalue"', 'hookvalue'],
  ['AUTH = ("anna", "S3cretPassw0rd")', 'anna', 'S3cret'],
  ["get(url, auth=HTTPBasicAuth('basicname', 'basicphrase'))", 'basicname', 'basicphrase'],
  [
    'server.login("smtpname", "smtp phrase"); s.login(me, "otherphrase")',
    'smtp phrase',
    'otherphrase'
  ],
  ['COMET_API = "aB3dEfGh1jKlMnOpQrStUvWxY"', 'aB3dEf'],
  ['NEPTUNE_API="k3j4h5g6f7d8s9a0"', 'k3j4h5'],
  [
    'rf = Roboflow(api_key="roboflowvalue"); wandb.login(key="loginvalue")',
    'roboflowvalue',
    'loginvalue'
  ],
  ['{"username": "x", "key": "9f8e7d6c5b4a3f2e"}', '9f8e7d'],
  [
    'headers = {"X-Api-Key": "headervalue", "clientSecret": "camelvalue"}',
    'headervalue',
    'camelvalue'
  ],
  ['os.environ.setdefault("HF_TOKEN", "defaultvalue")', 'defaultvalue'],
  ['mine = "Q7wErT9yUi0pAs2dFg4hJk6L"', 'Q7wErT'],
  ['AccountName=a;AccountKey=azure+value/9==;EndpointSuffix=b', 'azure+value'],
  ['Server=a;Uid=b;Pwd=odbcphrase;', 'odbcphrase'],
  ['redis://:redisphrase@cache.example:6379', 'redisphrase'],
  ['!curl -u curlname:curlphrase $url', 'curlname', 'curlphrase'],
  ['!sshpass -p sshphrase ssh a; mysql -u a -pmysqlphrase', 'sshphrase', 'mysqlphrase'],
  ['!hf auth login --token optionvalue --password=optionphrase', 'optionvalue', 'optionphrase'],
  ['!export KAGGLE_KEY=exportvalue', 'exportvalue'],
  ['db_password: yaml-phrase', 'yaml-phrase'],
  ['cmd = "run --x 1 API_KEY=innervalue"', 'innervalue'],
  [
    'password="colo\x1b[31mured\u202Ephrase" planted-\x1b[0mserver-token',
    'phrase"',
    'server-token'
  ],
  [`-----BEGIN RSA ${'PRIVATE'} KEY-----\nkeymaterial`, 'keymaterial']
];

it('holds none of the planted names, paths and tokens', () => {
  const markdown = report(PLANTED.map(([line]) => line));
  const secrets = PLANTED.flatMap(([, ...planted]) => planted);
  expect(secrets.filter(secret => markdown.includes(secret))).toEqual([]);
  expect(markdown).not.toContain('lines left out');
  expect(markdown).toContain('File ~/train.py:3, in step');
  expect(markdown).toMatch(/### Messages\n\n```text\nLoss.cu.* \[300 times\]/);
});

it.each([
  'nvidia-cudnn-cu12 9.1.0.70\nnvidia-curand-cu12 10.3.5.147',
  'y = x@self.weight.t() + a @ b',
  'logits = x@w.mT with cuDNN (9.1.0.70) on GPU 0: torch.cuda.init()',
  'next_token = sample(logits, pad_token=tokenizer.pad_token)',
  'eos_token = "<|endoftext|>"; tok.pad_token = "[PAD]"; unk_token="unknown_word"',
  'add_special_tokens({"pad_token": "<pad>", "mask_token": "MASKTOKEN"})',
  'if token == "something": token = "<|im_start|>"',
  'sorted(batches, key=lambda b: len(b)); max(rows, key=itemgetter(1)); sort(key=length)',
  'label_key = "input_ids"; get(key="attention_mask"); KEY = "layer1_conv2_weight"',
  'columns = ["key", "values_x", "token", "position"]',
  'from_pretrained(name, token=hf_token, use_auth_token=True); login(token=HF_TOKEN)',
  'connect(password=password, api_key=os.environ["API_KEY"], secret=args.secret)',
  'api_key = os.getenv("OPENAI_API_KEY"); headers = {"Authorization": f"Bearer {token}"}',
  'def step(token: Tensor, key: Optional[str] = None, password: str = ""): pass',
  'attention(query=queries, key=projected, value=values)',
  'KeyError: Missing key: encoder.layer.0.weight; Unexpected token: something',
  'hf_hub_download_with_retry(repo); hf_tokenizer_for_the_model = 1',
  'name = "meta-llama/Llama-3.1-8B-Instruct"; kind = "Wav2Vec2ForSequenceClassification"',
  'undefined symbol: _ZN3c106detail14torchCheckFailEPKcS2_jRKSs',
  'API = "https://api.example.org/v1"; credentials = "service.json"',
  'forward_pass = "training"; handle = m.register_forward_hook(fn)',
  'File torch/utils/hooks.py, see https://pytorch.org/docs/stable/hooks.html',
  'Token indices sequence length is longer than the maximum',
  '!python train.py --max_tokens 4096 --pad_token endoftext --key image',
  'Dataset(root=path) at https://docs.nvidia.com/cuda/index.html'
])('leaves %s as it is', text => {
  expect(
    redact(text, { ...identity, users: ['root', ''], hosts: ['gpu.example', 'cuda.example'] })
  ).toBe(text);
});

it.each([
  ['max', 'max_len = max(a) + x.max() + total/max_len; mode="max", the max size, (min, max)'],
  ['max', 'File /opt/lib/site-packages/jax/max/pool.py, max_split_size_mb'],
  ['adam', 'torch.optim.Adam(p), optimizer="adam", /opt/torch/optim/adam.py'],
  ['ben', 'ben_loss = cudnn.benchmark + x.ben'],
  ['lambda', 'f = lambda x: x']
])('for a user or a host named %s, leaves %s as it is', (name, text) => {
  expect(redact(text, { ...identity, users: [name], hosts: [name] })).toBe(text);
});

it.each([
  [
    'max',
    '/home/max/a.py /data/max/b /tmp/torchinductor_max/c',
    '~/a.py /data/<user>/b /tmp/torchinductor_<user>/c'
  ],
  [
    'max',
    'USER=max, entity="max", logged in as: max',
    'USER=<user>, entity="<user>", logged in as: <user>'
  ],
  ['ben', 'ben ran "ben/model" in /data/ben_runs', '<user> ran "<user>/model" in /data/<user>_runs']
])('still removes %s from %s', (name, text, clean) => {
  expect(redact(text, { ...identity, users: [name] })).toBe(clean);
});

it('holds no terminal escape and no direction override', () => {
  const hostile = 'a\x1b[31mb\x1b]0;title\x07c\u202Ed\u2066e\x9Bf\x08g\x1b';
  const markdown = report([hostile], true, `${ASSERT} ${hostile}`);
  expect(markdown).not.toMatch(/[^\P{Cc}\n]|\p{Bidi_Control}/u);
  expect(markdown).toContain('\nabcdefg\n');
});

it('names the places that the replays found, and the stack of a crash', () => {
  const { state, incident: before } = new Story().run('loss.backward()', { raises: ASSERT });
  const at = (line: number, cellId = 'a'): Place => ({
    ...{ session: 'session', cellId, line },
    source: 'y = net(x)\nloss = f(y)\nlaunch(y)'
  });
  const incident: Incident = { ...before, id: 'crash', place: at(3), death: { exit: -6 } };
  const attempt = (mode: string, found: Partial<Replay>): Attempt => ({
    ...{ modes: [mode], process: mode, before, ended: [] },
    replay: {
      ...{ total: 1, done: 0, verdict: 'different', after: null },
      ...{ error: null, forward: null, log: null, ...found }
    }
  });
  const stack = ['  File "/home/someone/ops.py", line 9 in launch'];
  const attempts = [
    attempt('anomaly', { forward: at(1) }),
    attempt('cpu', { error: { message: 'IndexError: 7', place: at(2, 'gone') } }),
    attempt('blocking', {
      after: 'crash',
      log: { tail: '', path: '', dumps: [], reports: [], stack }
    })
  ];
  const markdown = writeReport({
    ...{ investigation: { ...state, attempts }, incident, identity, cellNumber },
    ...{ withSource: false, versions: null, survey: null }
  });
  expect(markdown.split('\n').map(line => line.trim())).toEqual(
    expect.arrayContaining([
      'Reported in cell 2, line 1: loss.backward()',
      'The kernel died in cell 2, line 3: launch(y)',
      'File "~/ops.py", line 9 in launch',
      'The forward call is in cell 2, line 1: y = net(x)',
      'Raised in a cell that is not in the notebook, line 2: loss = f(y)'
    ])
  );
});

it('includes source beyond the traceback only if asked, and trims a long traceback', () => {
  expect([report([]), report([], true)].map(text => text.includes('private_step'))).toEqual([
    false,
    true
  ]);
  const long = report(Array.from({ length: 500 }, (_, index) => `frame ${index}`));
  expect(long).toMatch(/frame 0\n[^]*lines left out[^]*frame 499\nRuntimeError/);
  expect(long.split('\n').length).toBeLessThan(130);
});

it('keeps any text inside its block', () => {
  const piece = fc.constantFrom('`', '```', '~~~', '\n', '\r', '\0', ' ', '# x', '<img src=x>');
  const hostile = fc.array(piece, { maxLength: 30 }).map(pieces => pieces.join(''));
  fc.assert(
    fc.property(hostile, text => {
      const blocks = marked.lexer(report([text], true, `${ASSERT} ${text}`));
      const kinds = blocks.map(({ type }) => type).filter(type => type !== 'space');
      expect(kinds.join(' ')).toBe('heading code '.repeat(6).trim());
    }),
    { seed: 1 }
  );
});
