import { expect, test } from 'vitest';
import { failedSettings } from '../ownSettings.js';
import { Story } from './story.js';

const SET = 'os.environ["CUDA_LAUNCH_BLOCKING"] = "1"';
const history = (...cells: string[]) =>
  cells.reduce((story, cell) => story.run(cell), new Story()).state.history;

test.each([
  [["os.environ['CUDA_LAUNCH_BLOCKING'] = 1"], 'not-a-string'],
  [['CUDA_LAUNCH_BLOCKING = "1"'], 'python-variable'],
  [['CUDA_LAUNCH_BLOCKING = 1', 'CUDA_LAUNCH_BLOCKING=1 python a.py'], 'python-variable'],
  [['!export CUDA_VISIBLE_DEVICES=1'], 'subshell'],
  [['!CUDA_LAUNCH_BLOCKING=1'], 'subshell'],
  [['%env CUDA_LAUNCH_BLOCKING="1"'], 'quoted'],
  [['%env CUDA_LAUNCH_BLOCK=1'], 'misspelled'],
  [['os.environ["cuda_launch_blocking"] = "1"'], 'misspelled'],
  [['os.environ["CUDA_LAUNCH_BLOCKING=1"] = "1"'], 'misspelled'],
  [['os.environ["TORCH_USE_CUDA_DSA"] = "1"'], 'build-flag'],
  [['ok = torch.cuda.is_available()', SET], 'too-late'],
  [['x.cuda()', `${SET}\n%run train.py`], 'too-late'],
  [[`x = x.to("cuda")\n${SET}`], 'too-late'],
  [[`x = x.to(device)\n${SET}`], 'probably-late'],
  [['torch.ones(1, device=device)', SET], 'probably-late'],
  [['if gpu:\n    x.cuda()', SET], 'probably-late'],
  [['config = Config(device="cuda")', SET], 'probably-late'],
  [['def load():\n    return x.cuda()', 'load()', SET], 'probably-late'],
  [['%env CUDA_LAUNCH_BLOCKING=1  # why'], 'commented'],
  [['%env CUDA_LAUNCH_BLOCKING=True'], 'not-one'],
  [['os.environ["CUDA_LAUNCH_BLOCKING"] = "true"'], 'not-one'],
  [['os.environ["CUDA_LAUNCH_BLOCKING"] = True'], 'not-a-string'],
  [['%%bash\nexport CUDA_LAUNCH_BLOCKING=1\necho $CUDA_LAUNCH_BLOCKING'], 'subshell'],
  [['!export A=2 CUDA_LAUNCH_BLOCKING=1;'], 'subshell'],
  [['%sx export CUDA_LAUNCH_BLOCKING=1'], 'subshell'],
  [['os.system("export CUDA_LAUNCH_BLOCKING=1")'], 'subshell'],
  [['subprocess.run("export CUDA_LAUNCH_BLOCKING=1", shell=True)'], 'subshell'],
  [['x.cuda()', 'os.environ.update({"CUDA_LAUNCH_BLOCKING": "1"})'], 'too-late'],
  [['x.cuda()', 'os.environ.update(CUDA_LAUNCH_BLOCKING="1")'], 'too-late'],
  [['x.cuda()', 'os.environ.update(dict(CUDA_LAUNCH_BLOCKING="1"))'], 'too-late'],
  [['x.cuda()', 'os.environ |= {"CUDA_LAUNCH_BLOCKING": "1"}'], 'too-late'],
  [['flags = {"CUDA_LAUNCH_BLOCKING": "1"}', 'x.cuda()', 'os.environ.update(flags)'], 'too-late'],
  [[`def debug():\n    ${SET}`, 'def setup():\n    debug()', 'x.cuda()', 'setup()'], 'too-late']
])('%j is a mistake', (cells, mistake) => {
  expect(failedSettings(history(...cells)).map(setting => setting.mistake)).toEqual([mistake]);
});

test.each([
  [['import torch', SET]],
  [['%env CUDA_LAUNCH_BLOCKING 1']],
  [['x.cuda()', `${SET}\n!python train.py`]],
  [['CUDA_VISIBLE_DEVICES = "0"', 'run(cmd, env={"CUDA_VISIBLE_DEVICES": CUDA_VISIBLE_DEVICES})']],
  [['!CUDA_LAUNCH_BLOCKING=1 python train.py']],
  [['!export CUDA_LAUNCH_BLOCKING=1 && python train.py']],
  [['%%bash\nexport CUDA_LAUNCH_BLOCKING=1\npython train.py']],
  [['%%bash\nCUDA_LAUNCH_BLOCKING=1 python train.py']],
  [['os.system("CUDA_LAUNCH_BLOCKING=1 python train.py")']],
  [['%env CUDA_LAUNCH_BLOCKING=$flag']],
  [['%env CUDA_LAUNCH_BLOCKING=0']],
  [['def move(x):\n    """Like x.to(device)."""', '"""Then x.cuda()."""', SET]],
  [['device = torch.device("cpu")\nx.to(device)', SET]],
  [['x.to(dtype)', SET]],
  [[`def debug():\n    ${SET}`, 'debug()', 'x.cuda()', 'debug()']],
  [['x.cuda()', 'os.environ.pop("CUDA_LAUNCH_BLOCKING", None)']],
  [['# CUDA_LAUNCH_BLOCKING = 1']],
  [['def move(x):\n    return x.cuda()', SET]],
  [[SET, 'x.cuda()', SET]],
  [['CUDA_VISIBLE_DEVICES = "0"\nos.environ["CUDA_VISIBLE_DEVICES"] = CUDA_VISIBLE_DEVICES']],
  [['os.environ["HIP_VISIBLE_DEVICES"] = "0"\nos.environ["PYTORCH_USE_CUDA_DSA"] = "1"']],
  [['if os.environ["CUDA_LAUNCH_BLOCKING"] == 1: pass']]
])('%j is not', cells => {
  expect(failedSettings(history(...cells))).toEqual([]);
});

test('a cell that failed may not have reached its use of CUDA', () => {
  const { history } = new Story().run('load()\nx.cuda()', { raises: 'no file' }).run(SET).state;
  expect(failedSettings(history)).toMatchObject([{ mistake: 'probably-late' }]);
});
