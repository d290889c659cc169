"""What a worker does with a trial."""

from __future__ import annotations

import hashlib
import pickle
import socket
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

import lpart_ros
from lpart_ros.errors import LpartError, one_line

T = TypeVar("T")

# torch has one seed and one thread count for a process, and a Dask worker has several threads.
_turn = threading.Lock()


def _sources() -> str:
    """Return a hash of the code and the presets: a checkout changes under one version number."""
    package = Path(lpart_ros.__file__).parent
    files = sorted([*package.rglob("[!.]*.py"), *package.glob("presets/*.yaml")])
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:8]


VERSION = _sources()  # Taken now, since a worker may outlive an upgrade.


def run_alone(index: int, trial: Callable[..., T], /, *args: Any, **keywords: Any) -> tuple[int, T]:
    """Run one trial at a time, on one thread: the order of a sum depends on their number."""
    import torch

    with _turn:
        threads = torch.get_num_threads()
        try:
            with threadpool_limits(1):
                torch.set_num_threads(1)
                return index, trial(*args, **keywords)
        finally:
            torch.set_num_threads(threads)


def serve(version: str, call: bytes, data: bytes) -> bytes | str:
    """Run a pickled trial on its pickled data. Return the pickled result, or why there is none.

    Clients of other versions call this too, so its name and arguments must stay.
    """
    worker = f"the worker on {socket.gethostname()}"
    if version != VERSION:
        return (
            f"{worker} has another version of lpart_ros ({VERSION}, not {version}); "
            "install this one there, and start the worker again"
        )
    index, trial, args, keywords = pickle.loads(call)
    try:
        return pickle.dumps(run_alone(index, trial, pickle.loads(data), *args, **keywords))
    except (LpartError, OSError) as error:
        return f"{worker} failed: {one_line(error)}"
