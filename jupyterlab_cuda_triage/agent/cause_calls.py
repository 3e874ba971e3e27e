"""Tells what a statement does with models, from the live objects that it names."""

from __future__ import annotations

import ast
import copy
import functools
import inspect
import sys
from typing import Any, Callable, Iterator

from . import cause_code
from .cause_fields import is_dataset, is_lost
from .cause_scope import Scope
from .metadata import is_a

_CHECKED = {"cross_entropy", "nll_loss", "binary_cross_entropy", "one_hot", "embedding", "gather"}
_CHECKED |= {"scatter", "scatter_", "index_select", "take", "backward"}
_RUNS_MODEL = {"forward", "generate", "encode"}
_MAPS = ("apply", "progress_apply", "map")
_MOVES = {"to", "cuda", "cpu", "eval", "train", "half", "float", "requires_grad_"}
_EQUIPMENT = ("torch.nn.Module", "torch.utils.data.DataLoader")


def _reachable(statement: ast.AST, scope: Scope) -> Iterator[tuple[ast.Call, Any]]:
    """Its calls and those of the user's functions that it calls, each with its callee if known."""
    pending = [(call, scope.peek(call.func)) for call in cause_code.calls(statement)]
    seen = set()
    for call, callee in pending:
        yield call, callee
        function = cause_code.users_function(callee)
        if function and function not in seen:
            seen.add(function)
            for inner in cause_code.body_of(function.__code__):
                for each in cause_code.calls(inner):
                    name = cause_code.last_name(each.func)
                    is_plain = isinstance(each.func, ast.Name)
                    owner = type(getattr(callee, "__self__", None))
                    found = (
                        function.__globals__.get(name) if is_plain else getattr(owner, name, None)
                    )
                    pending.append((each, found))


def _is_model(value: object) -> bool:
    return is_a(value, "torch.nn.Module") or is_a(value, "transformers.pipelines.base.Pipeline")


def is_step(statement: ast.stmt, scope: Scope) -> bool:
    """Whether it may run a model, a loss, or a look-up on the GPU."""
    for call, callee in _reachable(statement, scope):
        name = cause_code.last_name(call.func)
        is_method = is_a(getattr(callee, "__self__", None), "torch.nn.Module")
        is_method |= name == "generate"
        is_users = cause_code.users_function(callee)
        if (
            name in _CHECKED
            or _is_model(callee)
            or (is_method and (is_users or name in _RUNS_MODEL))
        ):
            return True
    for call in cause_code.calls(statement):
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        takes_model = any(
            _is_model(scope.peek(each)) for each in given if isinstance(each, ast.Name)
        )
        # As in `nn.CrossEntropyLoss()(logits, y)`.
        is_made = isinstance(call.func, ast.Call) and cause_code.last_name(call.func.func).endswith(
            "Loss"
        )
        if is_made or (takes_model and cause_code.users_function(scope.peek(call.func))):
            return True
    tables = (node.value for node in cause_code.nodes(statement) if isinstance(node, ast.Subscript))
    values = map(scope.peek, tables)
    return any(is_a(value, "torch.Tensor") and value.is_cuda for value in values)


def tokenises(statement: ast.stmt, scope: Scope) -> bool:
    """It only makes a batch of texts, which is then no longer in the kernel's own memory."""
    kind = "transformers.tokenization_utils_base.PreTrainedTokenizerBase"
    callees = [scope.peek(call.func) for call in cause_code.calls(statement)]
    made = (scope.space.now.get(name) for name in cause_code.written(statement))
    is_plain = any(is_a(each, kind) for each in callees) and not is_step(statement, scope)
    return is_plain and any(map(is_lost, made))


def may_use_model(loop: ast.stmt, scope: Scope) -> bool:
    """A loop that only prepares data has no site, and its header is not worth running."""
    has_calls_into = any(
        cause_code.users_function(callee) or cause_code.last_name(call.func) in ("fit", "train")
        for call, callee in _reachable(loop, scope)
    )
    return has_calls_into or is_step(loop, scope)


def trains(statement: ast.stmt, scope: Scope) -> bool:
    return any(
        cause_code.last_name(call.func) == "backward" for call, _ in _reachable(statement, scope)
    )


def _is_equipment(value: object) -> bool:
    return is_dataset(value) or any(is_a(value, kind) for kind in _EQUIPMENT)


