"""A data set: two splits of labelled images or sounds, read on demand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lpart_ros.arrays import Pixels
from lpart_ros.encoders.inputs import Signal


@dataclass(frozen=True)
class Split:
    """Each sample's class, and a function that reads the sample with a given index."""

    labels: Sequence[str]
    read: Callable[[int], Signal]

    def __len__(self) -> int:
        """Return the number of samples."""
        return len(self.labels)

    @classmethod
    def of_images(cls, images: Pixels, labels: Sequence[str]) -> Split:
        """Wrap a stack of grey or RGB images."""
        stack = images.reshape(*images.shape[:3], -1)
        return cls(labels, lambda index: np.repeat(stack[index], 3 // stack.shape[3], axis=2))


@dataclass(frozen=True)
class Dataset:
    """`train` is streamed. `test` is scored and never learnt; it may be empty."""

    name: str
    kind: str
    train: Split
    test: Split
