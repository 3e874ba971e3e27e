"""What the agent has changed in this process. Each version of the agent hands it to the next."""

from __future__ import annotations

from typing import Any

# The names of the modules whose `arm` is in effect.
armed: set[str] = set()
# How things stood when the browser set the variables, if it has.
assignment: dict[str, Any] | None = None
# The latest replay. It keeps the code of the version that began it.
replay: Any = None
# The latest search for a cause, which keeps its code too.
search: Any = None
# The first exceptions of a broken context, whose frames a search reads.
faults: list[BaseException] = []
# What has been carried over restarts: whether this process has `saved`, the `answer` of its
# restore, and the `imports` that it repeated, which its own history does not show.
carried: dict[str, Any] = {}
