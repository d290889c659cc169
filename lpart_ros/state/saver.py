"""Writes snapshots in the background."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from lpart_ros.arrays import Tree
from lpart_ros.errors import one_line
from lpart_ros.state.snapshot import write_snapshot


class Saver:
    """Writes one snapshot at a time."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1)
        self._saving: Future[None] | None = None

    @property
    def is_busy(self) -> bool:
        """Whether a snapshot is being written."""
        return bool(self._saving and not self._saving.done())

    def begin(self, folder: Path, snapshot: Tree) -> None:
        """Begin to write a state's snapshot."""
        self._saving = self._worker.submit(write_snapshot, folder, snapshot)

    def finish(self) -> str | None:
        """Wait for the last save. Return why it failed, or "", or None if there was none."""
        if not self._saving:
            return None
        error, self._saving = self._saving.exception(), None
        return f"the memory could not be saved: {one_line(error)}" if error else ""

    def close(self) -> None:
        """End its thread."""
        self._worker.shutdown()
