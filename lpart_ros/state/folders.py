"""A state's folder: its files, its lock, and making a new one whole or not at all."""

from __future__ import annotations

import fcntl
import os
import re
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lpart_ros.errors import StateError
from lpart_ros.files import sync

LABELS, MEMORY, BACKUPS = "labels.sqlite", "memory.safetensors", "backups"
STAGING, SAVING = ".lpart-partial", ".lpart-partial-save"
"""Where files are written before they take their place. The second is for snapshots."""
LEFTOVER = re.compile(r"\.(labels\.sqlite|memory\.safetensors)\.\d+\.partial(-journal)?")


def holds_state(folder: Path) -> bool:
    """Return whether a folder holds any part of a state."""
    return (folder / LABELS).exists() or (folder / MEMORY).exists()


def lock(folder: Path) -> int:
    """Make a folder if need be, lock it, and return the descriptor that holds the lock.

    The folder itself is locked, so that a process that is killed leaves no lock behind.
    """
    folder.mkdir(0o700, parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise StateError(
            f"another process is writing to {folder}; stop it, use its services, or "
            "choose another state"
        ) from None
    return descriptor


def clear_leftovers(folder: Path) -> None:
    """Delete the partial files of a writer that was killed, and nothing else."""
    for name in (STAGING, SAVING):
        shutil.rmtree(folder / name, ignore_errors=True)
    for path in folder.iterdir():
        if LEFTOVER.fullmatch(path.name):
            path.unlink()


@contextmanager
def staging(folder: Path, within: str = STAGING) -> Iterator[Path]:
    """Give a folder to fill with a state's files, which then move into this one.

    The labels move last, and a folder without them does not open as a state.
    """
    (partial := folder / within).mkdir(0o700, exist_ok=True)
    try:
        yield partial
        for name in (MEMORY, LABELS):
            if (path := partial / name).exists():
                path.chmod(0o600)
                sync(path)
                path.replace(folder / name)
                sync(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


@contextmanager
def new_state(folder: Path) -> Iterator[Path]:
    """Give a folder in which to make a state, which then appears whole in this one."""
    descriptor = lock(folder)
    try:
        names = {path.name for path in folder.iterdir()}
        was_killed = (folder / STAGING / LABELS).exists()  # It may have moved the memory in.
        if names - {STAGING} - ({MEMORY} if was_killed else set()):
            raise StateError(f"{folder} is not empty; choose a new folder")
        (folder / MEMORY).unlink(missing_ok=True)
        clear_leftovers(folder)
        with staging(folder) as partial:
            yield partial
    except sqlite3.Error as error:
        raise StateError(f"{folder} cannot be written to: {error}") from None
    finally:
        os.close(descriptor)


@contextmanager
def new_backup(folder: Path) -> Iterator[Path]:
    """Give a new, empty folder among a state's backups. If the block fails, it is deleted."""
    (parent := folder / BACKUPS).mkdir(0o700, exist_ok=True)
    backup = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=parent))
    try:
        yield backup
    except BaseException:
        shutil.rmtree(backup)
        raise
