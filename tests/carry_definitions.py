"""A cell of definitions, and a later one that checks them. Both run in every supported Python."""

DEFINE = """
import abc, collections, contextlib, dataclasses, enum, functools, inspect, typing, weakref
import xml.dom.minidom
from random import shuffle
T = typing.TypeVar('T')
scale, registry, _private = 2, [], 'kept'
def scaled(x, /, by: int = 1, *, plus=0):
    'Says what it does.'
    return x * scale * by + plus
square = lambda x: x * x
def counter():
    count = 0
    def up():
        nonlocal count
        count += 1
        return up
    return up, lambda: count
up, look = counter(); up()
@functools.lru_cache(maxsize=5)
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
@contextlib.contextmanager
def managed():
    yield scale
@functools.singledispatch
def kind_of(x): return 'other'
kind_of.register(int, lambda x: 'int')
@dataclasses.dataclass(frozen=True)
class Point:
    x: int
    tags: tuple = dataclasses.field(default_factory=tuple)
    limit: typing.ClassVar[int] = 3
class Colour(enum.Enum):
    RED = 1
    BLUE = 2
    def other(self): return Colour(3 - self.value)
class Mode(str, enum.Enum):
    FAST = 'fast'
Bits = enum.IntFlag('Bits', 'A B')
Pair = collections.namedtuple('Pair', 'a b')
class Row(typing.NamedTuple):
    name: str
    size: int = 1
class Options(typing.TypedDict):
    size: int
class Shape(abc.ABC, typing.Generic[T]):
    def __init_subclass__(cls, label):
        registry.append(label)
    @abc.abstractmethod
    def area(self): ...
    def describe(self): return 'shape'
class Square(Shape[int], label='square'):
    def area(self): return 4
    def describe(self): return super().describe() + ' square'
    @functools.cached_property
    def twice(self): return 2 * self.area()
    @classmethod
    def make(cls): return cls()
    @staticmethod
    def sides(): return 4
class Slotted:
    __slots__ = ('a', '__weakref__')
    @property
    def b(self): return self.a
    @b.setter
    def b(self, value): self.a = value
class Counting(type):
    def __init__(cls, *args):
        registry.append(cls.__name__)
class Counted(metaclass=Counting): pass
class Oops(ValueError): pass
class Versioned:
    def version(self): return 1
old = Versioned()
class Versioned:
    def version(self): return 2
slotted = Slotted(); slotted.b = 5
values = [Point(1), Colour.BLUE, Mode.FAST, Bits.A | Bits.B, Pair(1, 2), Row('r'), type(None), ...]
by_colour, shape, error = {Colour.RED: 1, Point(2): 2}, Square(), Oops('x')
loop = []; loop.append(loop); alias = {'loop': loop}; keys = alias.keys()
lookup = collections.defaultdict(lambda: scale, a=1)
queue, weak, live = collections.deque([1], 2), weakref.ref(slotted), globals()
"""

CHECK = """
scale = 10
assert (scaled(1), square(3), lookup['new'], _private) == (10, 9, 10, 'kept')
assert 'x * scale' in inspect.getsource(scaled) and scaled.__doc__ == 'Says what it does.'
before = look()
assert up() is up and look() == before + 1 > 1
assert fib(20) == 6765 and fib.cache_info().maxsize == 5
with managed() as got:
    assert got == 10
assert (kind_of(1), kind_of('')) == ('int', 'other')
assert values == [Point(1), Colour(2), 'fast', Bits(3), (1, 2), Row('r', 1), type(None), ...]
assert dataclasses.asdict(values[0]) == {'x': 1, 'tags': ()} and repr(Point(1))
assert Colour.RED.other() is values[1] is Colour['BLUE'] and len(list(Colour)) == 2
assert by_colour[Colour.RED] + by_colour[Point(2)] == 3 and Mode('fast') is values[2]
assert values[4]._replace(a=3).a == 3 and Options(size=1) == {'size': 1}
assert isinstance(shape, Shape) and inspect.isabstract(Shape) and Shape[str]
assert (shape.describe(), Square.make().twice, shape.sides()) == ('shape square', 8, 4)
assert registry == ['square', 'Counted'] and type(Counted) is Counting
assert weak() is slotted and slotted.b == 5 and not hasattr(slotted, '__dict__')
assert (old.version(), Versioned().version(), type(error)) == (1, 2, Oops)
assert alias['loop'] is loop is loop[0] and list(keys) == ['loop'] and queue.maxlen == 2
assert live is globals() and xml.dom.minidom and shuffle.__self__ is __import__('random')._inst
"""
