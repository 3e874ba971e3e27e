"""Variables, definitions and the state of the process come back after a real restart."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from agent_calls import SOURCES, call_agent
from carry_definitions import CHECK, DEFINE
from carrying import carry, interrupted_at, order, reasons, restore, run, save, watched

PYTHONS = [sys.executable, *sorted(Path.home().glob(".pyenv/versions/3.[189]*/bin/python"))]
# Runs a cell with its source in linecache, and calls the agent, without IPython.
WITHOUT_IPYTHON = """
def __main__():
    import json, linecache, sys
    sources, steps = json.load(sys.stdin)
    entry = {}
    exec(sources['entry'], entry)
    for step in steps:
        if isinstance(step, str):
            name = f'<cell {len(step)}>'
            linecache.cache[name] = (len(step), None, step.splitlines(True), name)
            exec(compile(step, name, 'exec'), globals())
        else:
            print(entry['call'](json.dumps({'sources': sources, **step})))
__main__()
"""


def test_definitions_come_back_over_two_restarts_and_nothing_else_changes(server):
    kernel = server.start_kernel()
    run(kernel, DEFINE)
    run(kernel, "'an output'")
    kernel.run("1 / 0")
    state = "[sorted(globals()), len(In), str(__import__('sys').last_value), _]"
    read = {"silent": True, "user_expressions": {"state": state}}
    before = kernel.run("", **read)["user_expressions"]
    save(kernel)
    assert kernel.run("", **read)["user_expressions"] == before
    for _ in range(2):
        restored = carry(kernel)
        assert (restored["lost"], restored["gaps"]) == ([], [])
        assert [name for name in restored["names"] if name.startswith("_")] == ["_private"]
        assert not {"In", "Out", "exit", "open", "get_ipython"} & set(restored["names"])
        run(kernel, CHECK)
        assert restore(kernel) == restored
    traceback = "".join(kernel.run("scaled(None)")["traceback"])
    assert "return x * scale" in re.sub(r"\x1b\[[\d;]*m", "", traceback)


@pytest.mark.parametrize("python", PYTHONS, ids=lambda path: Path(path).parent.parent.name)
def test_definitions_come_back_in_each_python(python, tmp_path):
    def process(*steps):
        env = {**os.environ, "CUDA_TRIAGE_RECORDS": str(tmp_path)}
        given = json.dumps([SOURCES, steps])
        told = subprocess.check_output(
            [python, "-c", WITHOUT_IPYTHON], input=given, text=True, env=env
        )
        return json.loads(told)

    # With no history to read, only a variable can bring a submodule back.
    define = DEFINE + "minidom = xml.dom.minidom"
    saved = process(define, {"call": "carry.save", "arguments": {"order": order("k")}})
    assert saved.get("result") == {"outcome": "saved"}, saved
    where = {"kernel": "k", "replace": False}
    assert process({"call": "carry.restore", "arguments": where}, CHECK)["result"]["lost"] == []


def test_the_process_is_put_back_before_the_imports(server, tmp_path):
    (tmp_path / "later").mkdir()
    (tmp_path / "helpers.py").write_text(
        "import os\nseen = os.environ.get('MINE')\noptions = {}\nprint('imported')\n"
    )
    (tmp_path / "vanishing.py").write_text("")
    kernel = server.start_kernel(server.add_kernelspec(env={"REMOVED": "1"}))
    call_agent(kernel, "environment.assign", variables={"ASSIGNED": "1"})
    run(
        kernel,
        f"""
