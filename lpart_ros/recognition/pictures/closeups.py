"""Encodes a picture, and the things in it, at the sizes that recognition needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lpart_ros.arrays import Floats, Pixels
from lpart_ros.encoders import Encoder
from lpart_ros.encoders.protocol import Embedding
from lpart_ros.recognition.pictures.looks import unit_patches
from lpart_ros.recognition.pictures.masks import (
    DETAIL,
    Flags,
    Mask,
    crop,
    fit_to_colours,
    main_pieces,
    resized,
    window_around,
)
from lpart_ros.recognition.pictures.salience import salience
from lpart_ros.sensors.images import Region, Size, size_of

# Sizes, in patches.
SCENE, SEARCH = (18, 14), (32, 24)
SMALL_CROP, LARGE_CROP = 10, 14

MARGIN = 1.35  # A crop's window is so much larger than the thing in it.
MAX_TINY = 96  # A picture with no longer side has no detail to look at closely.


@dataclass(frozen=True, eq=False)
class Closeup:
    """An encoded crop, and the thing in it."""

    window: Region
    embedding: Embedding
    flags: Flags
    """The thing, stretched over the window."""
    mask: Mask
    """The thing, in the picture."""


class Picture:
    """Pixels and their embeddings, each of which is made at most once."""

    def __init__(self, pixels: Pixels, encoder: Encoder) -> None:
        self.pixels, self.encoder = pixels, encoder
        self.size = size_of(pixels)
        self.region = Region(0, 0, *self.size)

    @property
    def is_tiny(self) -> bool:
        """Whether it is too small for a close look."""
        return max(self.size) <= MAX_TINY

    @cached_property
    def scene(self) -> Embedding:
        """The whole picture."""
        return self._embed([self.pixels], SCENE)[0]

    @cached_property
    def detail(self) -> Embedding:
        """The whole picture, with enough patches to show small things."""
        has_more = self.region.area > SEARCH[0] * SEARCH[1] * self.encoder.patch**2
        return self._embed([self.pixels], SEARCH)[0] if has_more else self.scene

    def crops(
        self, windows: Sequence[Region], patches: int, turns: Sequence[float] = ()
    ) -> list[Embedding]:
        """Encode windows, each turned by some degrees, as squares of so many patches a side."""
        side = patches * self.encoder.patch
        places = zip(windows, turns or [0] * len(windows), strict=True)
        pictures = [crop(self.pixels, window, side, turn) for window, turn in places]
        return self._embed(pictures, (patches, patches))

    def outline(self, rough: Sequence[Mask], patches: int = LARGE_CROP) -> list[Closeup]:
        """Find the thing within each box or rough mask, with no knowledge of what it is."""
        windows = [window_around(mask.region, MARGIN) for mask in rough]
        closeups = []
        for mask, window, one in zip(rough, windows, self.crops(windows, patches), strict=True):
            grid, allowed = unit_patches(one), mask.within(window, (DETAIL, DETAIL))
            belief = salience(grid, resized(allowed, grid.shape) < 0.3)
            closeups.append(self.closeup(window, one, belief, allowed, allowed > 0))
        return closeups

    def closeup(
        self,
        window: Region,
        embedding: Embedding,
        belief: Floats,
        expected: Floats,
        allowed: Flags | None = None,
    ) -> Closeup:
        """Fit a mask to a belief about each patch of a crop, near where the thing is expected."""
        belief = belief / np.clip(np.sort(belief.ravel())[-4], 0.1, 1)
        belief = fit_to_colours(embedding.picture, belief)
        inside = Mask.box(self.region).within(window, belief.shape) > 0.5
        inside &= True if allowed is None else allowed
        flags = main_pieces((belief > 0.5) & inside, expected)
        if not flags.any():
            flags = resized(expected, belief.shape) >= expected.max() / 2
        return Closeup(window, embedding, flags, Mask.tight(window, flags))

    def _embed(self, pictures: list[Pixels], patches: Size) -> list[Embedding]:
        side = self.encoder.patch
        return self.encoder.embed(pictures, (patches[0] * side, patches[1] * side))
