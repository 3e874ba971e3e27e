"""Every Python under `python -m jupyterlab_cuda_triage` runs this as it starts."""

# Any Python may run it, so it has no annotations.
# mypy: ignore-errors

import os

_BODY = os.path.join(os.path.dirname(os.path.dirname(__file__)), "agent", "children_site.py")
_names = {"__name__": __name__}
with open(_BODY, "rb") as _file:
    exec(compile(_file.read(), _BODY, "exec"), _names)
_names["start"](__file__, "_cuda_triage_agent", "agent", "children_start")