from __future__ import annotations
import os, random, sys, json.tool
os.environ.update(MINE='1', SETTLED='1', HOME={str(tmp_path)!r}, CUDA_TRIAGE_RECORDS='elsewhere')
del os.environ['REMOVED']
os.chdir({str(tmp_path)!r})
import helpers, vanishing
from helpers import options
options['changed'] = True
%cd later
sys.path.insert(0, '/first')
out, shell = sys.stdout, get_ipython()
# IPython draws a tip from this generator for each new connection. It leaves the second of a pair.
random.gauss(0, 1)
""",
    )
    (tmp_path / "vanishing.py").unlink()
    assert save(kernel, settled=["SETTLED"]) == {"outcome": "saved"}
    expected = kernel.evaluate("random.gauss(0, 1)")
    kernel.restart()
    restored, messages = watched(kernel, "carry.restore", kernel=kernel.id, replace=False)
    assert "stream" not in [message["msg_type"] for message in messages]
    assert reasons(restored) == {"vanishing": "unloadable"}
    assert [(gap["what"], gap["name"]) for gap in restored["gaps"]] == [("import", "vanishing")]
    names = "('MINE', 'SETTLED', 'REMOVED', 'ASSIGNED')"
    assert kernel.evaluate(f"[os.environ.get(name) for name in {names}]") == ["1", *[None] * 3]
    assert kernel.evaluate("os.getcwd(), sys.path[0]") == (str(tmp_path / "later"), "/first")
    assert kernel.evaluate("helpers.seen, options") == ("1", {"changed": True})
    run(kernel, "annotated: Undefined = 1")
    assert kernel.evaluate("out is sys.stdout and shell is get_ipython()")
    assert kernel.evaluate("random.gauss(0, 1)") == expected

    save(kernel)
    kernel.restart()
    run(kernel, "import os; os.chdir('..'); options = 'half made'")
    restore(kernel, replace=True)
    assert kernel.evaluate("os.getcwd(), options") == (str(tmp_path / "later"), {"changed": True})
    assert kernel.evaluate("helpers.seen, bool(json.tool)") == ("1", True)


TROUBLE = """
import socket, subprocess, sys, threading, time, warnings
warnings.simplefilter('error')
def fail(error):
    raise error
class Reduces:
    def __init__(self, how): self.how = how
    def __reduce__(self): return self.how()
class Unfillable:
    def __init__(self): self.name = 'x'
    def __setstate__(self, state): raise ValueError('no state\\nsecond line')
    def __hash__(self): return hash(self.name)
class Box:
    def __init__(self, held): self.held = held
shared = ["shared"]
file, lock = open(sys.executable, 'rb'), threading.Lock()
numbers, plug = (n for n in 'a'), socket.socket()
child = subprocess.Popen([sys.executable, '-V'], stdout=subprocess.DEVNULL); child.wait()
exits = Reduces(lambda: sys.exit())
deep = []
for _ in range(100_000): deep = [deep]
second_time = [shared, Reduces(iter([(list, ())]).__next__)]
noisy = Reduces(lambda: print('noise') or warnings.warn('noise') or (list, ()))
unmade = Reduces(lambda: (fail, (SystemExit(3),)))
holder = Box([shared, {'in': unmade}])
swallowed = Reduces(lambda: (len, ([[[[unmade]]]],)))
unfilled = Unfillable()
keyed = [{unfilled: shared}, {unfilled}, frozenset([unfilled])]
cycle = Box(None); cycle.held = [Box(cycle), unmade]; inner = cycle.held[0]
after = Box(shared)
"""


def test_an_object_that_fails_costs_only_the_variables_that_hold_it(server):
    kernel = server.start_kernel()
    run(kernel, TROUBLE)
    saved, messages = watched(kernel, "carry.save", order=order(kernel.id))
    assert saved == {"outcome": "saved"}
    assert "stream" not in [message["msg_type"] for message in messages]
    kernel.restart()
    restored = restore(kernel)
    unsavable = ("file", "lock", "numbers", "plug", "child", "exits", "deep", "second_time")
    unloadable = ("unmade", "holder", "swallowed", "unfilled", "keyed", "cycle", "inner")
    assert reasons(restored) == {
        **dict.fromkeys(unsavable, "unsavable"),
        **dict.fromkeys(unloadable, "unloadable"),
    }
    details = {each["name"]: each["detail"] for each in restored["lost"]}
    assert details["file"] == "It is or holds an open file, which ends with its process."
    assert (details["keyed"], details["inner"]) == ("ValueError: no state", "SystemExit: 3")
    assert kernel.evaluate(f"[name for name in {unloadable} if name in globals()]") == []
    assert kernel.evaluate("after.held is shared and noisy == []")
    # Otherwise `del model` would not give the GPU's memory back.
    run(
        kernel,
        "import gc, weakref; gc.disable(); w = weakref.ref(after); del after; assert not w()",
    )


def test_what_hangs_is_named_and_can_be_skipped(server, tmp_path):
    (tmp_path / "slow.py").write_text("import os, time\nif 'HANG' in os.environ: time.sleep(600)")
    kernel = server.start_kernel()
    run(
        kernel,
        f"""
