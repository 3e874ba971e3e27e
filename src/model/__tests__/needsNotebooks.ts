// Makes messy notebooks from a seed. In a template, `$list` is any name of that kind, `$list2` is
// another pick, and `#` is a small number.

const NAMES: Record<string, string[]> = {
  list: ['xs', 'ys', 'history'],
  rows: ['rows', 'table'],
  dict: ['cfg', 'opts'],
  array: ['a', 'b', 'data'],
  frame: ['df', 'part'],
  tensor: ['t', 'u'],
  gpu: ['g', 'h'],
  number: ['n', 'i', 'k'],
  box: ['box', 'bag'],
  stream: ['it', 'feed'],
  rng: ['rng'],
  model: ['model', 'clf']
};

const IMPORTS = 'import copy, random\nimport numpy as np\nimport pandas as pd\nimport torch';
const SEEDS = 'random.seed(#)\nnp.random.seed(#)\ntorch.manual_seed(#)';

/** One of each comes early in every notebook. Any of them may come again later. */
const DEFINITIONS = [
  ['def note(value):\n    $list.append(value)', 'note = lambda value: $list.insert(0, value)'],
  ['def scale(x):\n    x *= #\n    return x', 'def scale(x):\n    x = x * $number\n    return x'],
  ['def bump():\n    global $number\n    $number += #', 'def bump():\n    $dict["lr"] += $number'],
  ['def pick(items):\n    return items[0]', 'def pick(items):\n    return list(items[-1])'],
  [
    'def fill(value, into=[]):\n    into.append(value)\n    return len(into)',
    'def counter():\n    count = 0\n    def step(value, into=None):\n        nonlocal count\n        count += 1\n        return count\n    return step\nfill = counter()'
  ],
  ['def walk():\n    for item in $list[:3]:\n        yield item + $number'],
  [
    'class Box:\n    made = []\n    def __init__(self, items):\n        self.items = items\n        self.count = 0\n    def add(self, value):\n        self.items.append(value)\n        return self\n    def __len__(self):\n        return len(self.items) + $number\n    @property\n    def first(self):\n        self.count += 1\n        return self.items',
    'class Base:\n    made = []\n    def __init__(self, items):\n        self.items = list(items)\n    def __len__(self):\n        return len(self.made)\nclass Box(Base):\n    def add(self, value):\n        self.made.append(value)\n        return self\n    @property\n    def first(self):\n        return $list'
  ],
  [
    'class Net(torch.nn.Module):\n    def __init__(self, start):\n        super().__init__()\n        self.w = torch.nn.Parameter(torch.full((4,), float(start)))\n    def forward(self, x):\n        return (x * self.w).sum()\ndef fit(net, optimizer, x):\n    for _ in range(2):\n        optimizer.zero_grad()\n        net(x).backward()\n        optimizer.step()\n    return net'
  ]
];

/** These bind `@`, and need no other variable. */
const STARTS: Record<string, string> = {
  number: '@ = #',
  list: '@ = [#, #, #]',
  rows: '@ = [[#, #], [#]]',
  dict: '@ = {"lr": #, "log": [#]}',
  array: '@ = np.arange(4.0) + #',
  frame: '@ = pd.DataFrame({"x": [#, #, #, 4], "y": [1.0, None, 3.0, #]})',
  tensor: '@ = torch.arange(4.0) * #',
  gpu: '@ = torch.ones(4, device="cuda") * #',
  box: '@ = Box([#])',
  stream: '@ = iter(range(#, 99))',
  rng: '@ = np.random.default_rng(#)',
  model: '@ = Net(#).cuda()\nopt = torch.optim.SGD(@.parameters(), lr=0.5, momentum=0.5)'
};

const lines = (text: string) =>
  text
    .trim()
    .split(/\n\s*| \| /)
    .map(line => line.replaceAll(' >> ', '\n    ').replaceAll(' << ', '\n'));

