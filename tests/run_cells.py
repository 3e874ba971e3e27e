"""Runs cells in a real kernel for the TypeScript tests. JSON comes in on stdin, and out on stdout.

Each cell's answer is what the browser would get: its count, its outputs, and a snapshot.
"""

import json
import os
import sys
from pathlib import Path

from agent_calls import call_agent
from jupyter_client.manager import start_new_kernel


class Kernel:
    def __init__(self, client):
        self._client = client

    def run(self, code, output_hook=lambda _: None, **options):
        options |= {"output_hook": output_hook, "stop_on_error": False}
        return self._client.execute_interactive(code, **options)["content"]


def answer(kernel, source):
    if source.startswith("agent:"):
        call_agent(kernel, source.removeprefix("agent:"))
        return None
    messages = []
    kernel.run(source, messages.append)
    outputs = [{**m["content"], "output_type": m["msg_type"]} for m in messages]
    count = next(output["execution_count"] for output in outputs if "code" in output)
    errors = [f"{o['ename']}: {o['evalue']}".partition("\n")[0] for o in outputs if "ename" in o]
    error = errors[0] if errors else None
    snapshot = error and call_agent(kernel, "snapshot.take", first_line=error, with_libraries=False)
    return {"count": count, "outputs": outputs, "error": error, "snapshot": snapshot}


def main():
    env = {
        **os.environ,
        "PYTHONPATH": str(Path(__file__).parent.parent / "examples"),
        "IPYTHONDIR": str(Path.cwd() / "ipython"),
        "CUDA_VISIBLE_DEVICES": "",
    }
    manager, client = start_new_kernel(env=env, stdout=sys.stderr)
    try:
        json.dump([answer(Kernel(client), source) for source in json.load(sys.stdin)], sys.stdout)
    finally:
        manager.shutdown_kernel(now=True)


if __name__ == "__main__":
    main()
