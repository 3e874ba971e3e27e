"""Saves and restores in real kernels, as the browser does around a restart."""

from agent_calls import call_agent


def order(kernel_id, **choices):
    return {"kernel": kernel_id, "gpu": True, "settled": [], "skipped": [], "fit": False, **choices}


def run(kernel, code):
    reply = kernel.run(code)
    assert reply["status"] == "ok", "\n".join(reply["traceback"])


def save(kernel, kernel_id=None, **choices):
    return call_agent(kernel, "carry.save", order=order(kernel_id or kernel.id, **choices))


def restore(kernel, kernel_id=None, start_folder=False):
    where = {"kernel": kernel_id or kernel.id, "start_folder": start_folder}
    return call_agent(kernel, "carry.restore", **where)


def carry(kernel, **choices):
    assert save(kernel, **choices) == {"outcome": "saved"}
    kernel.restart()
    return restore(kernel)


def reasons(restored):
    return {each["name"]: each["reason"] for each in restored["lost"]}
