import { describe, expect, test } from 'vitest';
import { readCell } from '../readCell.js';

const names = (source: string, role: 'binds' | 'reads') =>
  [...new Set(readCell(source).flatMap(statement => statement[role]))].sort().join(' ');

function bindsAndReads(source: string, binds: string, reads: string) {
  expect([names(source, 'binds'), names(source, 'reads')]).toEqual([binds, reads]);
  expect(readCell(source).filter(({ certainty }) => certainty !== 'exact')).toEqual([]);
}

describe('Python', () => {
  test.each([
    ['a = b = c', 'a b', 'c'],
    ['a, (b, *c), [d] = e', 'a b c d', 'e'],
    ['a.b, c[d] = e', '', 'a c d e'],
    ['a: T = b\nc: U', 'a', 'T U b'],
    ['a += b', 'a', 'a b'],
    ['del a, b[c]', '', 'a b c'],
    ['Adam(\n  p,\n  lr=rate,\n)', '', 'Adam p rate'],
    ['import a.b, c.d as e', 'a e', ''],
    ['from .a import (\n  b,\n  c as d,\n)\nfrom e import *', 'b d', ''],
    ['for a, b in c: d', 'a b', 'c d'],
    ['with a as b, c: pass', 'b', 'a c'],
    ['try: a\nexcept* E as b: c\nelse: d\nfinally: e', 'b', 'E a c d e'],
    ['if a := b: c\nelif d: e', 'a', 'b c d e'],
    ['f(a := b)', 'a', 'b f'],
    [
      'match a:\n case [b, *c] | {"k": d, **e} | m.P(f, g=h) as i if j: k\n case _: l',
      'b c d e f h i',
      'a j k l m'
    ],
    ['match = case = type = 1\nmatch(a)', 'case match type', 'a match'],
    ['f"{a!r:>{b}} {c=} {{d}}" "{e}"', '', 'a b c'],
    ['@a.b(c)\ndef f(p: T = d, *q, r=e, **s) -> U: return p, q, r, s, g', 'f', 'T U a c d e g'],
    ['def f(a=a): return a', 'f', 'a'],
    ['def f():\n  print(a)\n  a = 1\n  import b\n  c: int\n  return b, c', 'f', 'int print'],
    ['def f():\n  global a\n  a = 1\n  def g(): return a', 'a f', 'a'],
    ['def f(a):\n  def g():\n    nonlocal a\n    a += b', 'f', 'b'],
    ['f = lambda a, b=c: a + b + d', 'f', 'c d'],
    ['[a for a in a]', '', 'a'],
    ['{a: b for a in c for b in a if d}', '', 'c d'],
    ['sum(a for a in b)', '', 'b sum'],
    ['[b := a for a in c]', 'b', 'c'],
    ['def f(): return [b := a for a in c], b', 'f', 'c'],
    ['class A(B, metaclass=M):\n  x = 1\n  y = x', 'A', 'B M'],
    ['class A:\n  size = size', 'A', 'size'],
    ['class A:\n  x = 1\n  def f(self): return x', 'A', 'x'],
    ['class A:\n  x = y = 1\n  z = [y for _ in x]', 'A', 'y'],
    ['def f[T: B](a: T): return T\ntype L[U] = list[U]', 'L f', 'B list'],
    ['größe = 数据\nﬁt()', 'größe', 'fit 数据'],
    ['def f():\r\n\ta = 1\r\n# note\r\n\treturn a\r\nb = 2', 'b f', ''],
    ['  a = 1\n  b = a', 'a b', 'a']
  ])('%j', bindsAndReads);
});

describe('what the parser would misparse', () => {
  test.each([
    ['def f():\n  with a as (b, c), d as e.g:\n    h = b\n  return h', 'f', 'a d e'],
    ['with (a as b, c as d): pass', 'b d', 'a c'],
    ['a = 1. if b else 2.e3', 'a', 'b'],
    ['def f():\n  yield\n  a = (yield)', 'f', ''],
    ['@a[0].b\ndef f(): pass', 'f', 'a'],
    ['[a for a, *b in c]', '', 'c'],
    ['match a, b:\n case P() if f(): pass', '', 'P a b f'],
    ['a = f"{"; ".join(b)} {c["("]}"\nd = t"{e}"', 'a d', 'b c e'],
    ["a = f\"{b:'>9}\" + 'c'\nd = 1", 'a d', 'b']
  ])('%j', bindsAndReads);
});

describe('IPython', () => {
  test.each([
    ['%time model = build(a)', 'model', 'a build'],
    ['model = %time build(a)', 'model', 'a build'],
    ['%time for a in b: c = a\nd = 1', 'a c d', 'a b'],
    ['%timeit -n 3 -r1 a = f()\nb = 1', 'b', 'f'],
    ['result = %timeit -o f()', 'result', 'f'],
    ['%%timeit a = b\nc = a', '', 'b'],
    ['%%time\na = b', 'a', 'b'],
    ['\n%%capture --no-stderr out\na = b', 'a out', 'b'],
    ['%%capture\n%%bash --out log\na=$b', 'log', ''],
    ['%%writefile {path}\na = b', '', 'path'],
    ['%%html\n<b>a</b>', '', ''],
    ['%%sql\nSELECT a', '', ''],
    ['files = !ls $a {b.c} $$HOME', 'files', 'a b'],
    ["!awk '{print $1}' \\\n  $a\nb = 1", 'b', 'a'],
    ['def f(a):\n  b = !ls $a $c\n  return b', 'f', 'c'],
    ['if a:\n  %cd b\nc = 1', 'c', 'a'],
    ['%store -r a\n%store b', 'a', 'b'],
    ['a.b?\n??c\n%time?', '', ''],
    ['a = (b\n% c\n!= d)', 'a', 'b c d'],
    ['a = b \\\n  %c', 'a', 'b c'],
    ['a = """\n%time b = c\n!ls $d\n"""', 'a', '']
  ])('%j', bindsAndReads);
});
