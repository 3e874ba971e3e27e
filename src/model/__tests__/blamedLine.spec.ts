// Holds the blamed line to a real kernel: its tracebacks, its frames and its names for cells.
import { beforeAll, describe, expect, test } from 'vitest';
import { libraryPath } from '../../diagnosis/traceback/stack.js';
import { isInBackward } from '../clues.js';
import { crashFrames, crashPlace, crashStack } from '../crashPlace.js';
import type { Place } from '../investigation.js';
import { forwardPlace, ordinaryError } from '../replayPlaces.js';
import { incidentFrames } from '../snapshot.js';
import { compare } from '../verdict.js';
import { FAULT, FAULTS, FILES, SET_UP } from './faultyCells.js';
import { runInKernel, storyOf, type Ran } from './realKernel.js';

// It prints what the fault handler does at a crash, and leaves the kernel alive.
const DUMP = `def dump():
    with open("dump.txt", "w+") as file:
        faulthandler.dump_traceback(file); file.seek(0); print(file.read())`;
const CRASHES: Record<string, string[]> = {
  '%%time': ['%%time\nx = 1\ndumps.dump()  # here'],
  '%%capture': ['%%capture --no-stdout\n\nx = 1\ndumps.dump()  # here'],
  'two functions of one name': [
    'class A:\n    def forward(self):\n        dumps.dump()  # here',
    'class B:\n    def forward(self):\n        pass',
    'A().forward()'
  ],
  'a thread': [
    'def work():\n    dumps.dump()  # here',
    'crashing = threading.Thread(target=work); crashing.start(); crashing.join()'
  ]
};
const TWICE = `%run train.py\n${FAULT}`;
const SCRIPTED = [
  `@torch.jit.script\ndef scripted(x):\n    y = x + 1\n    return y[torch.tensor([5])]  # here`,
  'x = 1\nscripted(torch.ones(2))'
];
const LONG_ERROR = `try:\n    x = 1\n    torch.nn.Linear(1, 1).load_state_dict({"a": 1})  # here\nfinally:\n    x = 2`;
const BACKWARD = [
  `warnings.filterwarnings("ignore")
class Double(torch.autograd.Function):
    @staticmethod
    def forward(context, x): return x * 2
    @staticmethod
    def backward(context, gradient): ${FAULT}`,
  'x = torch.ones(1, requires_grad=True)\ny = Double.apply(x)  # here',
  '%%capture\ny.backward()'
];
// One line of a cell that fails at either of two lines of a library.
const layerFailing = (layer: string) =>
  `layer = torch.nn.TransformerEncoderLayer(4, 1); layer.${layer} = torch.nn.Linear(4, 4).cuda()`;
const [FIRST_RUN, SAME_RUN, OTHER_RUN] = ['#1', '#2', '#3'].map(
  mark => `layer(torch.ones(1, 4))\n${mark}`
) as [string, string, string];

let cells: Map<string, Ran>;
beforeAll(() => {
  const groups = [...Object.values(FAULTS).map(([sources]) => sources), ...Object.values(CRASHES)];
  cells = runInKernel(
    [
      ...[SET_UP, 'import dumps', ...groups.flat(), TWICE, ...SCRIPTED, LONG_ERROR],
      ...[layerFailing('linear1'), FIRST_RUN, 'agent:guards.arm', SAME_RUN],
      ...[layerFailing('norm2'), OTHER_RUN, 'agent:anomaly.arm', ...BACKWARD]
    ],
    { ...FILES, 'dumps.py': `import faulthandler\n${DUMP}` }
  );
}, 300_000);

const last = (sources: string[]) => cells.get(sources.at(-1)!)!;
const where = (place?: Place | null) => ({ source: place?.source, line: place?.line });

function marked(sources: string[]) {
  const source = sources.find(one => one.includes('# here'))!;
  return { source, line: source.split('\n').findIndex(line => line.endsWith('# here')) + 1 };
}

