"""The labelled samples, under a budget."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lpart_ros.arrays import Floats, Tree


@dataclass(frozen=True, eq=False)
class Exemplar:
    """A labelled sample, or the mean of like ones."""

    x: Floats
    label: str
    label_ids: tuple[str, ...]
    """The id of the label that each of them came with."""

    @property
    def count(self) -> int:
        """How many samples it stands for."""
        return len(self.label_ids)


class Exemplars:
    """Past the budget, two exemplars of the largest class are merged, so no class is lost."""

    def __init__(self, budget: int, exemplars: Sequence[Exemplar] = ()) -> None:
        self.classes: dict[str, list[Exemplar]] = {}
        self._room = max(budget, len(exemplars))
        for exemplar in exemplars:
            self.add(exemplar)

    def __iter__(self) -> Iterator[Exemplar]:
        """Yield them all, class by class."""
        return (exemplar for members in self.classes.values() for exemplar in members)

    def add(self, exemplar: Exemplar) -> None:
        """Keep one more. There must be no more classes than the budget."""
        self.classes.setdefault(exemplar.label, []).append(exemplar)
        if self._room:
            self._room -= 1
        else:
            _merge_oldest(max(self.classes.values(), key=len))


def _merge_oldest(members: list[Exemplar]) -> None:
    oldest = members.pop(0)
    distances = np.square(np.array([member.x for member in members]) - oldest.x).sum(1)
    counts = np.array([member.count for member in members])
    twin = members.pop(int((distances * counts / (counts + oldest.count)).argmin()))
    count = oldest.count + twin.count
    mean = twin.x + (oldest.x - twin.x) * (oldest.count / count)
    members.append(Exemplar(mean, twin.label, twin.label_ids + oldest.label_ids))


def export_exemplars(exemplars: Sequence[Exemplar]) -> Tree:
    """Return exemplars as plain data."""
    labels = [[exemplar.label, exemplar.label_ids] for exemplar in exemplars]
    return {"vectors": np.array([e.x for e in exemplars], np.float32), "labels": labels}


def restore_exemplars(tree: Tree) -> list[Exemplar]:
    """Undo `export_exemplars`."""
    pairs = zip(tree["vectors"], tree["labels"], strict=True)
    return [Exemplar(x, label, tuple(label_ids)) for x, (label, label_ids) in pairs]
