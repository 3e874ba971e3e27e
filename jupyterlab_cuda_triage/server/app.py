"""The extension's settings and routes."""

from __future__ import annotations

import threading

from jupyter_server.extension.application import ExtensionApp
from traitlets import Float, List, Unicode

from .abandoned import finish_abandoned
from .gpu_route import GpuRoute
from .log_route import LogRoute
from .mode_route import ModeRoute


class CudaTriage(ExtensionApp):
    name = "jupyterlab_cuda_triage"

    # None of these can hold a path.
    allowed_variables = List(
        Unicode(),
        default_value=[
            "CUDA_LAUNCH_BLOCKING",
            "CUDA_VISIBLE_DEVICES",
            "PYTORCH_CUDA_ALLOC_CONF",
            "PYTORCH_NO_CUDA_MEMORY_CACHING",
            "CUBLAS_WORKSPACE_CONFIG",
            "TORCH_SHOW_CPP_STACKTRACES",
            "TORCH_DISABLE_ADDR2LINE",
            "NCCL_DEBUG",
            "XLA_PYTHON_CLIENT_PREALLOCATE",
            "TF_FORCE_GPU_ALLOW_GROWTH",
            "NUMBA_ENABLE_CUDASIM",
        ],
        help="The environment variables that a request may set or unset for a kernel.",
    ).tag(config=True)

    start_timeout = Float(
        60.0,
        min=1.0,
        help="Seconds that a kernel gets to start in a new mode before the mode is rolled back.",
    ).tag(config=True)

    gpu_timeout = Float(
        10.0, min=0.1, help="Seconds that the driver gets to list the GPUs and their processes."
    ).tag(config=True)

    sanitizer = Unicode(
        "compute-sanitizer",
        help="Its path, or a name to look for beside the kernel, on PATH and in the CUDA toolkit.",
    ).tag(config=True)

    core_dump_dir = Unicode(
        help="Where GPU core dumps go. The default is in Jupyter's data folder."
    ).tag(config=True)

    core_dump_flags = List(
        Unicode(),
        default_value=[
            "skip_nonrelocated_elf_images",
            "skip_global_memory",
            "skip_shared_memory",
            "skip_local_memory",
            "skip_constbank_memory",
        ],
        help="CUDA_COREDUMP_GENERATION_FLAGS. With none, a dump holds all of the GPU's memory.",
    ).tag(config=True)

    def initialize_settings(self) -> None:
        threading.Thread(target=finish_abandoned, args=(self.log,), daemon=True).start()

    def initialize_handlers(self) -> None:
        for name, route in {"mode": ModeRoute, "gpus": GpuRoute, "log": LogRoute}.items():
            self.handlers.append((rf"/cuda-triage/kernels/([^/]+)/{name}", route, {"app": self}))
