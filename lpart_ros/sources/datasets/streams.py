"""The order in which a split is streamed, and which samples keep their label."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lpart_ros.arrays import Indices
from lpart_ros.settings import ORDERS

EPISODE = 100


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

    def labelled_only(self) -> Stream:
        """Return the stream without its unlabelled samples."""
        kept = np.array([label is not None for label in self.labels])
        return Stream(self.order[kept], [label for label in self.labels if label is not None])

    def reshuffled(self, seed: int) -> Stream:
        """Return the same samples with the same labels, in another order."""
        positions = np.random.default_rng(seed).permutation(len(self.order))
        return Stream(self.order[positions], [self.labels[i] for i in positions.tolist()])

    def parts(self, count: int) -> list[Stream]:
        """Cut the stream into consecutive parts of about the same length."""
        ends = np.linspace(0, len(self.order), count + 1).astype(int)
        return [Stream(self.order[a:b], self.labels[a:b]) for a, b in pairwise(ends)]


def draw_stream(labels: Sequence[str], rate: float, seed: int, order: str = ORDERS[0]) -> Stream:
    """Order a split, and keep the labels of a random share, whatever their classes.

    `by-class` shows one class after another. `episodes` shows runs of about `EPISODE` samples of
    one class. The same seed labels the same samples in every order.
    """
    rng = np.random.default_rng(seed)
    indices = rng.permutation(len(labels))
    kept = rng.permutation(len(labels)) < max(round(rate * len(labels)), rate > 0)
    if order != "shuffled":
        classes = np.unique(labels, return_inverse=True)[1][indices]
        runs = [indices[classes == number] for number in np.unique(classes)]
        if order == "episodes":
            runs = [part for run in runs for part in np.array_split(run, -(-len(run) // EPISODE))]
        indices = np.concatenate([runs[number] for number in rng.permutation(len(runs))])
    return Stream(indices, [labels[i] if kept[i] else None for i in indices.tolist()])
