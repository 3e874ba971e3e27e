"""How one cell of a replay went."""

from __future__ import annotations

import re
import sys
import time
from typing import Any

from . import cpu_run_blame, hooks, in_force, last_error, past_cells
from .interrupts import InterruptWatch
from .last_error import GUARDED_ON_CPU


def _essence(summary: str) -> str:
    """Addresses and sizes change from run to run."""
    return re.sub(r"0x[\da-f]+|\d+", "", summary.partition("\n")[0][:200], flags=re.IGNORECASE)


def _is_earlier_error(error: BaseException, step: dict[str, Any]) -> bool:
    name, earlier = type(error).__name__, step["error"]
    # The CPU raised this by itself the first time. A guard now gets there first, in other words.
    on_cpu = bool(vars(error).get(GUARDED_ON_CPU))
    if earlier is None:
        # In the CPU run, that is where the GPU's values are too.
        return on_cpu and step.get("unsure", False) and "cpu_run" not in in_force.armed
    reworded = on_cpu and earlier.startswith(f"{name}:")
    return reworded or _essence(f"{name}: {error}") == _essence(earlier)


class RunningStep:
    def __init__(self, step: dict[str, Any], caught: dict[str, Any] | None) -> None:
        """`caught` is the bad value that an earlier step of a CPU run went on after."""
        self._step, self._caught = step, caught
        cpu_run_blame.take_noted()
        self._last_value = getattr(sys, "last_value", None)
        self._interrupts = InterruptWatch()
        self.facts: dict[str, Any] = {
            "count": len(hooks.ipython().history_manager.input_hist_raw),
            "startedAt": time.time() * 1000,
            "duration": None,
            "outcome": "running",
            "asBefore": False,
            "raised": None,
            "errors": [],
        }

    def _error(self, result: Any) -> BaseException | None:
        raised = result and (result.error_in_exec or result.error_before_exec)
        # %run and %%capture show an error, and then report success. pytest sets `last_value` too.
        shown = getattr(hooks.ipython(), "_last_traceback", None)
        latest = getattr(sys, "last_value", None)
        return raised or (latest if shown and latest is not self._last_value else None)

    def end(self, result: Any) -> None:
        error = self._error(result)
        interrupted = self._interrupts.close() or isinstance(error, KeyboardInterrupt)
        self.facts.update(
            count=getattr(result, "execution_count", None) or self.facts["count"],
            duration=time.time() * 1000 - self.facts["startedAt"],
            outcome="interrupted" if interrupted else "ok" if error is None else "failed",
            asBefore=not interrupted and (error is None or _is_earlier_error(error, self._step)),
        )
        if error is not None:
            self.facts.update(
                raised=past_cells.as_output(error),
                errors=[last_error.describe(link) for link in last_error.links(error)],
            )
            if "cpu_run" in in_force.armed:
                self.facts["cpuRunsOwn"] = cpu_run_blame.doubt(error)
        noted = cpu_run_blame.take_noted()
        ended_in_it = error is not None and self.facts.get("cpuRunsOwn") is None
        caught = self._caught if ended_in_it else noted or self._caught
        if caught:
            self.facts["caught"] = caught
