"""The two places where loading goes below pickle's public interface."""

from __future__ import annotations

import pickle
from typing import Any, BinaryIO, Callable

# The file's first pickle. It puts four objects of the loading process into the memo, in the places
# where the pickler had its own four.
PREAMBLE = (
    b"".join(
        pickle.BININT1 + bytes([index]) + pickle.BINPERSID + pickle.MEMOIZE + pickle.POP
        for index in range(4)
    )
    + pickle.NONE
    + pickle.STOP
)


def _guarded_inserts(insert: Callable[..., Any]) -> dict[int, Any]:
    def add_items(loader: Any) -> None:
        items = loader.pop_mark()
        insert(loader.stack[-1], loader.stack[-1].update, items)

    def set_items(loader: Any) -> None:
        items = loader.pop_mark()
        insert(loader.stack[-1], loader.stack[-1].update, list(zip(items[::2], items[1::2])))

    def set_item(loader: Any) -> None:
        value, key = loader.stack.pop(), loader.stack.pop()
        insert(loader.stack[-1], loader.stack[-1].update, [(key, value)])

    def freeze(loader: Any) -> None:
        items = loader.pop_mark()
        loader.append(insert(None, frozenset, items))

    return {
        pickle.ADDITEMS[0]: add_items,
        pickle.SETITEMS[0]: set_items,
        pickle.SETITEM[0]: set_item,
        pickle.FROZENSET[0]: freeze,
    }


def unpickler(file: BinaryIO, given: tuple[Any, ...], insert: Callable[..., Any] | None) -> Any:
    """With `insert`, Python's slow unpickler, which can go on after a key that fails to hash."""
    base: Any = pickle._Unpickler if insert else pickle.Unpickler
    waiting = dict(enumerate(given))
    body: dict[str, Any] = {"persistent_load": lambda _, index: waiting.pop(index)}
    if insert:
        body["dispatch"] = {**base.dispatch, **_guarded_inserts(insert)}
    loader = type("Unpickler", (base,), body)(file)
    loader.load()
    return loader
