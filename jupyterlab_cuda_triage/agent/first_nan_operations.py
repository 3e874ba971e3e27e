"""What one of PyTorch's operations reads and writes, going by its schema."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

# These change how a tensor looks at its memory, and compute nothing.
_NO_VALUES = {"set", "resize", "resize_as", "unsafe_view", "record_stream", "local_scalar_dense"}
# In place, these do not read what they replace.
_OVERWRITING = {"copy", "fill", "zero", "normal", "uniform", "bernoulli", "random", "exponential"}
# These work element by element, though some releases do not tag them so.
_ELEMENTWISE = {"to", "to_copy", "copy", "clone", "where", "masked_fill", "floor_divide", "rsub"}
# Batch normalisation updates these, and its schema does not say so.
_UNDECLARED_WRITES = ("running_mean", "running_var")
_OVER_LISTS = ("_foreach_", "_fused_adam", "_fused_adagrad", "_fused_sgd", "_amp_foreach_")


class Operation(NamedTuple):
    # As a user would write it: "sqrt" for `sqrt_` and `_foreach_sqrt` too.
    name: str
    parameters: tuple[str, ...]
    written: tuple[str, ...]
    # The parameters whose values play no part in the result.
    unread: tuple[str, ...]
    computes: bool
    elementwise: bool
    # It does the same for each item of its lists, as an optimiser's operations do.
    over_lists: bool

    def bind(self, args: Any, kwargs: dict[str, Any]) -> dict[str, Any]:
        return dict(zip(self.parameters, args), **kwargs)

    def inputs(self, arguments: dict[str, Any]) -> dict[str, Any]:
        # With beta=0, addmm and its kin ignore their first operand, which is often `empty`.
        ignored = ("self",) if self.name.endswith("mm") and arguments.get("beta") == 0 else ()
        return {k: v for k, v in arguments.items() if k not in self.unread and k not in ignored}

    def parts(self, arguments: dict[str, Any]) -> list[dict[str, Any]]:
        """The calls that this one stands for, so that one weight is not blamed for another."""
        if not self.over_lists:
            return [arguments]
        lists = {k: v for k, v in arguments.items() if isinstance(v, (list, tuple)) and v}
        count = min(map(len, lists.values()), default=0)
        return [{**arguments, **{k: v[i] for k, v in lists.items()}} for i in range(count)]


def _is_only_a_view(torch: Any, func: Any) -> bool:
    """In inference mode `to` and `reshape` arrive whole. They are called views, but may copy."""
    composite = torch._C._dispatch_has_kernel_for_dispatch_key
    return bool(func.is_view) and not composite(func.name(), "CompositeImplicitAutograd")


@functools.lru_cache(maxsize=None)
def operation_of(torch: Any, func: Any) -> Operation:
    full_name, parameters = func.overloadpacket.__name__, func._schema.arguments
    name = full_name.replace("_foreach_", "_").strip("_")
    tags = {tag.name for tag in func.tags}
    declared = [p for p in parameters if p.alias_info and p.alias_info.is_write]
    unread = [p.name for p in declared if p.kwarg_only or name in _OVERWRITING]
    if name.endswith("_like") or name.startswith("new_") or name in _OVERWRITING - {"normal"}:
        unread.append("self")
    over_lists = full_name.startswith(_OVER_LISTS)
    names = tuple(p.name for p in parameters)
    passive = name in _NO_VALUES or "inplace_view" in tags or _is_only_a_view(torch, func)
    return Operation(
        name=name,
        parameters=names,
        written=(*(p.name for p in declared), *(n for n in names if n in _UNDECLARED_WRITES)),
        unread=tuple(unread),
        # `lift_fresh` is how an array or a list becomes a tensor.
        computes=name == "lift_fresh" or not passive,
        elementwise="pointwise" in tags
        or name in _ELEMENTWISE
        or (over_lists and name not in ("norm", "max", "powsum")),
        over_lists=over_lists,
    )
