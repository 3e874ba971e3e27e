"""The sites inside Hugging Face's Trainer, Lightning and fastai, which own their loops."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
from types import FrameType
from typing import Any, Callable, Iterator, List, Tuple

from . import cause_code
from .cause_loaders import Source, Taps
from .cause_scope import Scope
from .cause_site import FAILED, NOT_REACHED, Site, Step
from .metadata import is_a

Frames = List[Tuple[FrameType, int]]
# The stage of a run ("train", "val" or "test"), and a way to prepare its step.
Stage = Tuple[str, Callable[[], Step]]
_Given = Callable[..., Any]

_EVALUATING = {"evaluation_loop", "_evaluation_step", "_do_epoch_validate"}
_LIGHTNING_STAGES = {"fit": ("train", "val"), "validate": ("val",), "test": ("test",)}
_LIGHTNING_STEPS = {"train": "training_step", "val": "validation_step", "test": "test_step"}
_FASTAI_RUNS = ("fit", "fine_tune", "lr_find", "validate", "get_preds")


def _hugging_face(trainer: Any, method: str, given: _Given, _: Taps) -> Iterator[Stage]:
    def prepare(stage: str, dataset: Any) -> Step:
        # Accelerate's wrapper would move each batch, and share out its rows.
        trainer.accelerator.prepare = lambda loader: loader
        is_training = stage == "train"
        loader = (
            trainer.get_train_dataloader() if is_training else trainer.get_test_dataloader(dataset)
        )

        def run(*_: Any) -> None:
            batch = next(iter(loader))
            if not is_training:
                trainer.prediction_step(trainer.model, batch, True)
            elif cause_code.users_function(trainer.training_step):
                trainer.training_step(trainer.model, batch)
            else:
                trainer.compute_loss(trainer.model, trainer._prepare_inputs(batch))

        return Step(run, {"trainer": trainer}, known_as=dataset)

    if method not in ("train", "evaluate", "predict"):
        return
    if method == "train":
        yield "train", functools.partial(prepare, "train", trainer.train_dataset)
    chosen = None if method == "train" else given(0, "eval_dataset", "test_dataset")
    chosen = trainer.eval_dataset if chosen is None else chosen
    for dataset in chosen.values() if isinstance(chosen, dict) else [chosen]:
        if dataset is not None:
            yield "val", functools.partial(prepare, "val", dataset)


def _lightning(trainer: Any, method: str, given: _Given, _: Taps) -> Iterator[Stage]:
    if method not in _LIGHTNING_STAGES:
        return
    model = given(0, "model")
    model = trainer.lightning_module if model is None else model
    first = given(1, "train_dataloaders", "dataloaders", "datamodule")
    holder = first if hasattr(first, "train_dataloader") else model

    def loader_for(stage: str) -> Any:
        if holder is model and first is not None:
            return given(2, "val_dataloaders") if (method, stage) == ("fit", "val") else first
        with contextlib.suppress(AttributeError, TypeError, ValueError):
            return getattr(holder, f"{stage}_dataloader")()
        holder.setup(method)
        return getattr(holder, f"{stage}_dataloader")()

    def prepare(stage: str) -> Step:
        loader, step = loader_for(stage), getattr(model, _LIGHTNING_STEPS[stage])
        model.log = model.log_dict = lambda *_, **__: None
        count = min(len(inspect.signature(step).parameters), 2)

        def run(*_: Any) -> None:
            batch = next(iter(loader[0] if isinstance(loader, list) else loader))
            for hook in (holder.on_before_batch_transfer, holder.on_after_batch_transfer):
                batch = hook(batch, 0)
            step(*(batch, 0)[:count])

        return Step(run, {"model": model})

    def is_written(owner: Any, name: str) -> bool:
        return "lightning." not in getattr(owner, name).__func__.__module__

    for stage in _LIGHTNING_STAGES[method]:
        has_rows = is_written(holder, f"{stage}_dataloader") or (
            first is not None and holder is model and loader_for(stage) is not None
        )
        if has_rows and is_written(model, _LIGHTNING_STEPS[stage]):
            yield stage, functools.partial(prepare, stage)


def _fastai(learner: Any, method: str, _: _Given, taps: Taps) -> Iterator[Stage]:
    def prepare(loader: Any) -> Step:
        loader.before_iter()
        source = Source(
            loader.dataset,
            range(loader.n),
            lambda rows: [loader.do_item(row) for row in rows],
            lambda samples: loader.after_batch(loader.do_batch(samples)),
            loader.bs,
            workers=loader.fake_l.num_workers,
        )

        def run(*_: Any) -> None:
            batch = taps.batch_of(source)
            inputs = getattr(learner.dls, "n_inp", max(len(batch) - 1, 1))
            learner.loss_func(learner.model(*batch[:inputs]), *batch[inputs:])

        def run_plain(*_: Any) -> None:
            *inputs, target = next(iter(loader))
            learner.loss_func(learner.model(*inputs), target)

        return Step(run if hasattr(loader, "do_item") else run_plain, {"learn": learner})

    if method.startswith(_FASTAI_RUNS):
        stages = list(zip(("train", "val"), learner.dls.loaders))
        for stage, loader in stages[method in ("validate", "get_preds") :]:
            if len(loader.dataset):
                yield stage, functools.partial(prepare, loader)


_KINDS = {
    "transformers.trainer.Trainer": _hugging_face,
    "lightning.pytorch.Trainer": _lightning,
    "pytorch_lightning.Trainer": _lightning,
    "fastai.learner.Learner": _fastai,
}


def of_trainer(
    trainer: Any, method: str, given: _Given, standing: int, frames: Frames, taps: Taps
) -> list[Site]:
    adapter = next((each for kind, each in _KINDS.items() if is_a(trainer, kind)), None)
    stages = list(adapter(trainer, method, given, taps)) if adapter else []
    was_evaluating = any(frame.f_code.co_name in _EVALUATING for frame, _ in frames)
    found = []
    for stage, prepare in stages:
        is_other = standing == FAILED and len(stages) > 1 and (stage == "train") == was_evaluating
        what = "training" if stage == "train" else "evaluation"
        title = f"the {what} step of `{type(trainer).__name__}`"
        found.append(Site(prepare, NOT_REACHED if is_other else standing, title, "loader"))
    return found


def sites(call: ast.Call, scope: Scope, standing: int, frames: Frames, taps: Taps) -> list[Site]:
    if not isinstance(call.func, ast.Attribute):
        return []

    def given(position: int, *names: str) -> Any:
        named = (each.value for each in call.keywords if each.arg in names)
        node = next(iter([*call.args[position : position + 1], *named]), None)
        return scope.evaluate(node) if node else None

    owner = call.func.value
    # As in `Trainer(...).fit(model)`, where only the failing frames still have it.
    is_inline = isinstance(owner, ast.Call) and standing == FAILED
    held = (
        frame.f_locals.get("self")
        for frame, _ in frames
        if frame.f_code.co_name == getattr(call.func, "attr", "")
    )
    trainer = next(held, None) if is_inline else scope.peek(owner)
    return of_trainer(trainer, call.func.attr, given, standing, frames, taps)
