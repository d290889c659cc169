"""What is kept of each labelled picture. It depends on nothing but the label's record."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from scipy import ndimage
from scipy.special import expit

from lpart_ros.arrays import Floats, Pixels, Tree
from lpart_ros.encoders import Encoder
from lpart_ros.recognition.pictures.closeups import MARGIN, SMALL_CROP, Picture
from lpart_ros.recognition.pictures.looks import (
    Codes,
    Look,
    encode,
    unit_patches,
)
from lpart_ros.recognition.pictures.masks import Flags, Mask, resized, window_around
from lpart_ros.recognition.pictures.salience import (
    Blob,
    blobs,
    border,
    changed_patches,
    objectness,
    salience,
)
from lpart_ros.recognition.records import Capture, LabelRecord
from lpart_ros.sensors.images import Region

TURNS = (0, 35, -35, 90, -90, 180)  # Degrees. The encoder does not know a thing that is turned.
FRAMES = 3  # Of a label's named frames, so many become examples.
BLOBS = 3  # The most things in one frame that a label with no box may mean.
OWN_PATCHES, BACKGROUND_PATCHES = 64, 160
SMALL = 0.15  # A thing with a smaller share of the picture is learnt as a search sees it too.

# Log odds that a label means a thing.
SURE, UNLIKELY = 10.0, -3.0
MOVED = 4.0  # What is added for a thing that was seen to come, go or move.


@dataclass(frozen=True, eq=False)
class Subject:
    """A thing that a label may mean."""

    region: Region
    """In the camera's frame."""
    log_odds: float
    views: tuple[Look, ...]
    """The first is the most detailed."""
    patches: Codes
    """A sample of its patches,"""
    background: Codes
    """and of the others in its picture."""


@dataclass(frozen=True, eq=False)
class Example:
    """One capture of a label."""

    label_id: str
    name: str
    time: float
    number: int
    """The capture's place in the record."""
    is_followed: bool
    is_given: bool
    """Whether the teacher said that it is a thing, or that it is the scene."""
    scene: Look | None
    """None if it cannot mean the scene."""
    subjects: tuple[Subject, ...]

    @property
    def log_odds(self) -> float:
        """That it means a thing, from its own pictures alone."""
        return max((subject.log_odds for subject in self.subjects), default=UNLIKELY - 1)

    @property
    def main_look(self) -> Look:
        """The look of what it most likely means."""
        return self.scene if self.scene and self.log_odds <= 0 else self.subjects[0].views[0]


def examples_of(record: LabelRecord, encoder: Encoder, since: int = 0) -> Iterator[Example]:
    """Yield the examples of a record's captures, from a place in it on."""
    named = record.with_role("named")[:FRAMES]
    references = [capture.frame.decode() for capture in record.with_role("reference")]
    for number, capture in enumerate(record.captures[since:], since):
        if capture not in named and capture.role != "followed":
            continue
        picture, is_followed = Picture(capture.frame.decode(), encoder), capture.role == "followed"
        if capture.region and (record.region_given or is_followed):
            scene, meant = None, [(Mask.box(capture.frame.to_picture(capture.region)), SURE)]
        elif picture.is_tiny:
            continue
        else:
            scene = Look.of(picture.scene)
            meant = [] if record.region_given else _guesses(picture, capture, references)
        subjects = tuple(_subject(picture, capture, mask, odds) for mask, odds in meant)
        label = record.id, record.name, record.time
        yield Example(*label, number, is_followed, record.region_given, scene, subjects)


def _guesses(
    picture: Picture, capture: Capture, references: Sequence[Pixels]
) -> list[tuple[Mask, float]]:
    """Return the things that a label with no box may mean, each with its log odds."""
    if capture.region:  # An earlier release inferred it.
        return [(Mask.box(capture.frame.to_picture(capture.region)), MOVED)]
    grid, encoder = unit_patches(picture.scene), picture.encoder
    still = [(blob, blob.log_odds(encoder)) for blob in blobs(grid, border(grid.shape), BLOBS)]
    guesses: list[tuple[Blob, float]] = []
    for reference in references:
        if (changed := changed_patches(picture.pixels, reference, grid.shape)) is not None:
            other = unit_patches(Picture(reference, encoder).scene)
            background = border(grid.shape) | ~ndimage.binary_dilation(changed)
            moved = blobs(grid, background, BLOBS, expit(objectness(grid, encoder)))
            guesses += [
                _whole(blob, still, changed, blob.log_odds(encoder))
                for blob in moved
                if _has_moved(blob, grid, other, background)
            ]
    # Beside a thing that moved, one that stood still is hardly meant.
    guesses += [(blob, min(odds, 0) if guesses else odds) for blob, odds in still]
    kept: list[tuple[Blob, float]] = []
    for blob, odds in sorted(guesses, key=lambda guess: -guess[1]):
        is_worth_keeping = odds > max(UNLIKELY, kept[0][1] + UNLIKELY if kept else UNLIKELY)
        if is_worth_keeping and not any((blob.flags & other.flags).any() for other, _ in kept):
            kept.append((blob, odds))
    return [(Mask.tight(picture.region, blob.flags), odds) for blob, odds in kept[:BLOBS]]


