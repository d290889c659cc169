"""A node's warnings. Writing one never fails, and needs no disk."""

from __future__ import annotations

import logging
import os
import re
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from lpart_ros.errors import InputError, one_line

THROTTLE = 5.0  # Seconds between two warnings of one kind.


def printable(text: object) -> str:
    """Return text that ROS can carry. A file's name need not be UTF-8, and a label may hold NUL."""
    return str(text).encode(errors="backslashreplace").decode().replace("\0", r"\0")


def describe(error: Exception) -> str:
    """Return the warning for an error that a node has survived."""
    if isinstance(error, InputError):
        return f"refused {error}"
    return f"dropped a message after {type(error).__name__}: {one_line(error)}"


class WarningLog(logging.Handler):
    """Writes warnings to a ROS logger, those of Python's `logging` too."""

    def __init__(self, logger: Any) -> None:
        super().__init__(logging.WARNING)
        self._logger = logger
        self._warned: dict[str, float] = {}

    def emit(self, record: logging.LogRecord) -> None:
        """Write a record."""
        with suppress(Exception):
            self._logger.warning(printable(record.getMessage()))

    def warn(self, text: str) -> None:
        """Throttle each cause apart, so that a frequent one does not hide the others."""
        cause, now = re.sub(r"'.*'|[\d.]+", "", text)[:48], time.monotonic()
        self._warned = {key: at for key, at in self._warned.items() if now - at < THROTTLE}
        if cause not in self._warned:
            self._warned[cause] = now
            self.emit(logging.makeLogRecord({"msg": text}))


def log_folder_fault() -> str:
    """Return why ROS cannot write its log file, if it cannot. `rclpy.init` would then fail."""
    try:
        folder = os.environ.get("ROS_LOG_DIR") or f"{os.environ.get('ROS_HOME') or '~/.ros'}/log"
        if folder.startswith("~") and not os.environ.get("HOME"):
            return "HOME is not set"
        path = Path(os.path.expanduser(folder))  # noqa: PTH111
        path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=path, buffering=0) as file:
            file.write(b"\n")
    except OSError as error:
        return f"{folder}: {error.strerror}"
    return ""
