"""Which variables hold GPU memory. The walk is bounded, and runs none of the user's code."""

from __future__ import annotations

from typing import Any

from . import allocator, hooks, leftovers
from .metadata import class_name, is_a, storage_of, tensor_property
from .tensor_walk import TensorWalk

MAX_ROWS = 10


class _Accounts:
    """Memory belongs to the first name that reaches it."""

    def __init__(self) -> None:
        self.walk = TensorWalk()
        self._storages: set[int] = set()

    def measure(self, root: Any) -> dict[str, Any]:
        tensors = self.walk.from_root(root)
        new = {key: size for key, size in map(storage_of, tensors) if key not in self._storages}
        self._storages.update(new)
        has_graph = not all(tensor_property(tensor, "is_leaf") for tensor in tensors)
        return {"bytes": sum(new.values()), "graph": has_graph}


def user_variables(shell: Any) -> list[tuple[str, Any]]:
    """Without IPython's own names and its cache of results."""
    cached = leftovers.output_names(shell)
    return [
        (name, value)
        for name, value in list(shell.user_ns.items())
        if type(name) is str and name not in cached and shell.user_ns_hidden.get(name) is not value
    ]


def _rank(value: Any) -> int:
    """A model claims its weights before the optimizer or the trainer that also holds them."""
    kinds = ("torch.nn.Module", "torch.Tensor", "torch.optim.Optimizer")
    return next((rank for rank, kind in enumerate(kinds) if is_a(value, kind)), len(kinds))


def largest() -> dict[str, Any]:
    shell = hooks.ipython()
    accounts = _Accounts()
    rows = [
        {"name": name[:80], "kind": class_name(value)[:80], **found}
        for name, value in sorted(user_variables(shell), key=lambda item: _rank(item[1]))
        for found in [accounts.measure(value)]
        if found["bytes"]
    ]
    rows.sort(key=lambda row: -row["bytes"])
    return {
        "variables": rows[:MAX_ROWS],
        "smaller": sum(row["bytes"] for row in rows[MAX_ROWS:]),
        "traceback": accounts.measure(leftovers.last_error(shell))["bytes"],
        "outputs": accounts.measure(leftovers.outputs(shell))["bytes"],
        "complete": accounts.walk.complete,
        "allocated": (allocator.totals() or {}).get("allocated"),
    }
