// Notebooks whose fault is on the line marked `# here`, which is the one that `tb_lineno` gives.
// The simulated GPU stands in for a GPU. It runs out of memory, since that leaves the kernel usable.

export const FAULT = 'torch.empty(2**50, device="cuda")';
const HERE = `${FAULT}  # here`;
const THREAD = 'thread = threading.Thread(target=work); thread.start(); thread.join()';

export const SET_UP = `import contextlib, faulthandler, threading, traceback, warnings
import torch, simulated_gpu
simulated_gpu.install()`;

export const FILES = {
  'train.py': `import torch\ndef step():\n    ${FAULT}\ntry:\n    step()\nfinally:\n    done = True\n`,
  'network.py': `import torch\ndef build():\n    x = 1\n    return torch.nn.Linear(2**25, 2**25, device="cuda")\n`
};

/** The cells, and whether the traceback's text alone gives the line. If not, it must give none. */
export const FAULTS: Record<string, [cells: string[], inText: boolean]> = {
  'try and except': [[`try:\n    x = 1\n    ${HERE}\nexcept KeyboardInterrupt:\n    pass`], false],
  raise: [[`try:\n    x = 1\n    ${HERE}\nexcept RuntimeError:\n    x = 2\n    raise`], false],
  'raise error': [
    [`try:\n    x = 1\n    ${HERE}\nexcept RuntimeError as error:\n    raise error`],
    false
  ],
  finally: [[`try:\n    ${HERE}\n    x = 1\nfinally:\n    if x:\n        x = 2`], false],
  'try in a loop': [
    [`for i in range(2):\n    try:\n        x = 1\n        ${HERE}\n    finally:\n        x = 3`],
    false
  ],
  'try in a function': [
    [`def work():\n    try:\n        x = 1\n        ${HERE}\n    finally:\n        x = 2\nwork()`],
    false
  ],
  with: [[`with torch.no_grad():\n    x = 1\n    ${HERE}\n    x = 2`], true],
  'a context manager': [
    [
      `@contextlib.contextmanager\ndef timed():\n    try:\n        yield\n    finally:\n        x = 1`,
      `def work():\n    with timed():\n        ${HERE}\nwork()`
    ],
    true
  ],
  'a list comprehension': [[`x = 1\nrows = [\n    ${HERE}\n    for i in range(2)\n]`], true],
  'a comprehension of one line': [
    [`x = 1\nx = 2\nrows = {i: ${FAULT} for i in range(2)}  # here\nx = 3`],
    true
  ],
  'a generator from an earlier cell': [
    [`x = 1\nrows = (\n    ${HERE}\n    for i in range(2))`, 'x = 5\nlist(rows)'],
    true
  ],
  'a lambda': [[`x = 1\nmake = lambda: (\n    ${HERE}\n)`, 'x = 2\nmake()'], true],
  'a wrapped call': [
    [`x = max(\n    1,\n    torch.empty(  # here\n        2**50,\n        device="cuda"))`],
    true
  ],
  'a chain of methods': [
    [`x = (\n    torch.ones(1)\n    .cuda()\n    .new_empty(2**50)  # here\n    .sum())`],
    true
  ],
  'a decorator': [[`@torch.no_grad()\ndef work():\n    ${HERE}`, 'x = 3\nwork()'], true],
  'a line that another cell has too': [
    [`def work():\n    ${HERE}`, `def idle():\n    ${HERE}\nwork()`],
    true
  ],
  'blank lines and a continued command': [[`\n\n%env A=\\\n  1\nif not x: x = 1\n${HERE}`], true],
  'text that is not ASCII': [
    [`def work():\n    "größe 🙂"\n    ${HERE}`, `x = "é"\n${THREAD}`],
    true
  ],
  '%%time': [[`\n%%time\n\nx = 1\n${HERE}\nx = 2`], true],
  '%%time and try': [[`%%time\ntry:\n    x = 1\n    ${HERE}\nfinally:\n    x = 2`], false],
  '%%time of one expression': [[`%%time\n${HERE}`], true],
  '%%time and a comprehension': [
    [`%%time\nx = 1\nrows = [\n    ${HERE}\n    for i in range(2)]`],
    true
  ],
  'a function from %%time': [
    [`%%time\ndef timed_work():\n    x = 1\n    ${HERE}`, 'x = 1\n%time timed_work()'],
    true
  ],
  '%time': [[`x = 1\nx = 2\n%time ${HERE}`], true],
  '%time in %%time': [[`%%time\nx = 1\nx = 2\n%time ${HERE}`], true],
  '%%timeit': [[`%%timeit -n1\nx = 1\n${HERE}`], true],
  '%%prun': [[`%%prun\nx = 1\n${HERE}`], true],
  '%%capture': [[`%%capture\n\ntry:\n    x = 1\n  \n    ${HERE}\nfinally:\n    x = 2`], false],
  '%%capture and %%time': [[`%%capture\n%%time\nx = 1\n${HERE}`], true],
  '%run': [['x = 1\n%run train.py  # here'], true],
  'a module': [['import network\nx = 1\nnetwork.build()  # here'], true],
  'a thread': [
    [`def work():\n    try:\n        x = 1\n        ${HERE}\n    finally:\n        x = 2`, THREAD],
    true
  ],
  'a thread, from %%capture': [
    [`%%capture\ndef work():\n    x = 1\n  \n    ${HERE}`, `x = 6\n${THREAD}`],
    true
  ],
  'a pool of threads': [
    [
      `def work():\n    x = 7\n    ${HERE}`,
      'import concurrent.futures as futures\nfutures.ThreadPoolExecutor().submit(work).result()'
    ],
    true
  ],
  'a traceback that was only printed': [
    [
      `try:\n    x = 1\n    ${HERE}\nexcept RuntimeError:\n    traceback.print_exc()\nunrelated_name`
    ],
    true
  ],
  'raise from': [
    [
      `try:\n    x = 1\n    ${HERE}\nexcept RuntimeError as error:\n    raise ValueError("no") from error`
    ],
    false
  ],
  'a handler that fails too': [
    [`try:\n    x = 1\n    ${HERE}\nexcept RuntimeError:\n    x = {}[1]`],
    false
  ],
  'a reworded error': [
    [
      `try:\n    x = 1\n    ${HERE}\nexcept RuntimeError as error:\n    raise RuntimeError(f"Step 1: {error}") from None`
    ],
    false
  ],
  'the same error in the clean-up': [
    [`def work():\n    try:\n        ${HERE}\n    finally:\n        ${FAULT}\nwork()`],
    false
  ],
  'a long chain': [
    [
      `def work(depth=6):\n    try:\n        if depth: work(depth - 1)\n        ${HERE}\n    finally:\n        {}[depth]\nwork()`
    ],
    false
  ],
  'a fault in a handler': [
    [`def work():\n    try:\n        {}[1]\n    except KeyError:\n        ${HERE}\nwork()`],
    true
  ],
  'a loader’s worker': [
    [
      `def collate(rows):\n    x = 1\n    return torch.ones(1).cuda()  # here`,
      'list(torch.utils.data.DataLoader([0], num_workers=1, collate_fn=collate, multiprocessing_context="fork"))'
    ],
    true
  ],
  'Lightning, whose teardown fails too': [
    [
      `import lightning
class Model(lightning.LightningModule):
    def training_step(self, batch):
        ${HERE}
    def configure_optimizers(self):
        return None
    def cpu(self):
        ${FAULT}`,
      'lightning.Trainer(accelerator="cpu", barebones=True).fit(Model(), [1])'
    ],
    true
  ]
};
