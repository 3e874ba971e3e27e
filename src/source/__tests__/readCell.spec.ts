import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_CODE, readCell } from '../readCell.js';

const lastLine = (line: number, text: string) => line + text.split('\n').length - 1;
const callees = (source: string) =>
  readCell(source).flatMap(({ calls }) => calls.map(({ callee }) => callee));

test('statements keep their lines, and say where they lie and when they run', () => {
  const source = `%%time
!echo \\
  a
class Run:
    size = 1; """
    """
    @cache
    def go(self): return f(
        1)  # note
if ready:
    go()`;
  expect(
    readCell(source).map(({ line, text, definition, deferred, conditional }) => [
      `${line}-${lastLine(line, text)} ${text}`,
      definition?.name,
      deferred,
      conditional
    ])
  ).toEqual([
    ['1-1 %%time', undefined, false, false],
    ['2-3 !echo \\\n  a', undefined, false, false],
    ['4-4 class Run:', 'Run', false, false],
    ['5-5 size = 1', 'Run', false, false],
    ['5-6 """\n    """', 'Run', false, false],
    ['7-7 @cache', 'Run', false, false],
    ['8-8 def go(self):', 'Run', false, false],
    ['8-9 return f(\n        1)', 'Run', true, false],
    ['10-10 if ready:', undefined, false, false],
    ['11-11 go()', undefined, false, true]
  ]);
  expect(readCell(source)[6]!.defines).toEqual({
    kind: 'function',
    name: 'go',
    decorators: ['cache']
  });
});

test('a call has its arguments, with the values of literals', () => {
  const [call] = readCell(`a.b('x\\n' r'\\n', -1_0, c.d, f"{e}/g", *h, k=True, n=None, **o)`)[0]!
    .calls;
  expect(call).toEqual({
    callee: 'a.b',
    deferred: false,
    args: [
      {
        text: `'x\\n' r'\\n'`,
        literal: 'x\n\\n',
        strings: ['x\n\\n'],
        parts: [{ kind: 'string', text: 'x\n\\n' }]
      },
      { text: '-1_0', literal: -10, strings: [], parts: [] },
      { text: 'c.d', name: 'c.d', strings: [], parts: [{ kind: 'name', text: 'c.d' }] },
      {
        text: 'f"{e}/g"',
        strings: ['{e}/g'],
        parts: [
          { kind: 'string', text: '{e}/g' },
          { kind: 'field', text: 'e' }
        ]
      },
      { text: '*h', strings: [], parts: [{ kind: 'name', text: 'h' }] }
    ],
    keywords: [
      { name: 'k', value: { text: 'True', literal: true, strings: [], parts: [] } },
      { name: 'n', value: { text: 'None', literal: null, strings: [], parts: [] } }
    ]
  });
});

test('the parts of a statement, and the parameters of a function', () => {
  const [header, body] = readCell('def f(a, b: str = "x"):\n  c = g.h(cfg["out"], k=a[0])');
  expect(header).toMatchObject({
    declares: ['f', 'a', 'b'],
    defaults: [{ name: 'b', value: { literal: 'x' } }]
  });
  expect(body!.declares).toEqual(['c']);
  expect(body!.parts.map(({ kind, text }) => `${kind} ${text}`)).toEqual([
    'callee g.h',
    'name cfg.out',
    'name a'
  ]);
});

test('a callee that hangs on an expression starts with a dot', () => {
  expect(callees('Path(p).parent.rmdir(); (a.b).c()')).toEqual(['.parent.rmdir', 'Path', 'a.b.c']);
});

test('a call in a lambda is deferred', () => {
  expect(readCell('f(lambda: g())')[0]!.calls.map(call => call.deferred)).toEqual([false, true]);
});

test('imports', () => {
  expect(
    readCell('import a.b; from ..c import d as e; from f import *').flatMap(s => s.imports)
  ).toEqual([
    { module: 'a.b', member: null, boundAs: 'a' },
    { module: '..c', member: 'd', boundAs: 'e' },
    { module: 'f', member: '*', boundAs: null }
  ]);
});

