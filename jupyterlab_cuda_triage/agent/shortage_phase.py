"""Whether the failing code was training or evaluating, from its frames and its source."""

from __future__ import annotations

import ast
import re
from types import FunctionType
from typing import Any

from .metadata import attributes, is_a
from .scene import Scene
from .scene_source import LOOPS, called_name, heading, root_name, within
from .scene_stop import Stop
from .scene_values import is_tensor

_USES_GRADIENTS = {"backward", "grad", "manual_backward"}
_ENDS_GRAPH = {"argmax", "argmin", "argsort", "detach", "item", "tolist"}
_LIBRARY_TRAINING = {"backward", "training_step", "optimizer_step", "_do_grad_opt"}
_LIBRARY_EVALUATION = {"evaluation_loop", "prediction_step", "_evaluation_step"}
_EVALUATION_WORD = re.compile(
    r"(?<![a-z])(?:val(?:id\w*)?|test|eval\w*|predict\w*|infer\w*)(?![a-z])"
)


def outside_forward(scene: Scene) -> list[Stop]:
    """The user's frames that drive the model, innermost first."""
    return [stop for stop in reversed(scene.users) if stop not in scene.forward]


def is_in_backward(scene: Scene) -> bool:
    return any(stop.function == "backward" and not stop.is_users for stop in scene.stops)


def innermost_loop(stop: Stop) -> Any:
    parts = [node for part in heading(stop.statement) for node in ast.walk(part)]
    loops = [node for node in (*stop.enclosing, *parts) if isinstance(node, LOOPS)]
    return loops[-1] if loops else None


def _uses_gradients(stop: Stop, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    callee = stop.value(node.func)
    inner = callee.__code__.co_names if type(callee) is FunctionType else ()
    return bool(_USES_GRADIENTS & {called_name(node), *inner})


def _truth(stop: Stop, test: Any) -> bool | None:
    """The value of a plain test, such as `phase == "train"`."""
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], (ast.Eq, ast.NotEq)):
        one, other = stop.value(test.left), stop.value(test.comparators[0])
        is_plain = type(one) is str and type(other) is str
        return (one == other) == isinstance(test.ops[0], ast.Eq) if is_plain else None
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.IsNot):
        test = test.left if stop.source.quote(test.comparators[0]) == "None" else test
    if isinstance(test, ast.Name) and stop.names.get(test.id, stop) is None:
        return False
    value = stop.value(test)
    return value if type(value) is bool else None


def _is_skipped(stop: Stop, node: Any) -> bool:
    branches = (n for n in stop.source.statements_at(node.lineno) if isinstance(n, ast.If))
    return any(
        _truth(stop, branch.test) is (node.lineno > (branch.body[-1].end_lineno or 0))
        for branch in branches
    )


def has_backward(stop: Stop, block: Any) -> bool:
    return any(_uses_gradients(stop, node) for node in within(block))


def _next_use(scene: Scene) -> str | None:
    """What the code does next with gradients, in the order in which it would run.

    That is a backward() in the failing "loop" or "later", or a switch back to "train" mode first.
    """
    for stop in outside_forward(scene):
        loop = innermost_loop(stop)
        looped = [n for n in within(loop) if isinstance(n, ast.Call)] if loop else []
        looped.sort(key=lambda node: node.lineno < stop.line)
        later = (n for n in within(stop.scope) if isinstance(n, ast.Call) and n.lineno >= stop.line)
        for node in (*looped, *later):
            if _uses_gradients(stop, node) and not _is_skipped(stop, node):
                return "later" if loop and node not in looped else "loop"
            model = (
                stop.value(node.func.value)
                if called_name(node) == "train" and hasattr(node.func, "value")
                else None
            )
            if attributes(model).get("training") is False and not _is_skipped(stop, node):
                return "train" if has_backward(stop, stop.scope) else None
        # A comprehension's frame is followed by that of the line that holds it.
        if loop and not stop.function.endswith(("comp>", "expr>")):
            break
    return None


def _library_phase(scene: Scene) -> bool | None:
    """True or False where a library's own frames say whether it was training."""
    for stop in reversed(scene.stops):
        if is_a(stop.owner, "torch.optim.Optimizer") or stop.function in _LIBRARY_TRAINING:
            return True
        if stop.function in _LIBRARY_EVALUATION:
            return False
    return None


def _is_named_evaluation(scene: Scene) -> bool:
    for stop in outside_forward(scene):
        loop = innermost_loop(stop)
        data = stop.source.quote(loop.iter) if isinstance(loop, ast.For) else ""
        if _EVALUATION_WORD.search(f"{stop.function} {data}".lower()):
            return True
        if loop:
            break
    return False


def result_goes_backward(scene: Scene) -> bool:
    """Whether a caller, however far out, calls backward() on what its failing line gives."""
    for stop in outside_forward(scene):
        targets = getattr(stop.statement, "targets", [])
        results = {
            node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)
        }
        for node in within(stop.scope):
            if (
                called_name(node) == "backward"
                and node.lineno >= stop.line
                and not _is_skipped(stop, node)
            ):
                read = {getattr(part, "id", None) for part in ast.walk(node)}
                if node.lineno == stop.line or read & results:
                    return True
    return False


def is_training(scene: Scene) -> bool:
    known = _library_phase(scene)
    if known is not None:
        return known
    backward = _next_use(scene)
    return (
        backward == "loop"
        or result_goes_backward(scene)
        or (backward == "later" and not _is_named_evaluation(scene))
    )


def _drops_graph(scene: Scene) -> bool:
    """Whether the failing line is such as `labels = model(x).argmax(1)`, which has no gradient."""
    stops = outside_forward(scene)
    if not stops or not scene.forward or not isinstance(stops[0].statement, (ast.Assign, ast.Expr)):
        return False
    node, is_ended = stops[0].statement.value, False
    while isinstance(node, (ast.Call, ast.Attribute, ast.Subscript)):
        if isinstance(node, ast.Call) and stops[0].value(node.func) is scene.forward[0].owner:
            return is_ended
        is_ended = is_ended or called_name(node) in _ENDS_GRAPH
        if called_name(node) in _ENDS_GRAPH and root_name(node.func) == "torch" and node.args:  # type: ignore[union-attr]
            node = node.args[0]  # type: ignore[union-attr]
        else:
            node = node.func if isinstance(node, ast.Call) else node.value
    return False


def _reads_test_data(scene: Scene) -> bool:
    read = (pair for stop in outside_forward(scene)[:1] for pair in stop.references())
    return any(is_tensor(value) and _EVALUATION_WORD.search(name.lower()) for name, value in read)


def evaluation_signs(scene: Scene, models: list[Any]) -> list[str]:
    """What shows that the failing code has no use for gradients. Empty where it may have one."""
    dropped = ["dropped"] if _drops_graph(scene) else []
    if is_training(scene):
        return dropped
    model = scene.forward[0].owner if scene.forward else None
    # A loss keeps no mode of its own, so the model before it is asked.
    if model is None or is_a(model, "torch.nn.modules.loss._Loss"):
        model = next((m for m in models if not is_a(m, "torch.nn.modules.loss._Loss")), None)
    signs = ["mode"] if attributes(model).get("training") is False else []
    # A backward() after the switch could still be one of this step's results.
    signs += ["switch"] if signs and _next_use(scene) == "train" else []
    is_named = _is_named_evaluation(scene) or _reads_test_data(scene)
    return signs + dropped + (["name"] if is_named else [])
