"""Really runs generated notebooks, and plans for them, for the planner's differential test.

Each line of stdin is a JSON request, and each line of stdout its answer. One process plays all
the kernels: a restart is a real save, an emptied namespace and a real restore.
"""

import builtins
import collections
import contextlib
import json
import os
import random
import sys
import warnings

import numpy as np
import pandas as pd
import simulated_gpu
import torch
from IPython.core.interactiveshell import InteractiveShell

from jupyterlab_cuda_triage.agent import carry, carry_file, carry_names, carry_survey, in_force

ANSWERS = sys.stdout
NAMESPACE = InteractiveShell.instance().user_ns
KERNEL = f"needs-{os.getpid()}"
ORDER = {"kernel": KERNEL, "gpu": False, "settled": [], "skipped": [], "fit": False}
# No survey may depend on how busy the machine is.
carry_survey.SECONDS = 600


def data_of(value, depth=0):
    """All that a value holds, as JSON."""
    if depth > 8:
        return "..."
    if isinstance(value, torch.Tensor):
        return [str(value.dtype), repr(value.detach().cpu().tolist())]
    if isinstance(value, (np.ndarray, np.generic)):
        return repr(value.tolist())
    if isinstance(value, (pd.DataFrame, pd.Series)):
        return repr(value.to_dict())
    if isinstance(value, dict):
        return {str(key): data_of(item, depth + 1) for key, item in value.items()}
    if isinstance(value, (list, tuple, collections.deque)):
        return [data_of(item, depth + 1) for item in value]
    if isinstance(value, (torch.nn.Module, torch.optim.Optimizer)):
        return data_of(value.state_dict(), depth + 1)
    if isinstance(value, np.random.Generator):
        return repr(value.bit_generator.state)
    if type(value).__module__ == "__main__":
        return data_of(vars(value), depth + 1)
    if isinstance(value, type) and value.__module__ == "__main__":
        return {name: data_of(item) for name, item in vars(value).items() if name[0] != "_"}
    return repr(value) if isinstance(value, (int, float, str, type(None))) else type(value).__name__


def run(source):
    """What the cell printed, then the kind of error that ended it, if any."""
    printed = []
    builtins.print = lambda *values: printed.append(data_of(values))
    try:
        exec(compile(source, "<cell>", "exec"), NAMESPACE)
    except Exception as error:
        return printed, type(error).__name__
    return printed, None


def new_process():
    for name in carry_names.variables():
        del NAMESPACE[name]
    in_force.carried.clear()
    torch.set_default_dtype(torch.float32)
    random.seed()
    np.random.seed()
    torch.manual_seed(random.getrandbits(32))


def run_all(sources):
    new_process()
    return [run(source) for source in sources]


def restart():
    """The names that were lost."""
    carry.save(ORDER)
    new_process()
    return [each["name"] for each in carry.restore(KERNEL, False).get("lost", [])]


def run_plan(steps, stops_at_error=False):
    """As in a real replay, the names are bound again even where the plan is cut short."""
    kept = dict(NAMESPACE)
    outcomes = []
    for step in steps:
        if not (stops_at_error and any(error for _, error in outcomes)):
            outcomes.append(run(step["code"]))
        NAMESPACE.update({name: kept[name] for name in step["rebinds"]})
    return outcomes


def first_run(sources):
    errors = [error for _, error in run_all(sources)]
    before = carry_survey.read(False)
    return {"errors": errors, "before": before, "lost": restart(), "after": carry_survey.read(True)}


def replay(sources, steps):
    run_all(sources)
    restart()
    return run_plan(steps)[-1]


def full_plan(sources):
    return run_all(sources)[-1]


def all_data():
    return {name: data_of(value) for name, value in carry_names.variables().items()}


def rebuild(sources, steps):
    run_all(sources)
    original = all_data()
    restart()
    kept = all_data()
    errors = [error for _, error in run_plan(steps, stops_at_error=True)]
    now = all_data()
    return {
        "errors": errors,
        "changed": [name for name in kept if kept[name] != now.get(name)],
        "names": list(now),
        "asBefore": [name for name in now if now[name] == original.get(name)],
    }


def main():
    warnings.simplefilter("ignore")
    simulated_gpu.install()
    # Each save would start a program that waits to clean up after it.
    carry_file.reaped = lambda *_: contextlib.nullcontext()
    calls = {call.__name__: call for call in (first_run, replay, full_plan, rebuild)}
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        ANSWERS.write(json.dumps(calls[name](*arguments)) + "\n")
        ANSWERS.flush()


if __name__ == "__main__":
    main()
