// Cells for the tests. Errors are raised by the simulated GPU, or written out as a stand-in for one.

export const SIMULATED_GPU =
  'import torch, simulated_gpu\nimport torch.nn.functional as F\nsimulated_gpu.install()';

/** The bad label is used in the second cell, and reported in the third. */
export const BAD_LABEL = [
  SIMULATED_GPU,
  'logits = torch.zeros(4, 3, device="cuda")\nloss = F.cross_entropy(logits, torch.tensor([0, 1, 3, 2]).cuda())',
  'total = logits.sum()\nprint(total.item())'
];

/** 2,000 rows in three classes, on the CPU. `spoil` is a line that changes the labels. */
export const datasetOf = (spoil = '') =>
  `features, labels = torch.randn(2000, 4), torch.arange(2000) % 3\n${spoil}\ntrain_ds = torch.utils.data.TensorDataset(features, labels)`;

export const training = (target = 'y.cuda()', before = '') =>
  [
    'model = torch.nn.Linear(4, 3).cuda()',
    'optimizer = torch.optim.SGD(model.parameters(), lr=0.01)',
    'loader = torch.utils.data.DataLoader(train_ds, batch_size=250, shuffle=True)',
    before,
    'for x, y in loader:',
    `    loss = F.cross_entropy(model(x.cuda()), ${target})`,
    '    loss.backward()',
    '    optimizer.step()',
    '    last = loss.item()'
  ].join('\n');

export const BAD_ROW = [SIMULATED_GPU, datasetOf('labels[1234] = 3'), training()];

export const UNMOVED_TENSOR = [
  SIMULATED_GPU,
  [
    'class Scaled(torch.nn.Module):',
    '    def __init__(self):',
    '        super().__init__()',
    '        self.scale = torch.ones(4)',
    '        self.out = torch.nn.Linear(4, 3)',
    '    def forward(self, x):',
    '        return self.out(x * self.scale)'
  ].join('\n'),
  'model = Scaled().cuda()\nmodel(torch.ones(2, 4, device="cuda"))'
];

export const LABEL_HEADLINE = 'A label is outside the class range';
export const ASSERT_HEADLINE = 'A GPU operation was given a bad value';
export const MEMORY_HEADLINE = 'The GPU ran out of memory';

export const ASSERTION =
  'Loss.cu:250: nll_loss_forward_reduce_cuda_kernel_2d: block: [0,0,0], thread: [3,0,0] Assertion `t >= 0 && t < n_classes` failed.\n';

export const raises = (message: string) => `raise RuntimeError(${JSON.stringify(message)})`;
export const writesToFd2 = (text: string) =>
  `import os; _ = os.write(2, ${JSON.stringify(text)}.encode())`;

export const RAISE_ASSERT = raises('CUDA error: device-side assert triggered');
export const RAISE_MEMORY = raises('CUDA out of memory. Tried to allocate 2.00 GiB');

/** Blocks the kernel until the test creates `file` in the server's folder. */
export const waitsFor = (file: string) =>
  `import os, time\nprint("waiting", flush=True)\nwhile not os.path.exists("${file}"): time.sleep(0.02)`;

/** A simulated GPU to fill. Nothing writes to these tensors, so they cost the host no memory. */
export const gpuOf = (gib: number) =>
  [
    `import torch, simulated_gpu\nsimulated_gpu.install(capacity=${gib} * 2**30)`,
    'def on_gpu(*shape): return torch.empty(shape, device="cuda")',
    'def layer_on_gpu(*sizes):',
    '    return torch.nn.Linear(*sizes, bias=False, device="meta").to_empty(device="cuda")'
  ].join('\n');

/** Code that runs only once the kernel is in blocking mode. */
export const whenBlocking = (code: string) =>
  `import os\nif os.environ.get("CUDA_LAUNCH_BLOCKING"):\n${code.replace(/^/gm, '    ')}`;

/**
 * PyTorch's message for a request of 2 GiB on a card of 24 GiB that other processes use too, which
 * the simulated GPU cannot imitate. Sizes are in GiB.
 */
export const outOfMemory = ({ live = 0, cached = 0, others = 0 }) =>
  raises(
    `CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 24.00 GiB of which ${23 - live - cached - others}.00 GiB is free. Including non-PyTorch memory, this process has ${live + cached + 1}.00 GiB memory in use. Of the allocated memory ${live}.00 GiB is allocated by PyTorch, and ${cached}.00 GiB is reserved by PyTorch but unallocated.`
  );

/** In compute-sanitizer's format. */
export const sanitizerReport = (thread: number) =>
  `========= Invalid __global__ write of size 4 bytes\n=========     at void ops::scale<float>(T1 *, int)+0x70 in scale.cu:12\n=========     by thread (${thread},0,0) in block (0,0,0)\n=========     Access to 0x7f10 is out of bounds\n=========     and is ${thread} bytes after the nearest allocation at 0x7f00 of size 1,024 bytes\n`;
