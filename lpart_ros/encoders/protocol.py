"""What every encoder does."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from lpart_ros.arrays import Floats, Grid, Pixels
from lpart_ros.encoders.inputs import FrameInput, Input, Signal, describe_input
from lpart_ros.sensors.images import Size

Outputs = Sequence[NDArray[Any]]
"""For a batch of pictures: their vectors and then, if the encoder has them, their patches."""


@dataclass(frozen=True, eq=False)
class Embedding:
    """What an encoder made of one frame or one window of sound."""

    picture: Pixels
    """The signal after preprocessing."""
    vector: Floats
    patches: Grid | None = None


@dataclass(frozen=True)
class EncoderSpec:
    """Says what an encoder is. A state holds this."""

    kind: str
    """What it encodes: image or sound."""
    identity: str
    model: str = ""
    revision: str = ""
    version: int = 1
    patch: int = 0
    input: dict[str, Any] = field(default_factory=dict)
    """The preprocessing, with the input's size."""
    calibration: str = ""
    """The fitted models that judge its output, if any. A learner fills this in."""


class Encoder(ABC):
    """Turns signals into vectors. Several threads may use one encoder at a time.

    A subclass sets `input` and `identity`, and implements `run`.
    """

    input: Input
    """How a frame or a window of sound becomes a picture."""
    identity: str
    """A hash of the weights and the preprocessing, but not of the device."""
    patch: int = 0
    """The side of a patch in pixels, or 0 if it gives no patches."""
    name: str = ""
    """A pretrained model's name on the hub, or its folder."""
    revision: str = ""
    """That model's commit on the hub."""
    version: int = 1
    """Of the code that makes the vectors."""
    hardware: str = "cpu"
    """Where it runs, in words."""
    labels: int = 0
    """How many labels it was trained with."""
    takes_batches: ClassVar[bool] = False
    """If not, pictures are embedded one by one, so that a bag gives exactly what a node gives."""

    @abstractmethod
    def run(self, pictures: Pixels) -> Outputs:
        """Encode a batch of pictures. With patches, they may have any size in whole patches."""

    @property
    def spec(self) -> EncoderSpec:
        """What it is."""
        about = self.name, self.revision, self.version, self.patch, describe_input(self.input)
        return EncoderSpec(self.input.kind, self.identity, *about)

    def embed(self, signals: Sequence[Signal], size: Size | None = None) -> list[Embedding]:
        """Preprocess and encode frames or windows of sound.

        An encoder with patches takes any `size`, as a width and a height in whole patches.
        """
        if size and (not self.patch or size[0] % self.patch or size[1] % self.patch):
            raise ValueError(f"{size} is not a size in whole patches of {self.patch} pixels")
        preprocessing = FrameInput(size[0], 3, size[1]) if size else self.input
        return self.embed_prepared([preprocessing.prepare(signal) for signal in signals])

    def embed_prepared(self, pictures: Sequence[Pixels]) -> list[Embedding]:
        """Encode pictures that `input.prepare` has made."""
        if len(pictures) != 1 and not (pictures and self.takes_batches):
            return [self.embed_prepared([picture])[0] for picture in pictures]
        outputs = self.run(np.array(pictures))
        return [
            Embedding(picture, *(output[row].copy() for output in outputs))
            for row, picture in enumerate(pictures)
        ]

    def encode(self, pictures: Pixels) -> Floats:
        """Return one vector for each prepared picture of a batch."""
        return self.run(pictures)[0]
