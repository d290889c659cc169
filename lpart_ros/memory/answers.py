"""From the ART nodes' competition to predictions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import overload

import numpy as np

from lpart_ros.arrays import Doubles, Indices
from lpart_ros.memory.density import LabelDensity, entropy, probabilities, scarcity
from lpart_ros.memory.protocol import NOTHING, Prediction
from lpart_ros.memory.resonance import RESPONDER, WINNER
from lpart_ros.settings import ArtSettings

Belief = tuple[str, dict[str, float], float, float, bool]
"""What a node says: its label, scores, entropy, scarcity, and whether that is certain."""


def believe(classes: Iterable[str], densities: Doubles, mass: float, rules: ArtSettings) -> Belief:
    """Return what a node with these label densities says."""
    scores, impure = _spread(tuple(classes), densities.tobytes(), mass)
    label, scarce = next(iter(scores)), scarcity(mass, rules.sensitivity)
    certain = impure <= rules.max_entropy and scarce <= rules.max_scarcity and label != NOTHING
    return label, scores, impure, scarce, certain


@lru_cache(maxsize=256)  # A node with a label says the same until it gets another.
def _spread(
    classes: tuple[str, ...], densities: bytes, mass: float
) -> tuple[dict[str, float], float]:
    scores = probabilities(classes, np.frombuffer(densities), mass)
    return scores, entropy(scores)


def answer(
    node: int, belief: Belief, mismatch: float, taught: float, tolerance: float
) -> Prediction:
    """Return the prediction, given the responder's mismatch and the least of a taught node."""
    label, scores, impure, scarce, certain = belief
    confidence = scores[label]
    if mismatch > tolerance:  # A guess from the nearest node that has any density.
        confidence, scarce, certain = confidence * tolerance / mismatch, 1.0, False
    novelty = 1 - tolerance / (tolerance + taught)
    return Prediction(label, confidence, certain, impure, scarce, novelty, node, scores.copy())


class Answers(Sequence[Prediction]):
    """A batch's answers as arrays. Making a `Prediction` takes longer than finding it.

    So each is made when it is read, from a copy: later learning does not change it.
    """

    def __init__(
        self,
        readings: Doubles,
        ids: Indices,
        density: LabelDensity,
        rules: ArtSettings,
        tolerance: float,
    ) -> None:
        self._readings, self._rules, self._tolerance = readings, rules, tolerance
        self._ids = ids[readings[:, WINNER].astype(np.int64)]
        responds = np.zeros(len(density.mass), bool)
        responds[readings[:, RESPONDER].astype(np.int64)] = True
        self._responders = np.flatnonzero(responds)
        self._classes, self._mass = list(density.classes), density.mass[responds]
        self._densities = density.taught[responds] + density.lent[responds]
        self._beliefs: dict[float, Belief] = {}

    def __len__(self) -> int:
        """Return the number of rows."""
        return len(self._readings)

    @overload
    def __getitem__(self, row: int) -> Prediction: ...
    @overload
    def __getitem__(self, row: slice) -> list[Prediction]: ...
    def __getitem__(self, row: int | slice) -> Prediction | list[Prediction]:
        """Return a row's prediction."""
        if isinstance(row, slice):
            return list(map(self._answer, self._ids[row].tolist(), self._readings[row].tolist()))
        return self._answer(int(self._ids[row]), self._readings[row].tolist())

    def __iter__(self) -> Iterator[Prediction]:
        """Yield each row's prediction."""
        return iter(self[:])

    def __eq__(self, other: object) -> bool:
        """Compare as a list does."""
        return isinstance(other, Sequence) and self[:] == list(other)

    def __repr__(self) -> str:
        return repr(self[:])

    def _answer(self, node: int, reading: list[float]) -> Prediction:
        _, responder, mismatch, taught, *_ = reading
        if responder < 0:
            return Prediction(node=node)
        if responder not in self._beliefs:
            place = self._responders.searchsorted(int(responder))
            mass = float(self._mass[place])
            self._beliefs[responder] = believe(
                self._classes, self._densities[place], mass, self._rules
            )
        return answer(node, self._beliefs[responder], mismatch, taught, self._tolerance)
