"""Calls the agent in a real kernel as the browser does: as text, in a silent request."""

import json
from pathlib import Path

from jupyterlab_cuda_triage import agent

SOURCES = {
    file.stem: file.read_text()
    for file in Path(agent.__file__).parent.glob("*.py")
    if file.stem != "__init__"
}


def send(kernel, **request):
    run = f"exec({SOURCES['entry']!r}, s) or s['call']({json.dumps(request)!r})"
    reply = kernel.run("", silent=True, user_expressions={"reply": f"(lambda s: {run})({{}})"})
    return reply["user_expressions"]["reply"]["data"]["application/json"]


def call_agent(kernel, call, /, agent_sources=SOURCES, **arguments):
    answer = send(kernel, sources=agent_sources, call=call, arguments=arguments)
    assert "error" not in answer, answer["error"]
    return answer["result"]
