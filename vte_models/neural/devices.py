"""Which processor runs the network, and in which precision."""

from __future__ import annotations

import os
import shutil
import sysconfig
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    import torch


def share_cores() -> None:
    """Call it before torch is imported. Its threads otherwise spin, which is slow beside any other busy program."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def gpu_count() -> int:
    """How many CUDA devices torch can use. A CPU build of torch is known by its version, without the slow import."""
    if version("torch").endswith("+cpu"):
        return 0
    import torch

    return torch.cuda.device_count()


def default_device() -> str:
    return "cuda" if gpu_count() else "cpu"


def fast_precision(device: torch.device) -> torch.dtype:
    """The narrowest type that the device multiplies natively. Emulated bfloat16 is far slower than float32."""
    import torch

    if device.type == "cuda":
        return torch.float16
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def can_fuse(weights: torch.Tensor) -> bool:
    """Whether our fused kernels can run on these weights: float16 on a GPU that Triton can compile for."""
    import torch

    return weights.is_cuda and weights.dtype == torch.float16 and _triton_runs(weights.device)


@cache
def _triton_runs(device: torch.device) -> bool:
    import torch

    # Triton builds its launchers with a C compiler and Python's headers, which a slim image may lack.
    compiler = os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")
    headers = Path(sysconfig.get_path("include"), "Python.h").exists()
    return bool(compiler and headers and find_spec("triton")) and torch.cuda.get_device_capability(device) >= (8, 0)


def send(values: np.ndarray, device: torch.device) -> torch.Tensor:
    """Copies an array to the device without waiting for the work already queued there."""
    import torch

    tensor = torch.from_numpy(values)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor
