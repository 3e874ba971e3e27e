"""Runs inside a test's kernel: takes a snapshot, and notes what must never happen meanwhile."""

import sys
from unittest.mock import patch

from IPython import get_ipython
from torch.utils._python_dispatch import TorchDispatchMode

from jupyterlab_cuda_triage.agent import explanations, last_error, leftovers, scene_stop, snapshot


def side_effects(first_line):
    """The user's functions that were called, and the operations that were run on tensors."""
    seen, cells = [], get_ipython().compile._filename_map

    class Operations(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            seen.append(str(func))
            return func(*args, **(kwargs or {}))

    def note(frame, event, _):
        if event == "call" and frame.f_code.co_filename in cells:
            seen.append(f"{frame.f_code.co_name} from {frame.f_back}")

    # Here a fault is not to be taken for a case that cannot be told.
    with Operations(), patch.object(explanations, "explain_or_give_up", explanations.explain):
        sys.setprofile(note)
        try:
            snapshot.take(first_line, with_libraries=False)
        finally:
            sys.setprofile(None)
    return seen


def without_columns(first_line):
    """The explanation as Python 3.8 to 3.10 allow it, whose frames know only their line."""
    with patch.object(scene_stop.Stop, "operation", None):
        return explanations.explain(last_error.chain(first_line))


def start_over():
    """Leaves no variable, cell or error of the notebook before."""
    shell = get_ipython()
    shell.reset(new_session=True)
    shell.compile._filename_map.clear()
    leftovers.release()
