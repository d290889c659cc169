"""Finding and writing files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def expand(name: str) -> Path:
    """Return a path with its `~` resolved. That of an unknown user stays as it is."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a file to fill, which then takes this path. A power cut leaves the old or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.touch()
        yield partial
        sync(partial)
        partial.replace(path)
        sync(path.parent)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that an interruption leaves the old one, or none, but never half of one."""
    with replacing(path) as partial:
        partial.write_bytes(data)


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
