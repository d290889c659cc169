"""Frames that all differ: one of five things, somewhere on a crop of a photograph, with noise."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

import cv2
import numpy as np
from sklearn.datasets import load_sample_images

from lpart_ros.arrays import Pixels
from lpart_ros.messages.types import COMPRESSED_IMAGE, Message, frame_message, header, new
from lpart_ros.sensors.images import Size, encode_file

THINGS = 5
LESSON = 4 * THINGS  # The first so many frames are named.


def frames(size: Size) -> Iterator[tuple[Pixels, str]]:
    """Yield frames for ever, each with the name of its thing."""
    rng, photographs = np.random.default_rng(0), load_sample_images().images
    things = [
        cv2.resize(rng.integers(256, size=(2 + n, 2 + n, 3), dtype=np.uint8), (90, 90), 0, 0, 0, 0)
        for n in range(THINGS)
    ]
    noise = rng.integers(4, size=(size[1] + 64, size[0], 3), dtype=np.uint8)
    for number in count():
        top, left, y, x = rng.integers((187, 320, 150, 230))
        view = photographs[rng.integers(2)][top : top + 240, left : left + 320].copy()
        view[y : y + 90, x : x + 90] = things[number % THINGS]
        grain = noise[rng.integers(64) :][: size[1]]
        yield cv2.add(cv2.resize(view, size), grain), f"thing {number % THINGS}"


def message(pixels: Pixels, form: str, stamp: int = 0) -> Message:
    """Return a frame as `raw` or as `JPEG`."""
    if form == "raw":
        return frame_message(pixels, stamp)
    data = np.frombuffer(encode_file(pixels, ".jpg"), np.uint8)
    content = new(COMPRESSED_IMAGE, header=header(stamp), format="jpeg", data=data)
    return Message(stamp, COMPRESSED_IMAGE, content)


def serialised(pixels: Pixels, form: str) -> bytes:
    """Return that as it is sent."""
    return message(pixels, form).serialise()
