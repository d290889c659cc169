"""The labelled samples, under a budget."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lpart_ros.arrays import Floats


@dataclass(frozen=True, eq=False)
class Exemplar:
    """A labelled sample, or the mean of `count` like ones."""

    x: Floats
    label: str
    act: str
    """The id of the label that it came with."""
    count: int = 1


class Exemplars:
    """Past the budget, the class with the most gives way, so no class is ever lost."""

    def __init__(self, budget: int) -> None:
        self.classes: dict[str, list[Exemplar]] = {}
        self._room = budget

    def __iter__(self) -> Iterator[Exemplar]:
        """Yield them all, class by class."""
        return (exemplar for members in self.classes.values() for exemplar in members)

    def add(self, exemplar: Exemplar) -> None:
        """Keep one more. There must be no more classes than the budget."""
        self.classes.setdefault(exemplar.label, []).append(exemplar)
        if self._room:
            self._room -= 1
        else:
            _fold_oldest(max(self.classes.values(), key=len))


def _fold_oldest(members: list[Exemplar]) -> None:
    oldest = members.pop(0)
    distances = np.square(np.array([member.x for member in members]) - oldest.x).sum(1)
    counts = np.array([member.count for member in members])
    twin = members.pop(int((distances * counts / (counts + oldest.count)).argmin()))
    count = oldest.count + twin.count
    mean = twin.x + (oldest.x - twin.x) * (oldest.count / count)
    members.append(Exemplar(mean, twin.label, twin.act, count))