def sets_up(statement: ast.stmt, scope: Scope) -> bool:
    """It made a model or a loader that the kernel still has."""
    values = [scope.space.now.get(name) for name in cause_code.written(statement)]
    is_made = any(_is_equipment(each) or is_a(each, "torch.optim.Optimizer") for each in values)
    return isinstance(statement, ast.Assign) and is_made and not trains(statement, scope)


def is_outdated(statements: list[ast.stmt], scope: Scope) -> bool:
    """A model or a loader that it used has since been replaced with another."""
    own = [node for statement in statements for node in cause_code.nodes(statement)]
    for name in cause_code.needed(statements):
        later = scope.changed_since(name)
        if later and later not in own and _is_equipment(scope.space.now.get(name)):
            called = {cause_code.last_name(call.func) for call in cause_code.calls(later)}
            if not called or called - _MOVES:
                return True
    return False


def as_loop(statement: ast.stmt, scope: Scope) -> ast.For | None:
    """The loop that a comprehension, or the `apply` or `map` of a table, stands for."""
    for node in reversed(list(cause_code.nodes(statement))):
        if not isinstance(node, (ast.ListComp, ast.Call)):
            continue
        loop: Any = ast.parse("for _row in rows: function(_row)").body[0]
        if isinstance(node, ast.ListComp) and len(node.generators) == 1:
            each = node.generators[0]
            loop.target, loop.iter, loop.body = each.target, each.iter, [ast.Expr(node.elt)]
            for test in reversed(each.ifs):
                loop.body = [ast.If(test, loop.body, [])]
        elif isinstance(node, ast.Call) and node.args and (rows := _rows_mapped(node, scope)):
            loop.iter, loop.body[0].value.func = rows, node.args[0]
        else:
            continue
        for part in ast.walk(loop := copy.deepcopy(loop)):
            ast.copy_location(part, statement)
        # A comprehension over a model's own layers is part of one step.
        is_over_data = not _is_model(scope.peek(loop.iter)) and not _calls_its_item(loop)
        return loop if is_over_data and is_step(loop, scope) else None
    return None


def _calls_its_item(loop: ast.For) -> bool:
    called = {cause_code.last_name(call.func) for call in cause_code.calls(loop)}
    return bool(called & cause_code.written(loop.target))


def _rows_mapped(call: ast.Call, scope: Scope) -> ast.expr | None:
    if not isinstance(call.func, ast.Attribute) or call.func.attr not in _MAPS:
        return None
    table, options = call.func.value, {each.arg: scope.peek(each.value) for each in call.keywords}
    value = scope.peek(table)
    if is_a(value, "datasets.Dataset") and options.get("batched"):
        size = ast.Constant(options.get("batch_size") or min(len(value), 1000))
        return ast.Call(ast.Attribute(table, "iter", ast.Load()), [size], [])
    if is_a(value, "pandas.DataFrame") and options.get("axis") == 1:
        return ast.Attribute(table, "iloc", ast.Load())
    return table if is_a(value, "datasets.Dataset") or is_a(value, "pandas.Series") else None


def title(statement: ast.stmt) -> str:
    if isinstance(statement, ast.For) and hasattr(ast, "unparse"):
        return f"the loop over `{sys.modules['ast'].unparse(statement.iter)[:60]}`"
    return f"the code at line {statement.lineno}"


def arguments(call: ast.Call, callee: Any, scope: Scope) -> dict[str, Callable[[], dict[str, Any]]]:
    """For each parameter, a way to get what this call gives it. None is evaluated yet."""

    def make(name: str, given: Any) -> dict[str, Any]:
        return {name: scope.evaluate(given) if isinstance(given, ast.expr) else given}

    function = inspect.unwrap(getattr(callee, "__func__", callee))
    first = [callee.__self__] if inspect.ismethod(callee) else []
    named: dict[str, Any] = {each.arg: each.value for each in call.keywords if each.arg}
    for each in call.keywords:
        named.update({} if each.arg else scope.peek(each.value) or {})
    listed: list[Any] = []
    for item in call.args:
        listed += (scope.peek(item.value) or []) if isinstance(item, ast.Starred) else [item]
    try:
        bound = inspect.signature(function).bind_partial(*first, *listed, **named)
    except TypeError:
        return {}
    bound.apply_defaults()
    return {name: functools.partial(make, name, given) for name, given in bound.arguments.items()}
