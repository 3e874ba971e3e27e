"""Saves and restores in real kernels, as the browser does around a restart."""

import json

from agent_calls import SOURCES, call_agent


def order(kernel_id, **choices):
    return {"kernel": kernel_id, "gpu": True, "settled": [], "skipped": [], "fit": False, **choices}


def run(kernel, code):
    reply = kernel.run(code)
    assert reply["status"] == "ok", "\n".join(reply["traceback"])


def save(kernel, kernel_id=None, **choices):
    return call_agent(kernel, "carry.save", order=order(kernel_id or kernel.id, **choices))


def restore(kernel, kernel_id=None, replace=False):
    where = {"kernel": kernel_id or kernel.id, "replace": replace}
    return call_agent(kernel, "carry.restore", **where)


def carry(kernel, **choices):
    assert save(kernel, **choices) == {"outcome": "saved"}
    kernel.restart()
    return restore(kernel)


def interrupted_at(kernel, names, call, /, messages=None, **arguments):
    """Interrupts when the progress reaches each name. Gives the result, and the progress."""
    request = json.dumps({"sources": SOURCES, "call": call, "arguments": arguments})
    code = f"(lambda s: exec({SOURCES['entry']!r}, s) or s['call']({request!r}))({{}})"
    channel, heard = kernel.send("", silent=True, user_expressions={"reply": code})
    names, progress, reply, is_idle = list(names), [], None, False
    while not (reply and is_idle):
        message = next(heard)
        content = message["content"]
        if messages is not None:
            messages.append(message)
        if message["msg_type"] == "cuda_triage_progress":
            progress.append(content)
            if names[:1] == [content["name"]]:
                names.pop(0)
                kernel.server.call("POST", f"api/kernels/{kernel.id}/interrupt")
        reply = reply or content.get("user_expressions")
        is_idle = is_idle or content.get("execution_state") == "idle"
    channel.shutdown()
    return reply["reply"]["data"]["application/json"]["result"], progress


def watched(kernel, call, /, **arguments):
    """The result, and every message that the kernel sent about the call."""
    messages = []
    return interrupted_at(kernel, [], call, messages, **arguments)[0], messages


def reasons(restored):
    return {each["name"]: each["reason"] for each in restored["lost"]}
