"""Chooses the code to check: what failed and what ran before it, or a healthy notebook's cells."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
import traceback
from typing import Any, Iterable, Iterator

from . import cause_code, cause_trainers, hooks, last_error, past_cells
from .cause_loaders import Taps
from .cause_scope import Namespace, Scope
from .cause_site import FAILED, NOT_REACHED, RAN, Site, Step
from .cause_trainers import Frames
from .cause_walk import Place, Walk
from .metadata import is_a
from .shadow import Shadow

# An asynchronous fault can come to light some cells after the one that caused it.
_EARLIER_CELLS = 5
_CELLS_AHEAD = 3


def _frames(failure: BaseException) -> Frames:
    """Where cleaning up after the fault raised another error, those that led to the first."""
    frames: Frames = []
    for link in last_error.links(failure):
        inner = list(traceback.walk_tb(link.__traceback__))
        outer = [frame for frame, _ in frames]
        if not frames or (inner and inner[0][0] in outer):
            frames = frames[: outer.index(inner[0][0]) if frames else 0] + inner
    return frames


class Origins:
    def __init__(self, shadow: Shadow, taps: Taps) -> None:
        self._taps, self._walk = taps, Walk(taps)
        self.space = Namespace(shadow, taps, hooks.ipython().user_ns)
        self._sources = past_cells.sources(hooks.ipython())
        self._cells = {count: cause_code.parse_cell(text) for count, text in self._sources.items()}

    def _scopes(self, failed: int | None = None, line: float = math.inf) -> dict[int | None, Scope]:
        """The scope at the start of each cell that has run, and under None, the scope now."""
        scope, starts = Scope(self.space), {}
        for count, statements in self._cells.items():
            last = line if count == failed else math.inf
            starts[count] = scope
            self.space.note(statements, last)
            for statement in statements:
                scope = scope.after(statement, True) if statement.lineno < last else scope
        return {None: scope, **starts}  # type: ignore[dict-item]

    def after_failure(self, count: int | None, error: str) -> Iterator[Iterable[Site]]:
        """Groups of sites. A later group matters only if the earlier ones had nothing to check."""
        count = count if count in self._cells else max(self._cells, default=0)
        if not count:
            return
        failure = last_error.recall(error, count)
        frames = _frames(failure) if failure else []
        cells = [at for at, (frame, _) in enumerate(frames) if frame.f_locals is self.space.now]
        is_wrapped = cause_code.WRAPPING_MAGIC.match(self._sources[count])
        at = cells[-1 if is_wrapped else 0] if cells else None
        place = Place(math.inf, []) if at is None else Place(frames[at][1], frames[at + 1 :])
        scopes = self._scopes(count, place.line)
        found = self._walk.sites(self._cells[count], scopes[count], place)
        if not any(site.standing == FAILED and site.shape != "once" for site in found):
            found = [*self._in_frames(place.frames, scopes[None]), *found]
        earlier = sorted((each for each in self._cells if each < count), reverse=True)
        groups = (
            self._walk.sites(self._cells[each], scopes[each], Place(math.inf, []))[::-1]
            for each in earlier[:_EARLIER_CELLS]
        )
        # The first work on the GPU in this cell may only have met the fault of the last one.
        yield itertools.chain(
            sorted(found, key=lambda site: site.standing),
            itertools.chain.from_iterable(itertools.islice(groups, 1)),
        )
        yield from groups
        yield self._guessed()

    def _in_frames(self, frames: Frames, notebook: Scope) -> list[Site]:
        """For a loop that the cell reaches through a library, a script or a callback."""
        for at, (frame, line) in enumerate(frames):
            code, inner = frame.f_code, frames[at + 1 :]
            owner, method = frame.f_locals.get("self"), code.co_name
            given = functools.partial(_first_of, frame.f_locals)
            if found := cause_trainers.of_trainer(owner, method, given, FAILED, inner, self._taps):
                return found
            loops = [
                node
                for each in cause_code.body_of(code)
                for node in cause_code.nodes(each)
                if isinstance(node, cause_code.LOOPS)
            ]
            is_in_loop = any(Place(line, []).of(loop) == FAILED for loop in loops)
            if is_in_loop and not frame.f_globals.get("__name__", "").startswith(
                ("IPython", "torch.")
            ):
                scope = self._walk.scope_of(
                    code, {**frame.f_globals, **frame.f_locals}, notebook, line
                )
                found = self._walk.sites(cause_code.body_of(code), scope, Place(line, inner))
                # A library's loops over layers or tokens are no steps.
                is_library = last_error.is_library(code.co_filename)
                shapes = ("loader",) if is_library else ("loader", "training")
                if any(site.standing == FAILED and site.shape in shapes for site in found):
                    return found
        return []

    def before_a_run(self, cells: list[str]) -> Iterator[list[Site]]:
        scopes = self._scopes()
        counts = {text.strip(): count for count, text in self._sources.items()}
        last_run = max((at for at, text in enumerate(cells) if text.strip() in counts), default=-1)
        ahead = scopes[None]
        found: list[Site] = []
        for at, text in enumerate(cells[: last_run + 1 + _CELLS_AHEAD]):
            statements, count = cause_code.parse_cell(text), counts.get(text.strip())
            if count:
                sites = self._walk.sites(self._cells[count], scopes[count], Place(math.inf, []))
                sites = [dataclasses.replace(site, has_passed=True) for site in sites]
            else:
                sites = self._walk.sites(statements, ahead, Place(0, [], RAN))
            found = [*sites, *found]
            for statement in statements if at > last_run else []:
                ahead = ahead.after(statement, False)
        yield found
        yield self._guessed()

    def _guessed(self) -> list[Site]:
        """With no code to go by: a trainer's own data, or each loader against the one model."""
        named = {name: value for name, value in self.space.now.items() if name[0] != "_"}
        found = []
        for value in named.values():
            found += cause_trainers.of_trainer(value, "train", lambda *_: None, RAN, [], self._taps)
        modules = {id(value): value for value in named.values() if is_a(value, "torch.nn.Module")}
        inner = {id(part) for each in modules.values() for part in list(each.modules())[1:]}
        whole = [each for key, each in modules.items() if key not in inner]
        models = [each for each in whole if any(True for _ in each.parameters())]
        losses = [each for each in whole if type(each).__name__.endswith("Loss")]
        has_no_code = not found and not self._walk.has_met_site
        for name, loader in named.items() if has_no_code and len(models) == 1 else []:
            if is_a(loader, "torch.utils.data.DataLoader"):
                step = Step(functools.partial(_usual_step, models[0], losses[-1:], loader))
                prepare = functools.partial(lambda ready: ready, step)
                found.append(
                    Site(prepare, NOT_REACHED, f"a usual step on `{name}`", "loader", True)
                )
        return found


def _first_of(values: Any, *names: Any) -> Any:
    """The first of the named variables that is set."""
    return next((values[name] for name in names if values.get(name) is not None), None)


def _usual_step(model: Any, losses: list[Any], loader: Any, *_: Any) -> None:
    batch = next(iter(loader))
    if hasattr(batch, "keys"):
        model(**batch)
    else:
        output = model(*batch[:-1])
        for loss in losses:
            loss(output, batch[-1])
