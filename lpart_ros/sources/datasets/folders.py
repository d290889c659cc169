"""Folders of the form [{train,test}/]<class>/<image or sound file>."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from lpart_ros.encoders.inputs import Signal
from lpart_ros.errors import InputError
from lpart_ros.memory.checks import check_label
from lpart_ros.sensors.images import read_image
from lpart_ros.sensors.sound import read_sound
from lpart_ros.sources.datasets.dataset import Dataset, Split

IMAGES = (".bmp", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
SOUNDS = (".aif", ".aiff", ".flac", ".mp3", ".oga", ".ogg", ".opus", ".wav")
KINDS = dict.fromkeys(IMAGES, "image") | dict.fromkeys(SOUNDS, "sound")
UNREADABLE = (".aac", ".avif", ".dng", ".gif", ".heic", ".heif", ".m4a", ".mov", ".mp4", ".wma")
CLUTTER = ("__MACOSX", "@eaDir", "$RECYCLE.BIN")  # What archives and file servers add.
SPLITS = ("train", "training"), ("test", "testing", "val", "valid", "validation", "eval")

log = logging.getLogger(__name__)


def read_folder(folder: Path) -> Dataset:
    """Read class folders. Hidden files and files of other types are passed over."""
    splits = {child.name.lower(): child for child in _folders(folder) if _folders(child)}
    trains, tests = ([splits[name] for name in names if name in splits] for names in SPLITS)
    train = _listing(trains[0]) if trains else [] if tests else _listing(folder)
    test = _listing(tests[0]) if tests else []
    kinds = {KINDS[path.suffix.lower()]: path for path, _ in train + test}
    if not train:
        raise InputError(
            f"{folder} holds no <class>/<file> or train/<class>/<file> of the types "
            + " ".join(KINDS)
        )
    if len(kinds) > 1:
        raise InputError(
            f"{folder} holds both images and sounds, such as {kinds['image']} and "
            f"{kinds['sound']}; give each kind a folder of its own"
        )
    return Dataset(
        folder.resolve().name, next(iter(kinds)), split_of_files(train), split_of_files(test)
    )


def split_of_files(files: Sequence[tuple[Path, str]]) -> Split:
    """Return a split that reads these files, each with its class."""
    return Split([label for _, label in files], lambda index: _read(files[index][0]))


def _folders(parent: Path) -> list[Path]:
    return [path for path in sorted(parent.iterdir()) if path.is_dir() and _is_shown(path.name)]


def _is_shown(name: str) -> bool:
    return not name.startswith(".") and name not in CLUTTER


def _listing(split: Path) -> list[tuple[Path, str]]:
    files = []
    for folder in _folders(split):
        paths = []
        for parent, children, names in os.walk(folder):
            children[:] = sorted(filter(_is_shown, children))
            paths += [Path(parent, name) for name in sorted(filter(_is_shown, names))]
        if unread := [path for path in paths if path.suffix.lower() in UNREADABLE]:
            log.warning("passed over %d files such as %s; convert them", len(unread), unread[0])
        files += [
            (path, check_label(folder.name)) for path in paths if path.suffix.lower() in KINDS
        ]
    return files


def _read(path: Path) -> Signal:
    try:
        if KINDS[path.suffix.lower()] == "sound":
            return read_sound(path)
        return read_image(path)
    except InputError as error:
        raise InputError(f"{path}: {error}; mend or remove that file") from None
