"""How every executable starts and ends: one line for an error, and no traceback for a signal."""

from __future__ import annotations

import ctypes
import gc
import io
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from lpart_ros.errors import LpartError, one_line

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
TRIM_THRESHOLD, MMAP_THRESHOLD = -1, -3  # The numbers of these options in glibc.
ECHO_TIME = 2.0  # Seconds in which a second signal is an echo: `ros2 launch` passes Ctrl-C on.


class Stopped(BaseException):
    """Raised by Ctrl-C or SIGTERM, so that partial files are cleaned up on the way out."""


_held: list[list[Stopped]] = []


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put a stop off until the end of the block, so that what is saved is never half changed."""
    _held.append([])
    try:
        yield
    finally:
        for stopped in _held.pop():
            raise stopped


def settle() -> None:
    """Tune the memory management of a process that has started up, for work in real time."""
    gc.freeze()  # Else a collection goes through all the libraries' objects, for over a frame.
    # Else the memory of each large frame goes back to the kernel, and is faulted in anew.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(MMAP_THRESHOLD, 32 << 20)
        mallopt(TRIM_THRESHOLD, 64 << 20)


def unsettle() -> None:
    """Give the memory of what has been let go back to the system."""
    gc.unfreeze()
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def run(name: str, body: Callable[[], None], stopped_status: int | None = None) -> int:
    """Run an executable's body, and return its exit status: by default 128 + a signal's number."""
    stops: list[tuple[float, int]] = []

    def stop(number: int, _frame: FrameType | None) -> None:
        if not stops:
            stops.append(
                (time.monotonic(), 128 + number if stopped_status is None else stopped_status)
            )
            if not _held:
                raise Stopped
            _held[0].append(Stopped())
        if time.monotonic() - stops[0][0] > ECHO_TIME:
            os._exit(128 + number)

    def report(unraisable: sys.UnraisableHookArgs) -> None:
        if stops:  # The signal fell in a destructor or a C callback, where nothing can be raised.
            os._exit(stops[0][1])
        hook(unraisable)

    handlers = {number: signal.signal(number, stop) for number in STOP_SIGNALS}
    hook, sys.unraisablehook = sys.unraisablehook, report
    if isinstance(sys.stdout, io.TextIOWrapper):  # A label may hold what the locale lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        body()
        sys.stdout.flush()
    except BrokenPipeError:  # As in `lpart run BAG | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except BaseException as error:
        if stops:  # A library that was interrupted may raise something of its own.
            return stops[0][1]
        if not isinstance(error, LpartError | OSError):
            raise
        print(f"{name}: error: {one_line(error)}", file=sys.stderr)
        return 1
    finally:
        sys.unraisablehook = hook
        for number, handler in handlers.items():
            signal.signal(number, signal.SIG_IGN if stops else handler)
    return 0