import os, sys, time
sys.path.append({str(tmp_path)!r})
import slow
os.environ['HANG'] = '1'
class Saving:
    def __reduce__(self): time.sleep(600)
class Loading:
    def __reduce__(self): return time.sleep, (600,)
saving, loading = Saving(), Loading()
holder, last = [loading], 1
""",
    )
    answer, _ = interrupted_at(kernel, ["saving"], "carry.save", order=order(kernel.id))
    assert answer == {"outcome": "interrupted", "name": "saving"}
    assert not list(server.folder.glob(f"records/*{kernel.id}"))

    save(kernel, skipped=["saving"])
    kernel.restart()
    where = {"kernel": kernel.id, "replace": False}
    restored, told = interrupted_at(kernel, ["slow", "loading"], "carry.restore", **where)
    assert reasons(restored) == dict.fromkeys(("saving", "slow", "loading", "holder"), "skipped")
    assert "last" in restored["names"]
    assert 0 < told[-1]["done"] <= told[-1]["total"]


def test_what_later_cells_have_done_is_left_alone(server, tmp_path):
    kernel = server.start_kernel()
    run(
        kernel,
        f"""
import os, random, numpy as np
class Fresh:
    def __getstate__(self): return {{'made': np.ones(3)}}
os.environ.update(BOTH='old', ONLY='old'); os.chdir({str(tmp_path)!r})
large, numbers, fresh = np.ones(2**24), (n for n in 'a'), Fresh()
missing = [np.arange(3)]
""",
    )
    read = "__import__('psutil').Process().io_counters().read_chars"
    again = "import os, random, numpy as np\nlarge = numbers = fresh = 'new'\n"
    save(kernel)
    kernel.restart()
    run(kernel, again + "os.environ['BOTH'] = 'new'; os.chdir('/'); random.gauss(0, 1)")
    before = kernel.evaluate(read)
    restored = restore(kernel)
    assert kernel.evaluate(read) - before < 2**24
    assert (restored["names"], restored["lost"]) == (["Fresh", "missing"], [])
    assert kernel.evaluate("large, os.getcwd(), bool(random.getstate()[2])") == ("new", "/", True)
    assert kernel.evaluate("os.environ['BOTH'], os.environ['ONLY']") == ("new", "old")

    run(kernel, "fresh = Fresh(); holder = [fresh]")
    save(kernel)
    kernel.restart()
    run(kernel, again)
    assert restore(kernel)["lost"] == []
    assert kernel.evaluate("holder[0].made.tolist()") == [1, 1, 1]


def test_loading_code_finds_the_notebooks_names_and_named_variables_are_replaced(server):
    kernel = server.start_kernel()
    run(
        kernel,
        "class Words:\n"
        "    def __setstate__(self, state): self.text = json.dumps([state, LIMIT, stops])\n"
        "stops, words = ['the'], Words(); words.size = 1\n"
        "import json; LIMIT, batch, other = 9, 20, 20",
    )
    save(kernel)
    kernel.restart()
    run(kernel, "batch = other = 4")
    assert restore(kernel, replace=["batch"])["lost"] == []
    assert kernel.evaluate("words.text, batch, other") == ('[{"size": 1}, 9, ["the"]]', 20, 4)
