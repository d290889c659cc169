"""A data set: two splits of labelled images or sounds, read on demand."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lpart_ros.arrays import Pixels
from lpart_ros.encoders.inputs import Signal
from lpart_ros.errors import InputError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Split:
    """Each sample's class, and a function that reads the sample with a given index."""

    labels: Sequence[str]
    read: Callable[[int], Signal]

    def __len__(self) -> int:
        """Return the number of samples."""
        return len(self.labels)

    def only(self, indices: Sequence[int]) -> Split:
        """Return some of the samples."""
        return Split([self.labels[i] for i in indices], lambda index: self.read(indices[index]))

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

    def with_test(self) -> Dataset:
        """Return it with a test split: if it has none, the last quarter of each class.

        The last, because neighbouring files are often neighbouring frames.
        """
        if len(self.test):
            return self
        classes = defaultdict(list)
        for index, label in enumerate(self.train.labels):
            classes[label].append(index)
        held = [i for each in classes.values() for i in each[len(each) - (len(each) + 2) // 4 :]]
        if not held:
            raise InputError(f"{self.name} has nothing to score; each class needs several files")
        log.warning("%s has no test split, so each class's last quarter is held out", self.name)
        kept = sorted(set(range(len(self.train))) - set(held))
        return replace(self, train=self.train.only(kept), test=self.train.only(held))
