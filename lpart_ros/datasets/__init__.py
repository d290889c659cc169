"""Benchmark sets and class folders, as streams."""

from __future__ import annotations

from pathlib import Path

from lpart_ros.datasets.dataset import Dataset, Split
from lpart_ros.datasets.folders import read_folder
from lpart_ros.datasets.official import READERS, read_digits, read_official
from lpart_ros.errors import InputError

__all__ = ["Dataset", "Split", "is_bag", "open_dataset"]


def is_bag(source: str) -> bool:
    """Return whether a SOURCE is a bag, not a data set."""
    path = Path(source).expanduser()
    return source not in ("digits", *READERS) and (
        path.is_file() or (path / "metadata.yaml").exists()
    )


def open_dataset(source: str, root: str = "") -> Dataset:
    """Open a data set by name, or a folder of classes."""
    if source == "digits":
        return read_digits()
    if source in READERS and root:
        return read_official(source, Path(root).expanduser())
    if (folder := Path(source).expanduser()).is_dir() and (
        source not in READERS or (folder / "train").is_dir()
    ):
        return read_folder(folder)
    if source in READERS:
        raise InputError(f"{source} needs its official files; give their folder as the root")
    raise InputError(
        f"there is no source {source!r}; give digits, {', '.join(READERS)}, a folder or a bag"
    )
