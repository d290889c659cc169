"""What the ART memories share: checks, storage, teaching and the answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lpart_ros.arrays import Doubles, Floats
from lpart_ros.errors import InputError
from lpart_ros.memory.checks import check_label, check_vectors
from lpart_ros.memory.density import LabelDensity, entropy, scarcity
from lpart_ros.memory.protocol import NOTHING, Prediction
from lpart_ros.settings import ArtSettings


class ArtMemory(ABC):
    """A `Memory` of nodes with label densities. A subclass gives the nodes their shape.

    `weights` has one column a node, so that the inner loops run along the nodes, and the column's
    number is the node's id. The papers' rules ignore time, so stamps and sources are not used.
    """

    def __init__(self, settings: ArtSettings, tolerance: float) -> None:
        self.density = LabelDensity()
        self.weights: Floats = np.zeros((0, 0), np.float32)
        self._shared = settings
        self._tolerance = max(tolerance, 1e-12)
        self._nodes = 0
        self._length = 0

    @abstractmethod
    def _rows(self, length: int) -> int:
        """Return how many numbers describe one node."""

    @abstractmethod
    def _learn(self, xs: Floats) -> tuple[int, int]:
        """Learn unlabelled rows while there is room. Return the rows done and the nodes in use."""

    @abstractmethod
    def _teach(self, x: Floats, label: str, label_id: str | None) -> bool:
        """Count a label. Return False, having done nothing, when no node takes it."""

    @abstractmethod
    def _read(self, xs: Floats) -> Doubles:
        """Return `resonance.read` for each row."""

    def __len__(self) -> int:
        """Return the number of nodes."""
        return self._nodes

    def learn_one(
        self, x: ArrayLike, label: str | None = None, stamp: float | None = None, source: str = ""
    ) -> None:
        """Learn one vector, and then teach it its label, if it has one."""
        names = [] if label is None else [(0, check_label(label))]
        self._learn_named(check_vectors(x, 1, self._length), names)

    def learn_many(
        self,
        xs: ArrayLike,
        labels: Sequence[str | None] | None = None,
        stamps: ArrayLike | None = None,
        source: str = "",
    ) -> None:
        """Learn the rows of `xs`, with the same result as a loop over `learn_one`."""
        rows = check_vectors(xs, 2, self._length)
        for name, given in (("labels", labels), ("stamps", stamps)):
            if given is not None and (count := np.asarray(given, object).size) != len(rows):
                raise InputError(f"there are {len(rows)} vectors but {count} {name}")
        numbered = enumerate(() if labels is None else labels)
        self._learn_named(
            rows, [(i, check_label(name)) for i, name in numbered if name is not None]
        )

    def teach(self, x: ArrayLike, label: str, label_id: str | None = None) -> None:
        """Name a vector. If no node holds it any more, it gets a new one."""
        self._name(check_vectors(x, 1, self._length), check_label(label), label_id)

    def predict_one(self, x: ArrayLike) -> Prediction:
        """Answer for one vector, and change nothing."""
        return self._predict(check_vectors(x, 1, self._length))[0]

    def predict_many(self, xs: ArrayLike) -> Sequence[Prediction]:
        """Answer for the rows of `xs`, and change nothing."""
        return self._predict(check_vectors(xs, 2, self._length))

    def _learn_named(self, xs: Floats, names: list[tuple[int, str]]) -> None:
        start = 0
        for index, label in names:
            self._absorb(xs[start : index + 1])
            self._name(xs[index : index + 1], label, None)
            start = index + 1
        self._absorb(xs[start:])

    def _name(self, row: Floats, label: str, label_id: str | None) -> None:
        if not (self._nodes and self._teach(row[0], label, label_id)):
            self._absorb(row)
            self._teach(row[0], label, label_id)

    def _absorb(self, xs: Floats) -> None:
        while len(xs):
            self._make_room(xs.shape[1])
            done, self._nodes = self._learn(xs)
            xs = xs[done:]

    def _make_room(self, length: int) -> None:
        if self._nodes == self.weights.shape[1]:
            extra = 64 + self._nodes // 2
            missing = self._rows(length) - len(self.weights)
            self.weights = np.pad(self.weights, ((0, missing), (0, extra)))
            self.density.widen(nodes=extra)
            self._length = length

    def _predict(self, xs: Floats) -> list[Prediction]:
        if not self._nodes:
            return [Prediction() for _ in xs]
        beliefs: dict[int, tuple[dict[str, float], float, float]] = {}
        predictions = []
        for winner, speaker, mismatch, nearest_taught in self._read(xs).tolist():
            if speaker < 0:
                predictions.append(Prediction(node=int(winner)))
                continue
            if speaker not in beliefs:
                beliefs[speaker] = self._belief(int(speaker))
            scores, impure, scarce = beliefs[speaker]
            label = next(iter(scores))
            resonates = mismatch <= self._tolerance
            predictions.append(
                Prediction(
                    label=label,
                    confidence=scores[label] * (1 if resonates else self._tolerance / mismatch),
                    certain=resonates
                    and impure <= self._shared.max_entropy
                    and scarce <= self._shared.max_scarcity
                    and label != NOTHING,
                    entropy=impure,
                    scarcity=scarce if resonates else 1.0,
                    novelty=1 - self._tolerance / (self._tolerance + nearest_taught),
                    node=int(winner),
                    scores=dict(scores),
                )
            )
        return predictions

    def _belief(self, node: int) -> tuple[dict[str, float], float, float]:
        scores = self.density.probabilities(node)
        return scores, entropy(scores), scarcity(self.density.mass[node], self._shared.sensitivity)
