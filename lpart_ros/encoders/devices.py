"""Chooses where torch runs."""

from __future__ import annotations

import logging
import re
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from lpart_ros.errors import SettingError, one_line

# What NVIDIA's drivers make: on a PC, on a Jetson, and on a Jetson Orin.
GPU_FILES = (Path("/dev/nvidia0"), Path("/dev/nvhost-gpu"), Path("/dev/nvgpu"))

log = logging.getLogger(__name__)


def choose_device(name: str) -> torch.device:
    """Return the device for a `device` setting. `auto` is CUDA wherever that works."""
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9]\d?))?", name):
        raise SettingError(f"device is {name!r}; it must be auto, cpu, cuda or cuda:N")
    if name == "cpu":
        return torch.device("cpu")
    gpu = torch.device("cuda" if name == "auto" else name)
    fault = _fault(gpu)
    if not fault:
        return gpu
    if name != "auto":
        raise SettingError(f"device is {name!r}, but {fault}; set it to auto or cpu")
    if any(path.exists() for path in GPU_FILES):
        log.warning(
            "this machine has an NVIDIA GPU, but %s, so the encoder runs on the CPU; install a "
            "torch build that fits the driver (on a Jetson, NVIDIA's own)",
            fault,
        )
    return torch.device("cpu")


def use_one_thread() -> None:
    """For one sample at a time: idle threads would spin, and take a robot's other cores."""
    torch.set_num_threads(1)
    threadpool_limits(1, "blas")


def describe_device(device: torch.device) -> str:
    """Return a device's name, with the GPU's model."""
    return f"{device} ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else "cpu"


def _fault(gpu: torch.device) -> str:
    """Say why torch cannot compute on a GPU, if so. A build can see a card that it cannot use."""
    if not torch.cuda.is_available():
        return f"torch {torch.__version__} cannot use CUDA here"
    try:
        torch.ones(1, device=gpu).sum().item()
    except RuntimeError as error:
        return f"torch {torch.__version__} fails on it ({one_line(error)[:120]})"
    return ""