test.each([
  ['if a:\n\t!ls \\\n-l', ['ls  -l']],
  ['a = !!ls', ['ls']],
  ['%time %sx ls', ['ls']],
  ['%%bash\n# note\ncd a\n\nls', ['cd a', 'ls']],
  ['%%script /bin/sh\nls', ['ls']],
  ['%%writefile a.py\n!ls', []],
  ['a = (b\n!= c)', []]
])('the shell commands of %j', (source, commands) => {
  expect(readCell(source).flatMap(({ shell }) => shell ?? [])).toEqual(commands);
});

test('only a cell of one line may leave out the %', () => {
  expect(readCell('pip install timm\n')[0]!.magic).toMatchObject({
    name: 'pip',
    argument: 'install timm'
  });
  expect(['run = 1', 'run (a)', 'run -a\nb'].map(source => readCell(source)[0]!.magic)).toEqual([
    null,
    null,
    null
  ]);
});

test('a statement that does not parse is guessed at, and spoils no other', () => {
  const [broken, next] = readCell('a = = open(b, "w")\nc = 1');
  expect(broken).toMatchObject({ certainty: 'guessed', reads: expect.arrayContaining(['b']) });
  expect(broken!.calls.at(-1)).toMatchObject({ callee: 'open', args: [{ literal: 'w' }] });
  expect(next).toMatchObject({ certainty: 'exact', binds: ['c'], line: 2 });
});

test.each([
  ['leading spaces', `${' '.repeat(200_000)}save(a)`],
  ['a long sum', `${'b + '.repeat(5000)}save(a)`],
  ['a long chain', `save(a)${'.b()'.repeat(5000)}`],
  ['nested brackets', `${'('.repeat(5000)}save(a)${')'.repeat(5000)}`],
  ['nested calls left open', `save(a, ${'run("'.repeat(4000)}`],
  ['nested blocks', `${'if b: '.repeat(3000)}save(a)`]
])('%s hides nothing', { timeout: 60_000 }, (_, source) => {
  expect(callees(source)).toContain('save');
  expect(readCell(source).at(-1)!.reads).toContain('a');
});

test.each([
  ['list', `[${'[1., "a", None],\n'.repeat(120_000)}]`],
  ['tuple', `(${'1, '.repeat(700_000)})`],
  ['string', `"${'a'.repeat(2_000_000)}"`]
])('a %s of 2 MB does not count towards the limit', { timeout: 60_000 }, (_, data) => {
  expect(readCell(`a = f(${data}, dtype=b)\nc = 1`)).toMatchObject([
    { certainty: 'exact', binds: ['a'], reads: ['f', 'b'] },
    { certainty: 'exact', binds: ['c'], line: data.split('\n').length + 1 }
  ]);
});

test('code past the limit is one unread statement', () => {
  const source = `a = 1\ndef cut():\n  ${'b,'.repeat(MAX_CODE)}\ndef later(): pass\n`;
  expect(readCell(source).slice(2)).toMatchObject([
    {
      certainty: 'unread',
      line: 3,
      text: source.slice(source.indexOf('b,')).trimEnd(),
      deferred: false,
      binds: ['cut', 'later']
    }
  ]);
});

test('any text can be read, in the order of its lines', { timeout: 60_000 }, () => {
  const words =
    'def class if for in with as lambda import from del global match case except yield type %time %%timeit %%bash ' +
    'a é 1. f" " \' """ ( ) [ ] { } : := = , . * ** @ ; ! % ? $ # \\';
  const token = fc.constantFrom(...words.split(' '), ' ', ' ', '\n', '\r\n', '\t', '\u00a0');
  fc.assert(
    fc.property(
      fc.array(token, { maxLength: 30, size: 'max' }),
      fc.constantFrom('', ' '),
      (tokens, gap) => {
        const source = tokens.join(gap);
        const lines = [
          1,
          ...readCell(source).flatMap(({ line, text }) => [line, lastLine(line, text)]),
          source.split('\n').length
        ];
        expect(lines).toEqual(lines.toSorted((a, b) => a - b));
      }
    ),
    { seed: 1, numRuns: 2000 }
  );
});
