"""Which pixels belong to a thing, and crops around it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from lpart_ros.arrays import Doubles, Floats, Pixels
from lpart_ros.sensors.images import Region

Flags = NDArray[np.bool_]

DETAIL = 56  # The side of a mask, in pixels, while it is fitted to the colours of a crop.
MIN_PIECE = 0.25  # A smaller piece of a mask, as a share of its main piece, is dropped.
GREY = (128, 128, 128)


@dataclass(frozen=True, eq=False)
class Mask:
    """A thing's box, and which parts of the box it fills."""

    region: Region
    flags: Flags
    """Of any size. They are stretched over the region."""

    @classmethod
    def box(cls, region: Region) -> Mask:
        """Return the mask that fills a region."""
        return cls(region, np.ones((1, 1), bool))

    @classmethod
    def tight(cls, window: Region, flags: Flags) -> Mask:
        """Return the mask of flags that are stretched over a window. Some must be set."""
        rows, columns = ndimage.find_objects(flags.astype(np.uint8))[0]
        across, down = window.width / flags.shape[1], window.height / flags.shape[0]
        corner = round(window.x + across * columns.start), round(window.y + down * rows.start)
        sides = across * (columns.stop - columns.start), down * (rows.stop - rows.start)
        return cls(Region(*corner, *(max(round(side), 1) for side in sides)), flags[rows, columns])

    def within(
        self, window: Region, shape: tuple[int, ...], turn: float = 0, samples: int = 4
    ) -> Floats:
        """Return the share that the thing covers of each cell of a grid over a turned window.

        A cell is tested at `samples` × `samples` points.
        """
        box, (rows, columns) = self.region, self.flags.shape
        across, down = columns / box.width, rows / box.height
        to_flags = [
            [across, 0, (0.5 - box.x) * across - 0.5],
            [0, down, (0.5 - box.y) * down - 0.5],
        ]
        fine = samples * shape[1], samples * shape[0]
        place, flags = to_flags @ _to_picture(window, fine, turn), self.flags.astype(np.uint8)
        drawn = cv2.warpAffine(flags, place, fine, flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
        return resized(drawn, shape)


def window_around(box: Region, margin: float, turn: float = 0) -> Region:
    """Return a window for a box that is turned by some degrees. It is squarer than the box."""
    along, across = abs(np.cos(np.radians(turn))), abs(np.sin(np.radians(turn)))
    # A thing seldom reaches the corners of its box, so it grows less than the box does.
    width = np.hypot(along * box.width, across * box.height)
    height = np.hypot(across * box.width, along * box.height)
    longest = max(width, height)
    return Region.around(*box.centre, *(margin * np.sqrt(s * longest) + 2 for s in (width, height)))


def crop(picture: Pixels, window: Region, side: int, turn: float = 0) -> Pixels:
    """Return a window as a square, turned by some degrees. Outside the picture it is grey."""
    # Sampling a few times too finely, and then averaging, keeps a large window from aliasing.
    fine = (side * int(np.clip(round(max(window.width, window.height) / side), 1, 4)),) * 2
    place, method = _to_picture(window, fine, turn)[:2], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    turned = cv2.warpAffine(picture, place, fine, flags=method, borderValue=GREY)
    return np.asarray(cv2.resize(turned, (side, side), interpolation=cv2.INTER_AREA), np.uint8)


def resized(values: NDArray[Any], shape: tuple[int, ...]) -> Floats:
    """Return a map with so many rows and columns."""
    method = cv2.INTER_AREA if len(values) > shape[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(values.astype(np.float32), shape[1::-1], interpolation=method))


def fit_to_colours(picture: Pixels, belief: Floats) -> Floats:
    """Sharpen a coarse belief that pixels are on a thing, by the colours on it and around it."""
    belief = np.clip(resized(belief, (DETAIL, DETAIL)), 0, 1)
    small = cv2.resize(picture, (DETAIL, DETAIL), interpolation=cv2.INTER_AREA)
    levels = cv2.cvtColor(small, cv2.COLOR_RGB2Lab) // np.array([32, 8, 8])
    bins = levels @ [32 * 32, 32, 1]

    def support(share: Floats) -> Floats:
        counts = np.bincount(bins.ravel(), share.ravel() ** 2, 8 * 32 * 32).reshape(8, 32, 32)
        return np.asarray(share * ndimage.gaussian_filter(counts, 0.6).ravel()[bins], np.float32)

    on, off = support(belief), support(1 - belief)
    return np.asarray(cv2.GaussianBlur(on / (on + off + 1e-6), (0, 0), 1), np.float32)


def main_pieces(flags: Flags, expected: Floats) -> Flags:
    """Keep the connected pieces that lie where a thing is expected. Occlusion may split one."""
    pieces, count = ndimage.label(flags)
    weights = np.bincount(pieces.ravel(), resized(expected, flags.shape).ravel(), count + 1)
    weights[0] = 0
    return np.asarray((weights > MIN_PIECE * weights.max())[pieces])


def _to_picture(window: Region, size: tuple[int, ...], turn: float) -> Doubles:
    """Return the matrix that takes the pixels of a window's crop to those of the picture."""
    turned = cv2.getRotationMatrix2D((0, 0), turn, 1)[:, :2]
    axes = turned * [window.width / size[0], window.height / size[1]]
    corner = np.array(window.centre) - 0.5 - axes @ (np.array(size) - 1) / 2
    return np.vstack([np.c_[axes, corner], [0, 0, 1]])