describe.each(Object.entries(FAULTS))('%s', (_, [sources, inText]) => {
  test('the kernel’s frames give the line, and later output leaves it', () => {
    const story = storyOf(last(sources), 'kernel');
    expect(where(story.incident.place)).toEqual(marked(sources));
    story.send({ type: 'failure-seen', failure: last(sources) });
    expect(where(story.incident.place)).toEqual(marked(sources));
  });

  test(`the text gives ${inText ? 'it too' : 'no line'}`, () => {
    const expected = { ...marked(sources), ...(!inText && { line: null }) };
    expect(where(storyOf(last(sources), 'text').incident.place)).toEqual(expected);
  });
});

describe.each(['text', 'kernel'] as const)('from the %s', from => {
  const incident = (source: string) => storyOf(cells.get(source)!, from).incident;
  const errors = ({ snapshot }: Ran) => (from === 'kernel' ? snapshot!.errors : []);
  const errorOf = (cell: Ran) =>
    ordinaryError(cell.execution, cell.traceback, cell.ran, errors(cell))!;

  test('the frames in the user’s file and in a library are kept', () => {
    const deepest = incidentFrames(incident(FAULTS['a module']![0][0]!)).at(-1)!;
    expect(deepest).toMatchObject({ file: expect.stringMatching(/network.py$/), line: 4 });
    expect([libraryPath(deepest.library!), deepest.library!.function]).toEqual([
      'torch/nn/modules/linear.py',
      '__init__'
    ]);
  });

  test('a second failure in the cell does not take the first one’s place', () => {
    expect(incident(TWICE).place.line).toBe(1);
    expect(incidentFrames(incident(TWICE)).at(-1)).toMatchObject({ line: 3, function: 'step' });
  });

  test('a script that fails as before failed at the same line', () => {
    const run = incident(FAULTS['%run']![0][0]!);
    expect(compare(run, run)).toBe('same-line');
  });

  test('an error moves inside a library, and guards alone do not move it', () => {
    // The cells differ only so that each has a record of its own.
    const [first, same, other] = [FIRST_RUN, SAME_RUN, OTHER_RUN].map(source => {
      const { place, ...rest } = incident(source);
      return { ...rest, place: { ...place, cellId: 'one' } };
    });
    expect(compare(first!, same!)).toBe('same-line');
    // Both end on one line of `Linear`, so only the whole stack tells them apart.
    expect(compare(first!, other!)).toBe(from === 'kernel' ? 'moved' : 'same-line');
  });

  test('TorchScript’s line is the one that it quotes', () => {
    expect(where(errorOf(last(SCRIPTED)).place)).toEqual(marked(SCRIPTED));
  });

  test('an ordinary error keeps every line of its message', () => {
    const { message, place } = errorOf(cells.get(LONG_ERROR)!);
    expect(message).toMatch(/^RuntimeError: Error.*\n\tMissing key.*\n\tUnexpected key.*"a"\.$/);
    expect(place.line).toBe(from === 'kernel' ? 3 : null);
  });

  test('a fault in backward() is known as one', () => {
    expect([BACKWARD.at(-1)!, TWICE].map(one => isInBackward(incident(one)))).toEqual([
      true,
      false
    ]);
  });
});

test('the forward line is found with warnings ignored and output captured', () => {
  const { ran, snapshot } = last(BACKWARD);
  expect(where(forwardPlace('', ran, snapshot!.errors))).toEqual(marked(BACKWARD));
});

test.each(Object.entries(CRASHES))('a crash in %s has its line and its file', (_, sources) => {
  const { printed, execution, ran } = last(sources);
  expect(where(crashPlace(printed, execution, ran))).toEqual(marked(sources));
  expect(crashFrames(crashStack(printed).blamed).at(-1)).toMatchObject({
    file: expect.stringMatching(/dumps.py$/),
    line: 4
  });
});
