"""The file of variables: who may read it, what a short disk does, and when it is removed."""

import os
import stat
import uuid
from importlib.util import MAGIC_NUMBER

import psutil
import pytest
from agent_calls import SOURCES, send
from carrying import order, reasons, restore, run, save
from live_server import has_ended, until


def folder_of(kernel):
    return kernel.server.folder / "records" / f"variables-{kernel.id}"


def reapers(kernel):
    processes = psutil.process_iter(["cmdline"])
    return [p.pid for p in processes if str(folder_of(kernel)) in " ".join(p.info["cmdline"] or [])]


def saved_kernel(server, *spec):
    kernel = server.start_kernel(*spec)
    run(kernel, "x = 1")
    assert save(kernel) == {"outcome": "saved"}
    return kernel


def error_of(kernel, call, /, **arguments):
    return send(kernel, sources=SOURCES, call=call, arguments=arguments)["error"]


def test_with_nothing_to_keep_nothing_is_made_or_compiled(server):
    kernel = server.start_kernel()
    assert save(kernel) == {"outcome": "nothing"}
    run(kernel, "1 + 1")
    assert save(kernel) == {"outcome": "nothing"}
    assert (folder_of(kernel).exists(), reapers(kernel)) == (False, [])
    assert restore(kernel) == {"outcome": "missing"}
    assert "not a kernel's id" in error_of(kernel, "carry.save", order=order("../other"))
    loaded = "'_cuda_triage_agent.carry_save' in __import__('sys').modules"
    assert kernel.run(f"assert not {loaded}", silent=True)["status"] == "ok"
    run(kernel, "%env ONLY=1")
    assert save(kernel) == {"outcome": "saved"}


def test_the_file_is_private_and_only_for_that_kernels_next_process(server):
    stale = server.folder / "records" / f"variables-{uuid.uuid4()}"
    stale.mkdir(parents=True)
    os.utime(stale, (0, 0))
    kernel = saved_kernel(server)
    folder = folder_of(kernel)
    assert not stale.exists()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
    (reaper,) = reapers(kernel)
    assert restore(kernel) == restore(kernel) == {"outcome": "same-process"}
    assert not folder.exists()
    until(lambda: has_ended(reaper))

    save(kernel)
    content = (folder / "variables").read_bytes()
    kernel.restart()
    (folder / "variables").chmod(0o666)
    where = {"kernel": kernel.id, "replace": False}
    assert "not private" in error_of(kernel, "carry.restore", **where)
    assert not folder.exists()

    def put(kernel_id, written):
        path = folder.with_name(f"variables-{kernel_id}") / "variables"
        path.parent.mkdir(mode=0o700)
        path.touch(0o600)
        path.write_bytes(written)

    for kernel_id, written in (("other", content), (kernel.id, content[:-20])):
        put(kernel_id, written)
        assert restore(kernel, kernel_id) == {"outcome": "missing"}

    put(kernel.id, content.replace(MAGIC_NUMBER.hex().encode(), b"00000000"))
    (lost,) = restore(kernel)["lost"]
    assert "another version of Python" in lost["detail"]


@pytest.mark.parametrize(
    "shortage",
    [
        "import shutil, types\nshutil.disk_usage = lambda _: types.SimpleNamespace(free=2**22)",
        "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (2**22, 2**22))",
    ],
    ids=["seen beforehand", "met while writing"],
)
def test_a_short_disk_is_reported_or_costs_the_largest_variables(server, shortage):
    kernel = server.start_kernel()
    run(kernel, f"{shortage}\nsmall = bytes(2**21); shares = [small], [small]; again = [small]")
    assert save(kernel) == {"outcome": "saved"}
    run(kernel, "large = bytes(2**23)")
    answer = save(kernel)
    assert answer["outcome"] == "no-room"
    assert answer["free"] <= 2**22 < 2**23 < answer["needs"]
    assert not folder_of(kernel).exists()
    assert save(kernel, fit=True) == {"outcome": "saved"}
    kernel.restart()
    assert reasons(restore(kernel)) == {"large": "no-room"}


def test_the_file_goes_when_no_process_will_come_for_it(server, start_server, tmp_path):
    """One test, so that the reapers wait side by side."""
    other = start_server("--KernelRestarter.time_to_dead=0.1", "--KernelRestarter.restart_limit=1")
    broken = tmp_path / "broken"
    failing = saved_kernel(other, other.add_kernelspec(wrapper=f"[ -e {broken} ] && exit 1"))
    orphan = saved_kernel(other)
    broken.touch()
    os.kill(failing.pid(), 9)

    waiting, passed_over, shut_down = (saved_kernel(server) for _ in range(3))
    waiting.restart()
    passed_over.restart()
    until((folder_of(passed_over) / "heir").exists)
    passed_over.restart()
    assert restore(passed_over) == {"outcome": "missing"}
    server.call("DELETE", f"api/kernels/{shut_down.id}")

    until(lambda: not folder_of(failing).exists())
    other.process.kill()

    for kernel in (shut_down, orphan):
        until(lambda kernel=kernel: not folder_of(kernel).exists() and not reapers(kernel))
    assert restore(waiting)["names"] == ["x"]
    until(lambda: not reapers(waiting))
