"""What the ART memories share: storage, teaching and the answer."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from lpart_ros.arrays import Doubles, Floats, Indices, Tree
from lpart_ros.memory.answers import Answers, answer, believe
from lpart_ros.memory.base import CheckedMemory
from lpart_ros.memory.checks import check_classes
from lpart_ros.memory.density import LabelDensity
from lpart_ros.memory.protocol import Prediction
from lpart_ros.memory.resonance import WINNER_RANK
from lpart_ros.settings import ArtSettings

LARGE, THREADS = 2_000_000, 2  # A batch with more pairs of row and node is read in threads.
MAX_CLASSES = 10_000  # Each takes 16 bytes a node.


class ArtMemory(CheckedMemory):
    """A `Memory` of nodes with label densities. A subclass gives the nodes their shape.

    `weights` has one column a node, so that the inner loops run along the nodes, oldest
    first. The papers' rules ignore time, so stamps and sources are not used.
    """

    def __init__(self, settings: ArtSettings, tolerance: float) -> None:
        self.density = LabelDensity()
        self.weights: Floats = np.zeros((0, 0), np.float32)
        self._shared = settings
        self._tolerance = max(tolerance, 1e-12)
        self._nodes = self._next_id = 0
        self._ids: Indices = np.zeros(0, np.int64)  # One for each column, in use or not.

    @abstractmethod
    def _rows(self, length: int) -> int:
        """Return how many numbers describe one node."""

    @abstractmethod
    def _learn(self, xs: Floats, columns: Indices) -> tuple[int, int]:
        """Learn rows while there is room, and return the rows done and the nodes in use.

        A row with a class's column, not −1, is then taught as by `_teach`.
        """

    @abstractmethod
    def _teach(self, x: Floats, label: str, label_id: str | None) -> bool:
        """Count a label. Return False, having done nothing, when no node takes it."""

    @abstractmethod
    def _read(self, xs: Floats) -> Doubles:
        """Return `resonance.read` for each row."""

    @abstractmethod
    def centres(self) -> Floats:
        """Return the middle of each node."""

    def __len__(self) -> int:
        """Return the number of nodes."""
        return self._nodes

    @property
    def classes(self) -> Collection[str]:
        """The names that it has labels for."""
        return self.density.classes.keys()

    def unteach(self, label_ids: Collection[str]) -> None:
        """Take labels off the nodes that counted them, and clear what their classes have lent."""
        self.density.unteach(label_ids)

    def rename(self, names: Mapping[str, str]) -> None:
        """Give classes new names, all at once. Those that get the same name become one."""
        self.density.rename(names)

    def tune(self, **settings: float) -> None:
        """Change the settings that say what is `certain`."""
        self._shared = self._shared.updated(settings)

    def taught_vectors(self, label_id: str) -> Floats:
        """Return the middle of each node that has counted a label."""
        _, nodes = self.density.counted.get(label_id, ("", set()))
        return self.centres()[sorted(nodes)]

    def check_room(self, labels: Iterable[str | None]) -> None:
        """Refuse labels that would make too many classes."""
        check_classes(self.classes, labels, MAX_CLASSES, "merge or forget some")

    def join(self, other: ArtMemory) -> None:
        """Copy the nodes whose middle matches no node here, with what they were lent."""
        new = np.arange(len(other))
        if self._nodes and len(other):
            new = new[self._read(np.ascontiguousarray(other.centres()))[:, WINNER_RANK] <= 0]
        self.check_room(other.classes)
        columns = [self.density.column(name) for name in other.classes]
        for node in new.tolist():
            self._make_room(other._length)
            lent = other.density.lent[node, : len(columns)]
            self.weights[:, self._nodes] = other.weights[:, node]
            self.density.lent[self._nodes, columns] = lent
            self.density.mass[self._nodes] = lent.sum()
            self._nodes += 1

    def export(self) -> Tree:
        """Return a copy of all that it knows."""
        return {
            "length": self._length,
            "weights": self.weights[:, : self._nodes].copy(),
            "ids": self._ids.copy(),
            "density": self.density.export(),
        }

    def restore(self, tree: Tree) -> None:
        """Become what `export` returned. The settings stay."""
        self.density, self._ids = LabelDensity.restore(tree["density"]), np.array(tree["ids"])
        self._length, self._nodes = tree["length"], tree["weights"].shape[1]
        self._next_id = int(self._ids.max(initial=-1)) + 1
        rows = self._rows(self._length) if self._length else 0
        self.weights = np.zeros((rows, len(self.density.mass)), np.float32)
        self.weights[: len(tree["weights"]), : self._nodes] = tree["weights"]

    def _name(self, row: Floats, label: str, label_id: str | None) -> None:
        self.check_room([label])
        if not (self._nodes and self._teach(row[0], label, label_id)):
            self._absorb(row, [None])
            self._teach(row[0], label, label_id)

    def _absorb(
        self,
        xs: Floats,
        labels: Sequence[str | None],
        stamps: Sequence[float] = (),
        source: str = "",
    ) -> None:
        known: Mapping[Any, int] = self.density.classes
        if new := [y for y in dict.fromkeys(labels) if y is not None and y not in known]:
            self.check_room(new)
            for label in new:
                self.density.column(label)
        columns = np.array([known.get(label, -1) for label in labels], np.int64)
        while len(xs):
            self._make_room(xs.shape[1])
            done, self._nodes = self._learn(xs, columns)
            if done == len(xs):
                return
            xs, columns = xs[done:], columns[done:]

    def _make_room(self, length: int) -> None:
        if self._nodes < self.weights.shape[1]:
            return
        if self._nodes >= self._shared.max_nodes:
            self._evict()
        if self._nodes == self.weights.shape[1]:
            extra = min(64 + self._nodes // 2, max(self._shared.max_nodes - self._nodes, 1))
            missing = self._rows(length) - len(self.weights)
            self.weights = np.pad(self.weights, ((0, missing), (0, extra)))
            self.density.widen(nodes=extra)
            self._length = length
        fresh = self._next_id + np.arange(self.weights.shape[1] - self._nodes)
        self._ids, self._next_id = np.append(self._ids, fresh), self._next_id + len(fresh)

    def _evict(self) -> None:
        """Evict the oldest 1/16 of the nodes, unlabelled first. Each class keeps its strongest."""
        worth = (self.density.labels > 0).astype(int)
        worth[self.density.strongest()] = 2
        doomed = np.argsort(worth, kind="stable")[: self._nodes // 16]
        kept = np.delete(np.arange(self._nodes), doomed[worth[doomed] < 2])
        self.weights[:, : len(kept)] = self.weights[:, kept]
        self.density.keep(kept)
        self._ids, self._nodes = self._ids[kept], len(kept)

    def _read_in_parts(self, xs: Floats) -> Doubles:
        with ThreadPoolExecutor(THREADS) as workers:
            return np.concatenate(list(workers.map(self._read, np.array_split(xs, THREADS))))

    def _predict(self, xs: Floats) -> Sequence[Prediction]:
        if not self._nodes:
            return [Prediction() for _ in xs]
        density, is_large = self.density, len(xs) * self._nodes > LARGE
        readings = self._read_in_parts(xs) if is_large else self._read(xs)
        if len(xs) != 1:
            return Answers(readings, self._ids, density, self._shared, self._tolerance)
        ((winner, responder, mismatch, taught, _, _),) = readings.tolist()
        node, row = self._ids.item(int(winner)), int(responder)
        if row < 0:
            return [Prediction(node=node)]
        densities = density.taught[row] + density.lent[row]
        belief = believe(density.classes, densities, density.mass.item(row), self._shared)
        return [answer(node, belief, mismatch, taught, self._tolerance)]
