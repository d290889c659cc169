"""Benchmark sets and class folders, as streams."""

from __future__ import annotations

from lpart_ros.errors import InputError
from lpart_ros.files import expand
from lpart_ros.sensors.channels import AUTO
from lpart_ros.sources.datasets.dataset import Dataset, Split
from lpart_ros.sources.datasets.folders import read_folder
from lpart_ros.sources.datasets.official import READERS, read_digits, read_official

__all__ = ["NAMES", "Dataset", "Split", "open_dataset"]

NAMES = ("digits", *READERS)


def open_dataset(source: str, root: str = "", channel: int = AUTO) -> Dataset:
    """Open a data set by name, or a folder of classes."""
    if source == "digits":
        return read_digits()
    if source in READERS and root:
        return read_official(source, expand(root))
    if (folder := expand(source)).is_dir() and (
        source not in READERS or (folder / "train").is_dir()
    ):
        return read_folder(folder, channel)
    if source in READERS:
        raise InputError(f"{source} needs its official files; give their folder as the root")
    raise InputError(
        f"there is no source {source!r}; give digits, {', '.join(READERS)}, a folder or a bag"
    )
