"""Runs the cells in a JSON list on stdin in one real kernel, and prints each cell's outputs."""

from __future__ import annotations

import json
import sys
from typing import Any

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.manager import start_new_kernel

END = "<end of cell>"
# What native code writes can arrive after the cell has ended, so a mark follows it down the pipe.
MARK = f"import os; os.write(1, b'{END}'); _ = os.write(2, b'{END}')"


def run(client: BlockingKernelClient, source: str) -> list[dict[str, Any]]:
    client.execute(source, stop_on_error=False)
    client.execute(MARK, store_history=False)
    outputs = []
    marks = 0
    while marks < 2:
        message = client.get_iopub_msg(timeout=120)
        kind, content = message["msg_type"], message["content"]
        if kind == "stream":
            marks += content["text"].count(END)
            content["text"] = content["text"].replace(END, "")
        if kind in ("stream", "error", "display_data", "execute_result"):
            outputs.append({**content, "output_type": kind})
    return outputs


if __name__ == "__main__":
    cells = json.load(sys.stdin)
    manager, client = start_new_kernel(stdout=sys.stderr)
    try:
        json.dump([run(client, source) for source in cells], sys.stdout)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
