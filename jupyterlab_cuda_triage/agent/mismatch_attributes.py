"""Explains what `model.to()` passes over: plain attributes, and an optimiser's state."""

from __future__ import annotations

from typing import Any

from .metadata import attributes, class_name, device_of, is_a, submodules, tensor_property
from .mismatch_arguments import shares_memory
from .mismatch_fixes import device_beside, device_for, edited_line, moved, moved_whole
from .mismatch_operands import Reader, on_cpu
from .scene import Scene
from .scene_bindings import Binding, attribute_bindings, latest
from .scene_source import called_name, within
from .scene_values import is_tensor, items_of
from .scene_wording import explanation, short

_REGISTERED = ("_parameters", "_buffers")


def _find(scene: Scene, tensor: Any) -> tuple[Any, str, Any] | None:
    """The module, the name and the value of the attribute that holds a tensor."""
    inner = (module for outer in scene.modules[:1] for _, module in submodules(outer))
    for module in (*reversed(scene.modules), *inner):
        scene.check_time()
        for name, value in list(attributes(module).items()):
            if type(name) is str and name not in _REGISTERED:
                held = [value, *(item for _, item in items_of(value))]
                if any(is_tensor(item) and shares_memory(item, tensor) for item in held):
                    return module, name, value
    return None


def _registration(binding: Binding, name: str, value: Any) -> tuple[str, str | None]:
    again = "then make the model again"
    if not is_tensor(value):
        return (
            f"Register each tensor with `register_buffer` or in `nn.ParameterList`, {again}.",
            None,
        )
    source, node = binding.source, binding.value
    if tensor_property(value, "requires_grad") and tensor_property(value, "is_leaf"):
        code = f"self.{name} = torch.nn.Parameter({source.quote(node)})"
        return f"Make it a parameter, so that it is moved and trained, {again}.", code
    # A buffer that is not persistent leaves existing checkpoints loadable.
    code = f'self.register_buffer("{name}", {source.quote(node)}, persistent=False)'
    return f"Register it as a buffer, {again}.", None if binding.is_part else code


def _made_while_running(scene: Scene, name: str, made: list[Binding]) -> dict[str, Any] | None:
    for stop in reversed(scene.users):
        for binding in made:
            makers = on_cpu(Reader(binding.source, stop.names).origins(binding.value))
            device = device_beside(stop)
            is_here = binding.function == stop.function and binding.source is stop.source
            if is_here and device and makers and makers[0].is_made:
                call = makers[0].node
                code = edited_line(stop.source, call, moved(stop.source, call, device))
                return explanation(
                    "made-inside",
                    f"`self.{name}` is on the CPU, because `{stop.function}` makes it there",
                    "Moving a model does not move the tensors that its code makes later.",
                    ("Make it on the device of the input.", code),
                    binding.place,
                )
    return None


def plain_attribute(scene: Scene, tensor: Any) -> dict[str, Any] | None:
    found = _find(scene, tensor)
    if not found:
        return None
    module, name, value = found
    made = attribute_bindings(scene, module, name)
    if told := _made_while_running(scene, name, made):
        return told
    path, outer = f"{scene.name_of(module)}.{name}", scene.users[0]
    assigned = latest(scene, outer, path)
    if len(made) == 1 and made[0].function == "__init__" and not assigned:
        shown, fix = f"self.{name}", _registration(made[0], name, value)
    else:
        # A buffer would not help, since whatever assigns it later would bring a CPU tensor again.
        made = assigned or [binding for binding in made if binding.function != "__init__"] or made
        code = f"{path} = {moved_whole(path, value, device_for(outer))}"
        is_reachable = not path.startswith(f"{class_name(module)}.")
        shown, fix = path, ("Move it each time that it is set.", code if is_reachable else None)
    return explanation(
        "plain-attribute",
        f"`{short(shown)}` is on the CPU, because it is a plain attribute of "
        f"`{class_name(module)}`",
        f"Moving a model moves its parameters and buffers, and `{short(path)}` is neither.",
        fix,
        made[0].place if len(made) == 1 else None,
    )


def _stale_state(optimizer: Any) -> str | None:
    """The name of some state on the CPU, whose parameter is on the GPU."""
    state = attributes(optimizer).get("state")
    for parameter, own in list(dict.items(state)) if issubclass(type(state), dict) else ():  # type: ignore[arg-type]
        if is_tensor(parameter) and device_of(parameter) != "cpu":
            for key, value in items_of(own):
                # Counters are meant to stay on the CPU.
                if (
                    is_tensor(value)
                    and tensor_property(value, "ndim")
                    and device_of(value) == "cpu"
                ):
                    return str(key)
    return None


def optimizer_state(scene: Scene) -> dict[str, Any] | None:
    optimizers = [stop.owner for stop in scene.stops if is_a(stop.owner, "torch.optim.Optimizer")]
    key = _stale_state(optimizers[-1]) if optimizers else None
    if not key:
        return None
    name = scene.variable_for(optimizers[-1]) or scene.variable_for(optimizers[0])
    loads = (
        cell.place(node)
        for cell in scene.cells(f"{name}.load_state_dict")
        for node in within(cell.tree)
        if called_name(node) == "load_state_dict" and cell.quote(node).startswith(f"{name}.")
    )
    return explanation(
        "optimizer-state",
        f"`{name or class_name(optimizers[-1])}.state` is on the CPU, but the model is on the GPU",
        f"Its `{key}` was made or loaded before the model was moved, and did not move with it.",
        (
            "Load the state again after the model has moved. Loading puts it beside the weights.",
            name and f"{name}.load_state_dict({name}.state_dict())",
        ),
        next(loads, None),
    )
