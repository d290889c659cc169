"""Folders of the form {train,test}/<class>/<image or sound file>."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lpart_ros.datasets.dataset import Dataset, Split
from lpart_ros.encoders.inputs import Signal
from lpart_ros.errors import InputError
from lpart_ros.memory.checks import check_label
from lpart_ros.sensors.images import decode_file
from lpart_ros.sensors.sound import read_sound

IMAGES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
SOUNDS = (".aif", ".aiff", ".flac", ".mp3", ".oga", ".ogg", ".opus", ".wav")
KINDS = dict.fromkeys(IMAGES, "image") | dict.fromkeys(SOUNDS, "sound")


def read_folder(folder: Path) -> Dataset:
    """Read class folders. Hidden files and files of other types are passed over."""
    train, test = (_listing(folder / split) for split in ("train", "test"))
    kinds = {KINDS[path.suffix.lower()] for path, _ in train + test}
    if not train:
        raise InputError(f"{folder} holds no train/<class>/<file> of the types {' '.join(KINDS)}")
    if len(kinds) > 1:
        raise InputError(f"{folder} holds both images and sounds; give each a folder of its own")
    return Dataset(folder.resolve().name, kinds.pop(), split_of_files(train), split_of_files(test))


def split_of_files(files: Sequence[tuple[Path, str]]) -> Split:
    """Return a split that reads these files, each with its class."""
    return Split([label for _, label in files], lambda index: _read(files[index][0]))


def _listing(split: Path) -> list[tuple[Path, str]]:
    files = []
    for folder in sorted(split.glob("[!.]*")):
        label = check_label(folder.name)
        for parent, children, names in os.walk(folder):
            children[:] = sorted(child for child in children if child[0] != ".")
            paths = [Path(parent, name) for name in sorted(names) if name[0] != "."]
            files += [(path, label) for path in paths if path.suffix.lower() in KINDS]
    return files


def _read(path: Path) -> Signal:
    try:
        if KINDS[path.suffix.lower()] == "sound":
            return read_sound(path)
        return decode_file(np.fromfile(path, np.uint8))
    except InputError as error:
        raise InputError(f"{path}: {error}; mend or remove that file") from None
