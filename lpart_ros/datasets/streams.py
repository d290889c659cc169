"""The order in which a split is streamed, and which samples keep their label."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lpart_ros.arrays import Indices


@dataclass(frozen=True)
class Stream:
    """The split's indices in the order of arrival, and the label that arrives with each."""

    order: Indices
    labels: Sequence[str | None]

    @property
    def label_count(self) -> int:
        """How many samples come with a label."""
        return sum(label is not None for label in self.labels)

    def labels_by_index(self) -> list[str | None]:
        """Return the labels in the split's own order."""
        return [self.labels[position] for position in np.argsort(self.order)]


def draw_stream(labels: Sequence[str], rate: float, seed: int) -> Stream:
    """Shuffle a split, and keep the labels of a random share, whatever their classes."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(labels))
    kept = rng.permutation(len(labels)) < max(round(rate * len(labels)), rate > 0)
    return Stream(order, [labels[i] if kept[i] else None for i in order.tolist()])
