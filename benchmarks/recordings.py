"""Lessons and tests that are drawn from public recordings. docs/results.md says where to get them.

In every draw, about half of what the test shows was never named.
"""

from __future__ import annotations

import csv
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from lpart_ros.sensors.images import Region

Rng = np.random.Generator


@dataclass(frozen=True)
class Shot:
    """A picture, with the name of all of it or the boxes of the named things in it."""

    path: Path
    name: str | None = None
    boxes: dict[str, Region] = field(default_factory=dict)
    ignored: frozenset[str] = frozenset()
    """Names that are neither right nor wrong here."""


@dataclass(frozen=True)
class Draw:
    """What is taught, and what is then tested."""

    lesson: list[Shot]
    test: list[Shot]
    period: float = 2.0
    """Seconds between the test's frames."""


def pictures(folder: Path) -> list[Path]:
    """Return the pictures under a folder, in order."""
    return sorted(folder.rglob("*.jpg"))


def shuffled(items: list, rng: Rng) -> list:
    """Return the items in a random order."""
    return [items[index] for index in rng.permutation(len(items))]


def photographs(root: Path, rng: Rng, labels: int, tests: int) -> Draw:
    """Name some things in photographs, with no boxes. Things of one brand are named together."""
    groups = defaultdict(list)
    for path in pictures(root):
        groups[path.parent.name].append(path)
    brands = shuffled(sorted({name.partition("-")[0] for name in groups}), rng)
    lesson, test = [], []
    for name, paths in groups.items():
        named = name.partition("-")[0] in brands[: len(brands) // 2]
        # Where the photographs are split, a test is from another day than its lesson.
        paths = sorted(shuffled(paths, rng), key=lambda path: "test" in path.parts)
        count = int(rng.integers(max(labels - 1, 1), labels + 2)) if named else 0
        lesson += [Shot(path, name) for path in paths[:count]]
        test += [Shot(path, name if named else None) for path in paths[count:][-tests:]]
    return Draw(shuffled(lesson, rng), shuffled(test, rng))


def places(first: Path, second: Path, rng: Rng) -> Draw:
    """Name stretches of one walk, and test on another. Frames with one number show one place."""
    taught, tested = pictures(first), pictures(second)
    names: list[str | None] = [None] * int(rng.integers(20))
    said = []
    while len(names) < len(taught) - 24:
        length = int(rng.integers(12, 25))
        said += range(len(names) + 3, len(names) + length - 1, 7)
        names += [f"place {len(names)}"] * length + [None] * int(rng.integers(12, 30))
    names += [None] * len(taught)
    near = [frozenset(filter(None, names[max(n - 3, 0) : n + 4])) for n in range(len(tested))]
    return Draw(
        [Shot(path, names[n] if n in said else None) for n, path in enumerate(taught)],
        [Shot(path, names[n], ignored=near[n] - {names[n]}) for n, path in enumerate(tested)],
    )


def annotated(root: Path) -> list[list[Shot]]:
    """Read `boxes.csv` into each scene's frames. A thing that is half hidden is ignored."""
    scenes: dict[str, dict[str, list[dict[str, str]]]] = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader((root / "boxes.csv").read_text().splitlines()):
        scenes[row["scene"]][row["image"]].append(row)

    def shot(image: str, rows: list[dict[str, str]]) -> Shot:
        hidden = frozenset(row["label"] for row in rows if float(row["visible"] or 1) < 0.5)
        shown = [row for row in rows if row["label"] and row["label"] not in hidden]
        boxes = {row["label"]: Region(*(int(row[key]) for key in "xywh")) for row in shown}
        return Shot(root / image, None, boxes, hidden)

    return [[shot(*frame) for frame in frames.items()] for frames in scenes.values()]


def boxed(root: Path, rng: Rng, tests: int) -> Draw:
    """Box some things, one to three times each. The test has other scenes, or other views."""
    scenes = annotated(root)
    groups = shuffled(scenes if len(scenes) > 1 else [[shot] for shot in scenes[0]], rng)
    names = shuffled(sorted({name for group in groups for name in group[0].boxes}), rng)
    owed = {name: int(rng.integers(1, 4)) for name in names[: max(len(names) // 2, 3)]}
    lesson, test = [], []
    for group in groups:
        if boxes := {name: box for name, box in group[0].boxes.items() if owed.get(name)}:
            lesson.append(Shot(group[0].path, None, boxes))
            owed |= {name: owed[name] - 1 for name in boxes}
            continue
        for shot in group:
            boxes = {name: box for name, box in shot.boxes.items() if name in owed}
            test.append(Shot(shot.path, None, boxes, shot.ignored))
    return Draw(lesson, shuffled(test, rng)[:tests])


def videos(root: Path, rng: Rng) -> Draw:
    """Box each video's thing once, in its first second. The test is the rest of all of them."""
    films = shuffled(annotated(root), rng)
    lesson = [film[int(rng.integers(3, 8))] for film in films]
    return Draw(lesson, [shot for film in films for shot in film[12:]], period=0.1)


SETS: dict[str, Callable[[Path, Rng], Draw]] = {
    "subjects": lambda root, rng: photographs(root / "dreambooth", rng, labels=2, tests=3),
    "cartons": lambda root, rng: photographs(root / "cartons", rng, labels=5, tests=5),
    "day": lambda root, rng: places(*(root / "gardens_point" / w for w in DAY), rng),
    "night": lambda root, rng: places(*(root / "gardens_point" / w for w in NIGHT), rng),
    "desk": lambda root, rng: boxed(root / "linemod", rng, tests=40),
    "tables": lambda root, rng: boxed(root / "ycb", rng, tests=40),
    "videos": lambda root, rng: videos(root / "otb", rng),
}
DAY, NIGHT = ("day_right", "day_left"), ("day_left", "night_right")
