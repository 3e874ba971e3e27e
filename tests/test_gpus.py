"""Who is on the GPU: the real nvidia-ml-py over a stand-in NVML."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from live_server import until
from native_stand_ins import build_library

from jupyterlab_cuda_triage.server import gpus

GIB = 2**30


@pytest.fixture
def nvml(tmp_path, monkeypatch):
    """The file that lists the stand-in's processes."""
    build_library("nvml.c", tmp_path / "lib", "libnvidia-ml.so.1")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "lib"))
    monkeypatch.setenv("STAND_IN_NVML", str(tmp_path / "processes"))
    monkeypatch.setattr(gpus, "_in_container", lambda: False)
    return tmp_path / "processes"


@pytest.fixture
def child():
    command = [sys.executable, "-c", "input()", "--password=hunter2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


def only_gpu(kernels=None):
    (gpu,) = gpus.survey(kernels or {}, 60)["gpus"]
    return gpu


def test_a_kernels_children_are_its_own_and_no_command_line_is_told(nvml, child):
    nvml.write_text(f"{os.getppid()} {GIB}\n{child.pid} {3 * GIB}\n")
    gpu = only_gpu({os.getpid(): "kernel-1"})
    assert (gpu["name"], gpu["total"], gpu["used"]) == ("Stand-in GPU", 24 * GIB, 4 * GIB)
    assert [(p["used"], p["kernel"]) for p in gpu["processes"]] == [
        (3 * GIB, "kernel-1"),
        (GIB, None),
    ]
    assert "hunter2" not in str(gpu)


@pytest.mark.parametrize("placeholder", [2**64 - 1, 2**64 - 4096])
def test_memory_that_the_driver_does_not_report_is_unknown(nvml, child, placeholder):
    nvml.write_text(f"{child.pid} {placeholder}\n")
    gpu = only_gpu()
    assert (gpu["used"], gpu["processes"][0]["used"]) == (None, None)


@pytest.mark.parametrize("reason", ["container", "wsl", "mig"])
def test_an_id_that_may_mean_another_process_gets_no_owner(nvml, child, monkeypatch, reason):
    nvml.write_text(f"{child.pid} {GIB}\n")
    monkeypatch.setenv("STAND_IN_NVML_FAULT", reason)
    monkeypatch.setattr(gpus, "_in_container", lambda: reason == "container")
    if reason == "wsl":
        monkeypatch.setattr("platform.release", lambda: "5.15.167.4-microsoft-standard-WSL2")
    gpu = only_gpu({child.pid: "kernel-1"})
    assert gpu["unknown"] == reason
    assert gpu["processes"] == [{"pid": child.pid, "used": GIB, "name": None, "kernel": None}]


def test_a_driver_that_fails_gives_its_reason(nvml, monkeypatch):
    monkeypatch.setenv("STAND_IN_NVML_FAULT", "mismatch")
    answer = gpus.survey({}, 60)
    assert answer["unknown"] == "no-nvml"
    assert "version mismatch" in answer["detail"]


def test_a_driver_that_hangs_holds_up_nothing_else(nvml, start_server):
    server = start_server("--CudaTriage.gpu_timeout=4", env={"STAND_IN_NVML_FAULT": "hang"})
    kernel = server.start_kernel()
    children = psutil.Process(server.process.pid).children
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(server.call, "GET", f"cuda-triage/kernels/{kernel.id}/gpus")
        until(lambda: len(children()) == 2)
        assert server.call("GET", "api").ok
        assert not asking.done()
        assert asking.result().json()["unknown"] == "timeout"
    assert len(children()) == 1


def test_a_kernel_that_is_reached_through_a_launcher_is_remote(server):
    # A stand-in for srun: a shell by that name, which waits for the kernel.
    wrapper = 'printf srun > /proc/$$/comm; "$@"; exit'
    kernels = [server.start_kernel(server.add_kernelspec(wrapper=w)) for w in (wrapper, None)]
    assert all(kernel.pid() for kernel in kernels)
    reasons = [server.call("GET", kernel.path("gpus")).json()["unknown"] for kernel in kernels]
    assert [reason == "remote" for reason in reasons] == [True, False]
