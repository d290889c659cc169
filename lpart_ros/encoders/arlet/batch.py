"""Collects the pictures of ARLET's next step."""

from __future__ import annotations

import cv2
import numpy as np

from lpart_ros.arrays import Floats, Pixels

MIN_DIFFERENCE = 4.0  # In grey levels, as a mean over the picture: well above a camera's noise.


class VariedBatch:
    """Admits only pictures that differ from all those in it.

    Trained on one view, as a parked robot has, an encoder soon sends everything to that view.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._pictures: list[Pixels] = []
        self._vectors: list[Floats] = []

    def add(self, picture: Pixels, vector: Floats) -> None:
        """Offer a picture with its vector."""
        if len(self._pictures) == self._size:
            return
        least = MIN_DIFFERENCE * picture.size
        if all(
            cv2.norm(picture, other, cv2.NORM_L1) >= least for other in reversed(self._pictures)
        ):
            self._pictures.append(picture)
            self._vectors.append(vector)

    def take(self) -> tuple[Pixels, Floats]:
        """Return the pictures and vectors if there is half a batch, and else none of them."""
        count = len(self._pictures) if 2 * len(self._pictures) >= self._size else 0
        pictures, vectors = np.array(self._pictures)[:count], np.array(self._vectors)[:count]
        del self._pictures[:count], self._vectors[:count]
        return pictures, vectors
