"""Video of a camera that pans over photographs, with turntable objects standing on them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from lpart_ros.arrays import Pixels
from lpart_ros.sensors.images import decode_file

WIDTH, HEIGHT = 640, 480
SWAY = 30  # Pixels by which the camera rises and falls.
SPACING = 1200  # Pixels from one object to the next, so that there is bare scenery between.


@dataclass(frozen=True)
class Frame:
    """A picture, and the object that shows in it, even if only in part."""

    pixels: Pixels
    appearance: int | None
    """The object's place in the pan."""
    offset: float
    """Pixels from the middle of the frame to that of the nearest object."""


def read(path: Path) -> Pixels:
    """Read a photograph or a view."""
    return decode_file(np.fromfile(path, np.uint8))


def cut_out(view: Pixels, height: int) -> tuple[Pixels, np.ndarray]:
    """Return an object that was shot on black, so that its longer side is `height`; and a mask."""
    bright = cv2.morphologyEx((view.max(2) > 20).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((7, 7)))
    contours, _ = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    mask = cv2.drawContours(np.zeros_like(bright), [max(contours, key=cv2.contourArea)], 0, 1, -1)
    size = (height, height)
    return cv2.resize(view, size), cv2.resize(mask.astype(np.float32), size)[..., None]


def pan(
    photographs: Sequence[Path], views: Sequence[Path], step: float, rng: np.random.Generator
) -> Iterator[Frame]:
    """Pass each view in turn, at about `step` pixels a frame."""
    length, height = SPACING * (len(views) + 1), HEIGHT + 2 * SWAY
    strips: list[Pixels] = []
    while sum(strip.shape[1] for strip in strips) < length:
        photo = read(photographs[rng.integers(len(photographs))])
        width = round(photo.shape[1] * height / photo.shape[0])
        strips.append(cv2.resize(photo, (width, height), interpolation=cv2.INTER_AREA))
    wall = np.hstack(strips)[:, :length]

    centres = SPACING * np.arange(1, len(views) + 1)
    sides = rng.integers(HEIGHT // 3, HEIGHT // 2 + 1, len(views))
    for view, centre, side in zip(views, centres, sides, strict=True):
        thing, mask = cut_out(read(view), side)
        top, left = rng.integers(2 * SWAY, HEIGHT - side), centre - side // 2
        spot = wall[top : top + side, left : left + side]
        spot[:] = mask * thing + (1 - mask) * spot

    left, noise = 0.0, np.rint(rng.normal(0, 2, (2 * HEIGHT, WIDTH, 3))).astype(np.int8)
    while left + WIDTH < length:
        top = round(SWAY * (1 + np.sin(left / 300)))
        offsets = abs(centres - left - WIDTH / 2)
        nearest = int(offsets.argmin())
        shows = offsets[nearest] < (WIDTH + sides[nearest]) / 2
        pixels = wall[top : top + HEIGHT, int(left) : int(left) + WIDTH]
        noisy = cv2.add(pixels, noise[rng.integers(HEIGHT) :][:HEIGHT], dtype=cv2.CV_8U)
        yield Frame(noisy, nearest if shows else None, float(offsets[nearest]))
        left += step * (1 + 0.4 * np.sin(left / 450))
