"""Folders of the form [{train,test}/]<class>/<image or sound file>."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from lpart_ros.encoders.inputs import Signal
from lpart_ros.errors import InputError
from lpart_ros.memory.checks import check_label
from lpart_ros.sensors.channels import AUTO
from lpart_ros.sensors.images import read_image
from lpart_ros.sensors.sound import read_sound
from lpart_ros.sources.datasets.dataset import Dataset, Split
from lpart_ros.sources.datasets.edge_impulse import Files, find_indexes, read_export
from lpart_ros.sources.datasets.listing import KINDS, kind_of, list_files

TRAIN = ("train", "training")
TEST = ("test", "testing", "val", "valid", "validation", "eval")  # The first that exists is scored.
SPLIT = re.compile(rf"(?:seg_)?({'|'.join(TRAIN + TEST)})(?:[ _-]?(?:set|data|images|1|\d{{4}}))?")
# Names of folders that say when or how files were recorded, and not what they show.
MEDIA = re.compile("(image|img|photo|picture|frame|audio|wav|recording)s?|dcim", re.IGNORECASE)
BATCH = re.compile(
    r"(day|take|session|run|batch|part|seq|sequence|video|clip|cam|camera|fold)?[\d ._-]+"
    rf"|\d{{3}}[a-z_]{{5}}|{MEDIA.pattern}",  # Cameras make folders such as 100CANON.
    re.IGNORECASE,
)
EXPECTED = "put each file in a folder that is named after its class"

Place = tuple[str, ...]
"""The names of the folders above a file."""

log = logging.getLogger(__name__)


def read_folder(folder: Path, channel: int = AUTO) -> Dataset:
    """Read class folders, or an export of Edge Impulse's."""
    paths = list_files(folder)
    if indexes := find_indexes(folder):
        train, test = read_export(indexes, paths)
    else:
        train, test = _by_folders(folder, paths)
    kinds = {kind_of(path): path for path, _ in train + test}
    if len(kinds) > 1:
        raise InputError(
            f"{folder} holds both images and sounds, such as {kinds['image']} and "
            f"{kinds['sound']}; give each kind a folder of its own"
        )
    splits = (split_of_files(files, channel) for files in (train, test))
    return Dataset(folder.resolve().name, next(iter(kinds)), *splits)


def split_of_files(files: Sequence[tuple[Path, str]], channel: int = AUTO) -> Split:
    """Return a split that reads these files, each with its class."""
    return Split([label for _, label in files], lambda index: _read(files[index][0], channel))


def _by_folders(folder: Path, paths: Sequence[Path]) -> tuple[Files, Files]:
    places = {path: path.relative_to(folder).parts[:-1] for path in paths}
    splits = _splits(set(places.values()))
    scored = next((name for name in TEST if any(s == name and c for s, c in splits.values())), "")
    classes = _class_names({c for s, c in splits.values() if c and s in (*TRAIN, scored)})
    train: Files = []
    test: Files = []
    loose = []
    for path, place in places.items():
        split, below = splits.get(place, ("", ()))
        if not below:
            loose.append(path)
        elif split in (*TRAIN, scored):
            (train if split in TRAIN else test).append((path, classes[below]))
    if not train and loose:
        raise InputError(f"{folder} holds files with no class, such as {loose[0]}; {EXPECTED}")
    if not train:
        raise InputError(
            f"{folder} holds no <class>/<file> or train/<class>/<file> of the types "
            + " ".join(KINDS)
        )
    if len(names := set(classes.values())) == 1 and MEDIA.fullmatch(name := names.pop()):
        raise InputError(f"all files in {folder} are in folders called {name!r}; {EXPECTED}")
    if loose:
        log.warning("passed over %d files with no class, such as %s", len(loose), loose[0])
    return train, test


def _splits(places: Collection[Place]) -> dict[Place, tuple[str, Place]]:
    """Return each place's split, and the place without it. The split may be at any depth.

    A folder called `train` is a class where it only holds files, and is one of several classes.
    """
    found = {}
    for place in places:
        for depth, name in enumerate(place):
            if match := SPLIT.fullmatch(name.lower()):
                found[place] = match[1], place[:depth] + place[depth + 1 :]
                break
    names = {split for split, _ in found.values()}
    has_both = names & set(TRAIN) and names & set(TEST)
    has_classes = any(len(place) > 1 and SPLIT.fullmatch(place[0].lower()) for place in places)
    if has_both or has_classes or found.keys() == set(places) - {()}:
        return found
    return {place: (TRAIN[0], place) for place in places}


def _class_names(places: Collection[Place]) -> dict[Place, str]:
    """Name the class of each place. In nested folders it is the path, such as `animals/cat`.

    Folders that only hold a class's batches, such as `mug/day1` or `day1/mug`, do not count.
    Nor do those above all classes, or those within a folder that has files of its own.
    """
    paths = {place: place for place in places}
    while min(map(len, paths.values()), default=0) > 1:
        top, below = ({path[depth] for path in paths.values()} for depth in (0, 1))
        if _are_batches(below) or not (len(top) == 1 or _are_batches(top)):
            break
        paths = {place: path[1:] for place, path in paths.items()}
    own = set(paths.values())
    for place, path in paths.items():
        paths[place] = next(path[:n] for n in range(1, len(path) + 1) if path[:n] in own)
    while nested := {place: path for place, path in paths.items() if len(path) > 1}:
        if not all(BATCH.fullmatch(path[-1]) for path in nested.values()):
            break
        paths |= {place: path[:-1] for place, path in nested.items()}
    names = {place: check_label("/".join(path)) for place, path in paths.items()}
    if deep := sorted(place for place in places if len(place) > 1):
        log.warning(
            "the folders are nested; the files in %s have the class %r",
            "/".join(deep[0]),
            names[deep[0]],
        )
    return names


def _are_batches(names: Collection[str]) -> bool:
    """Bare numbers may well be classes."""
    return all(BATCH.fullmatch(name) and not name.isdecimal() for name in names)


def _read(path: Path, channel: int) -> Signal:
    try:
        return read_sound(path, channel=channel) if kind_of(path) == "sound" else read_image(path)
    except InputError as error:
        raise InputError(f"{path}: {error}; mend or remove that file") from None