/** ` >> ` starts an indented line, and ` << ` one that is not. */
const STATEMENTS = lines(`
  $list = $list2 | $list = $list2 + [#] | $list = list($list2) | $list = $list2[:2] | $list = $rows[0]
  $list = $dict["log"] | $list = $dict.get("log") | $list = pick($rows) | $list = $box.items
  $list = $box.first | $list = sorted($list2) | $list = [v * # for v in $list2] | $list = $array.tolist()
  $list, $list2 = $list2, $list | $list = $list2 if $number % 2 else $list3 | $list, *_rest = $rows
  $list.append(#) | $list.append($number) | $list += [#] | $list.extend($list2[:2]) | $list.sort()
  $list[0] = # | $list[0] += $number | $list.reverse() | $list.append(#) << $number = $list.pop()
  [$list.append(v) for v in range(2)] | add = $list.append << add(#) | $list[:1] = [#, #]
  $rows = [$list, $list2] | $rows = $rows2 | $rows = $rows2.copy() | $rows = copy.deepcopy($rows2)
  $rows = [r for r in $rows2 if r] | $rows = $rows2 + [$list] | $rows = $rows2[::-1] | $rows = copy.copy($rows2)
  $rows.append($list) | $rows[0].append(#) | $rows[-1] = $list | $rows[0][0] = # | $rows[0] += [#]
  for $list in $rows: >> $list.append(#) | for $number, row in enumerate($rows): >> row.append($number)
  for row, v in zip($rows, [#, #]): >> row.append(v) | list(map(lambda r: r.append(#), $rows))
  $dict = $dict2 | $dict = dict($dict2) | $dict = {**$dict2, "log": $list} | $dict = dict(lr=#, log=$list)
  $dict["lr"] = # | $dict["lr"] *= 2 | $dict["log"].append(#) | $dict.update(lr=$number) | $dict["log"] = $list
  $dict.setdefault("more", []).append(#) | $dict.pop("more", None) | $dict.update($dict2)
  for key, v in $dict.items(): >> if key == "log": v.append(#)
  $array = $array2 | $array = $array2 / 2 | $array = $array2[:] | $array = $array2.copy() | $array = $array2[::-1].copy()
  $array = $array2.reshape(2, 2).ravel() | $array = np.asarray($array2) | $array = $tensor.numpy() | $array = scale($array2)
  $array = $gpu.cpu().numpy() | $array = $array2 + len($list) | $array = $array2.T | view = $array[1:] << view += #
  $array /= 2 | $array[0] = # | $array[$array > 3] = 0 | $array.sort() | $array.fill(#) | scale($array)
  np.add($array, #, out=$array2) | np.copyto($array, $array2) | $array[1:][0] = # | np.negative.at($array, [0])
  $frame = $frame2 | $frame = $frame2.copy() | $frame = $frame2.fillna(#) | $frame = $frame2[$frame2.x > 0]
  $frame["x"] = $frame["x"] * 2 | $frame["z"] = $number | $frame.loc[0, "x"] = # | $frame.x += 1
  $frame.drop(columns="z", errors="ignore", inplace=True) | $frame.drop($frame.index[:1], inplace=True)
  $frame.fillna(#, inplace=True) | $frame.head() | $frame = $frame2.assign(x=lambda f: f.x + $number)
  $frame["x"] = $frame["x"].map(lambda v: v + $number) | $frame = $frame2.query("x < @$number + 9")
  $tensor = $tensor2 | $tensor = $tensor2 * 2 | $tensor = $tensor2.view(4) | $tensor = $tensor2.clone()
  $tensor = torch.from_numpy($array) | $tensor = torch.tensor($array) | $tensor = $gpu.cpu() | $tensor = $tensor2.detach()
  $tensor.add_(#) | $tensor[0] = # | $tensor[:2].mul_(2) | $tensor -= 1 | torch.nn.init.constant_($tensor, #)
  $tensor = torch.ones(4) | torch.set_default_dtype(torch.float64) | $tensor = $tensor2.mul_(2)
  $gpu = $tensor.cuda() | $gpu = $tensor.to("cuda") | $gpu = $gpu2 | $gpu = $gpu2 + $number | $gpu = $gpu2.to("cuda")
  $gpu += # | $gpu.mul_(2) | $gpu[0] = len($list) | $dict["weights"] = $gpu | $box.cache = $gpu
  $number = len($list) | $number = $number2 + # | $number += # | $number = $dict["lr"] | $number = $list[0]
  $number = int($array.sum()) | $number = len($box) | $number = fill(#) | $number = len($frame) | bump()
  $number = int($gpu.sum().item()) | for $number in range(#): >> $list.append($number) | note(#) | fill(#, $list)
  if $number % 2: >> $list = [#] | if $number % 2: >> $list.append(#) << else: >> $list2 = $list
  while len($list) < 5: >> $list.append(#) | try: >> $number = $list[5] << except IndexError: >> $list.append(#)
  for v in $list: >> if v > 4: break >> $number = v | if ($number := len($list)) > 2: >> note($number)
  $box = Box($list) | $box = $box2 | $box.add(#) | $box2 = $box.add(#) | $box.items = $list | $box.items.append(#)
  setattr($box, "extra", $list) | Box.made.append(#) | $box = copy.copy($box2)
  $stream = iter($list[:] * 9) | $stream = (v + $number for v in range(99)) | $stream = walk()
  $stream = map(lambda v: v * $number, range(99)) | $number = next($stream, 0) | $list.append(next($stream, 0))
  $array = np.random.rand(4) | np.random.shuffle($array) | random.shuffle($list) | $number = random.randint(1, 9)
  $tensor = torch.randn(4) | $array = $rng.random(4) | $rng.shuffle($list) | $frame = $frame2.sample(frac=1)
  random.seed(#) | np.random.seed($number % 99) | torch.manual_seed(#) | $list = random.choices($list2, k=3)
  for $number in range(2): >> opt.zero_grad() >> loss = $model($gpu.detach()) >> loss.backward() >> opt.step() >> $list.append(loss.item())
  $model = fit($model, opt, $gpu) | $model.eval() | $model = $model2 | $model.w.data.add_(#) | $model = $model.cuda()
  $number = int($model($gpu).item()) | $model.load_state_dict($model2.state_dict()) | $model = Net($number).cuda()
  opt = torch.optim.SGD($model.parameters(), lr=0.25) | opt.param_groups[0]["lr"] = #
  $rows = list(zip($list, $rows2)) and $rows2 | $list = max($rows, key=len) | $list = next(iter($rows))
  $dict = {key: v for key, v in $dict2.items()} | $list = list($dict.values())[1] | $dict |= {"log": $list}
  $rows = [[v] for v in $list] | $rows = [$list] * 2 | $rows.extend($rows2[:1]) | $rows.insert(0, $list)
  $list = $list2 = [#] | $rows[0], $list = $list, $rows[0] | $list = getattr($box, "items") | $rows.sort(key=len)
  match $rows: >> case [first, *_]: first.append(#) | $dict["log"] += [#] | $list = $rows.pop() << $rows.append([#])
  with torch.no_grad(): >> $model.w += # | for p in $model.parameters(): >> p.data.mul_(2)
  $array, $array2 = np.split(np.arange(8.0) * $number, 2) | for piece in np.split($array, 2): >> piece += #
  $frame = pd.concat([$frame, $frame2], ignore_index=True) | $frame.insert(0, f"c{len($frame.columns)}", #)
  $frame.rename(columns={"y": "w"}, inplace=True) | $array = np.resize($frame["x"].to_numpy(dtype=float), 4)
  $tensor = torch.as_tensor($array) | $tensor.copy_($tensor2 + 1) | $tensor = $tensor2.to(torch.float64)
  exec("$list.append(#)") | globals()["$number"] = # | del $list[-1:] << $list.append(#)
  print($list, $frame, $array) | import numpy as np | tmp = $list << tmp.append(#) << del tmp
`);