def _has_moved(blob: Blob, grid: Floats, other: Floats, background: Flags) -> bool:
    """Return whether a blob has come or moved, and is not just what another thing hid."""
    ours, theirs = (salience(one, background)[blob.flags].mean() for one in (grid, other))
    similarity = grid[blob.flags] @ other.reshape(-1, other.shape[-1]).T
    is_elsewhere = similarity.argmax(1) != np.flatnonzero(blob.flags)
    return bool(ours > theirs + 0.1 or np.mean(is_elsewhere & (similarity.max(1) > 0.75)) > 0.5)


def _whole(
    moved: Blob, still: Sequence[tuple[Blob, float]], changed: Flags, odds: float
) -> tuple[Blob, float]:
    """Return the likely thing that a moved blob is a part of, or else that blob, as a guess."""
    for blob, own in still:
        if own > -1 and (blob.flags & moved.flags).any() and changed[blob.flags].mean() > 0.3:
            return blob, max(own, odds) + MOVED
    return moved, odds + MOVED


def _subject(picture: Picture, capture: Capture, rough: Mask, log_odds: float) -> Subject:
    (closeup,) = picture.outline([rough])
    mask, is_followed = closeup.mask, capture.role == "followed"
    turns = TURNS[:1] if is_followed else TURNS
    windows = [window_around(mask.region, MARGIN, turn) for turn in turns]
    views, own, near = [Look.of(closeup.embedding, closeup.flags)], [], []
    for window, turn, one in zip(
        windows, turns, picture.crops(windows, SMALL_CROP, turns), strict=True
    ):
        shares = mask.within(window, (4 * SMALL_CROP,) * 2, turn)
        views.append(Look.of(one, shares))
        on, off = _split(unit_patches(one), shares, shares)
        own.append(on)
        near.append(off)

    is_small = mask.region.area < SMALL * picture.region.area
    grid = unit_patches(picture.detail if is_small and not is_followed else picture.scene)
    covers = (one.within(picture.region, grid.shape) for one in (mask, Mask.box(rough.region)))
    on, off = _split(grid, *covers)
    return Subject(
        capture.frame.to_frame(mask.region.within(picture.size)),
        log_odds,
        tuple(views),
        _sample(np.concatenate(own), on, OWN_PATCHES),
        _sample(
            off if len(off) else np.concatenate(near), np.concatenate(near), BACKGROUND_PATCHES
        ),
    )


def _split(grid: Floats, thing: Floats, unsure: Floats) -> tuple[Floats, Floats]:
    """Return the patches that are on a thing, and those that are clear of all that may be."""
    on = resized(thing, grid.shape)
    return grid[on >= min(0.5, on.max())], grid[resized(unsure, grid.shape) < 0.1]


def _sample(first: Floats, second: Floats, count: int) -> Codes:
    """Return so many patches, two thirds of them from the first."""
    parts = (first, count - count // 3), (second, count // 3)
    chosen = [rows[np.linspace(0, len(rows) - 1, n).astype(int)] for rows, n in parts if len(rows)]
    return encode(np.concatenate(chosen))


def export_example(example: Example) -> Tree:
    """Return an example as plain data. Its arrays never change, so they are not copied."""
    subjects = [
        vars(one) | {"region": astuple(one.region), "views": list(map(vars, one.views))}
        for one in example.subjects
    ]
    return vars(example) | {"scene": example.scene and vars(example.scene), "subjects": subjects}


def restore_example(tree: Tree) -> Example:
    """Undo `export_example`."""

    def subject(row: Tree) -> Subject:
        views = tuple(Look(**view) for view in row["views"])
        objects: Tree = {"region": Region(*row["region"]), "views": views}
        return Subject(**row | objects)

    scene = tree["scene"] and Look(**tree["scene"])
    objects: Tree = {"scene": scene, "subjects": tuple(map(subject, tree["subjects"]))}
    return Example(**tree | objects)
