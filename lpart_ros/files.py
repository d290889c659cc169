"""Finding and writing files."""

import os
from pathlib import Path


def expand(name: str) -> Path:
    """Return a path with its `~` resolved. That of an unknown user stays as it is."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that an interruption leaves the old one, or none, but never half of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
