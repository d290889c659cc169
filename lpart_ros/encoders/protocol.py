"""What every encoder does."""

from __future__ import annotations

from typing import Protocol

from lpart_ros.arrays import Floats, Pixels
from lpart_ros.encoders.inputs import Input


class Encoder(Protocol):
    """Turns pictures into vectors."""

    @property
    def input(self) -> Input:
        """How a frame or a window of sound becomes a picture."""

    @property
    def identity(self) -> str:
        """A hash of the weights and the preprocessing, but not of the device."""

    @property
    def hardware(self) -> str:
        """Where it runs, in words."""

    @property
    def labels(self) -> int:
        """How many labels it was trained with."""

    def encode(self, pictures: Pixels) -> Floats:
        """Return one row for each picture of a batch."""