export interface Notebook {
  sources: string[];
  failing: number;
}

function randomFrom(seed: number): (count: number) => number {
  let state = seed * 0x9e3779b9;
  return count => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % count;
  };
}

export function messyNotebook(seed: number): Notebook {
  const below = randomFrom(seed);
  const pick = <T>(items: readonly T[]): T => items[below(items.length)]!;
  const times = <T>(count: number, make: () => T): T[] => Array.from({ length: count }, make);
  // A notebook about a few kinds of value has more cells that depend on each other.
  const kinds = new Set(['number', 'list', ...times(4, () => pick(Object.keys(NAMES)))]);
  if (kinds.has('model')) {
    kinds.add('gpu');
  }
  const fits = (template: string) =>
    [...template.matchAll(/\$([a-z]+)/g)].every(match => kinds.has(match[1]!));
  const fill = (template: string) => {
    const chosen = new Map<string, string>();
    return template
      .replace(/#/g, () => `${1 + below(8)}`)
      .replace(/\$([a-z]+)\d?/g, (slot, kind) => {
        chosen.set(slot, chosen.get(slot) ?? pick(NAMES[kind]!));
        return chosen.get(slot)!;
      });
  };
  const names = [...kinds].flatMap(kind => NAMES[kind]!.map(name => ({ kind, name })));
  const starts = names.map(({ kind, name }) => STARTS[kind]!.replaceAll('@', name));
  // Every third notebook has no draws, no training and no errors of its own.
  const isCalm = seed % 3 === 0;
  const templates = STATEMENTS.filter(
    each => fits(each) && !(isCalm && /rand|rng|seed|sample|opt\b/.test(each))
  );
  const definition = (options: string[]) => pick(options.filter(fits));
  const statement = () =>
    fill(below(12) ? pick(templates) : below(3) ? pick(starts) : definition(pick(DEFINITIONS)));
  const cell = () => {
    const statements = times(1 + below(3), statement);
    if (!isCalm && !below(6)) {
      statements.splice(below(statements.length + 1), 0, 'raise ValueError("half-way")');
    }
    return statements.join('\n');
  };

  const sources = [`${IMPORTS}\n${fill(SEEDS)}`, DEFINITIONS.map(definition).map(fill).join('\n')];
  // A name that is bound late makes the cells that use it too early fail.
  const late = isCalm || below(3) ? [] : starts.splice(below(starts.length), 1);
  for (let at = 0, size: number; at < starts.length; at += size) {
    size = 1 + below(3);
    sources.push(
      starts
        .slice(at, at + size)
        .map(fill)
        .join('\n')
    );
  }
  const own = sources.length;
  const more = (count: number) =>
    times(count, () =>
      sources.push(sources.length > own && !below(4) ? pick(sources.slice(own - 2)) : cell())
    );
  more(2 + below(6));
  sources.push(...late.map(fill));
  more(2 + below(6));
  const show = () => `print(${times(1 + below(3), () => pick(names).name).join(', ')})`;
  const failing = sources.length;
  const last = [show(), ...times(seed % 6 ? below(4) : 0, statement), show()];
  sources.push([...last, 'raise RuntimeError("CUDA error")'].join('\n'));
  more(below(3));
  return { sources, failing };
}
