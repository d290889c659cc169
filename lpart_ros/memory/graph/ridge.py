"""Kernel ridge regression from the exemplars to their classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.linalg

from lpart_ros.arrays import Floats, Indices
from lpart_ros.memory.graph.diffusion import BLOCK, DiffusionGraph, Places
from lpart_ros.memory.graph.exemplars import Exemplar
from lpart_ros.settings import GraphSettings

RIDGE = 0.2
NEAR = 0.3  # The cosine distance over which a label reaches off the graph.
MAX_WEIGHT = 1.25  # Less than √2, so that one label never outweighs two.
ENOUGH = 7  # With this many exemplars a class, the graph and plain similarity count alike.
PROBES = 700  # The nodes that stand for the whole stream.
HELD_OUT = 128  # The exemplars that are cross-validated.


@dataclass(frozen=True)
class Evidence:
    """The evidence for each class. Every array has one row a sample."""

    votes: Floats
    """The regression's value for each class: about 1 among its exemplars."""
    similarity: Floats
    """The cosine to each exemplar."""
    likeness: Floats
    """The same, times the ratio of the two lengths: low for what lies far outside the stream."""
    connection: Floats
    """The diffusion kernel to each exemplar."""


class KernelRidge:
    """f(x) = k(x)ᵀ (K + λI)⁻¹ Y, where k mixes diffusion with exp(cosine − 1).

    It keeps T, the inverse of the Cholesky factor of K + λI. One more exemplar is one more row of
    T, which costs time in proportion to T's size; so a label counts at once.
    """

    def __init__(
        self, graph: DiffusionGraph, exemplars: Sequence[Exemplar], settings: GraphSettings
    ) -> None:
        self.graph = graph
        self.classes: dict[str, int] = {}
        self.columns: Indices = np.zeros(0, np.int64)
        """Each exemplar's class."""
        self._label_ids: list[str] = []
        each = len(exemplars) / max(len({exemplar.label for exemplar in exemplars}), 1)
        self._mix = settings.diffusion * max(0.15, 1 / (1.1 + (each / ENOUGH) ** 1.5))
        self._balance = settings.balance
        self._points = np.zeros((0, graph.points.shape[1]), np.float32)
        self._reach = np.zeros((len(graph.points), 0), np.float32)  # From each node.
        self._lengths = self._off_graph = np.zeros(0, np.float32)
        self._probes = slice(None, None, 1 + len(graph.points) // PROBES)
        self._cover = np.zeros((0, len(graph.points[self._probes])), np.float32)  # k, to those.
        self._explained = self._cover.copy()  # T times that.
        self._factor = np.zeros((0, 0), np.float32)
        self._coefficients = np.zeros((0, 0), np.float32)
        self._make_room(len(exemplars))
        for start in range(0, len(exemplars), BLOCK):
            self.extend(exemplars[start : start + BLOCK])

    def extend(self, exemplars: Sequence[Exemplar]) -> None:
        """Add exemplars."""
        if not exemplars:
            return
        old, new = len(self.columns), len(self.columns) + len(exemplars)
        columns = [self.classes.setdefault(e.label, len(self.classes)) for e in exemplars]
        self.columns = np.append(self.columns, columns)
        self._label_ids += [exemplar.label_ids[0] for exemplar in exemplars]
        self._make_room(new)

        places = self.graph.place(np.array([exemplar.x for exemplar in exemplars]))
        self._points[old:new] = places.points
        self._reach[:, old:new] = places.blend(self.graph.diffusion).T
        self._cover = np.vstack([self._cover, self._to_probes(places)])
        self._off_graph = np.append(self._off_graph, places.off_graph)
        self._lengths = np.append(self._lengths, places.lengths)

        kernel = self._kernel(*self._compare(places))
        known = self._factor[:old, :old]
        shared = kernel[:, :old] @ known.T
        rest = kernel[:, old:] - shared @ shared.T + RIDGE * np.eye(new - old, dtype=np.float32)
        corner, _ = scipy.linalg.lapack.strtri(np.linalg.cholesky(rest), lower=True)
        rows = self._factor[old:new, :new] = np.hstack([-corner @ (shared @ known), corner])
        self._explained = np.vstack([self._explained, rows @ self._cover])
        targets = self._targets(slice(None))
        self._coefficients[:new, : len(self.classes)] += rows.T @ (rows @ targets)
        self._weigh_classes()

    def evidence(self, xs: Floats) -> Evidence:
        """Return the evidence for each class at these samples."""
        places = self.graph.place(xs)
        similarity, connection = self._compare(places)
        ratios = places.lengths[:, None] / self._lengths
        votes = self._kernel(similarity, connection) @ self._alpha * self._class_weights
        return Evidence(votes, similarity, similarity * np.minimum(ratios, 1 / ratios), connection)

    def influence(self, x: Floats) -> float:
        """Return how far a label here would lower the mean variance over the stream.

        The regression is the mean of a Gaussian process, so that is Σ cov(x, node)² / (var x + λ).
        """
        places, size = self.graph.place(x[None]), len(self.columns)
        known = self._factor[:size, :size] @ self._kernel(*self._compare(places))[0]
        covariances = self._to_probes(places)[0] - known @ self._explained
        return float(np.square(covariances).mean() / (max(1 - known @ known, 0) + RIDGE))

    def held_out(self) -> tuple[Floats, Indices]:
        """Return the votes that some exemplars get without their own label, and their classes.

        A class with only one label is left out.
        """
        size = len(self.columns)
        kinds = set(zip(self.columns.tolist(), self._label_ids, strict=True))
        testable = np.flatnonzero(np.bincount([column for column, _ in kinds])[self.columns] > 1)
        picked = testable[:: 1 + len(testable) // HELD_OUT]
        ids = np.array([self._label_ids[row] for row in picked])
        factor = self._factor[:size, picked]
        blocks = factor.T @ factor * (ids[:, None] == ids)
        votes = self._targets(picked) - np.linalg.solve(blocks, self._alpha[picked])
        return votes * self._class_weights, self.columns[picked]

    @property
    def _alpha(self) -> Floats:
        return self._coefficients[: len(self.columns), : len(self.classes)]

    def _targets(self, rows: slice | Indices) -> Floats:
        return np.asarray(self.columns[rows, None] == np.arange(len(self.classes)), np.float32)

    def _compare(self, places: Places) -> tuple[Floats, Floats]:
        size = len(self.columns)
        similarity = places.points @ self._points[:size].T
        # Samples that lie off the graph have no nodes to connect them, so similarity stands in.
        direct = np.outer(places.off_graph, self._off_graph) * np.exp((similarity - 1) / NEAR)
        return similarity, places.blend(self._reach[:, :size]) + direct

    def _to_probes(self, places: Places) -> Floats:
        similarity = places.points @ self.graph.points[self._probes].T
        return self._kernel(similarity, places.blend(self.graph.diffusion[:, self._probes]))

    def _kernel(self, similarity: Floats, connection: Floats) -> Floats:
        return self._mix * connection + (1 - self._mix) * np.exp(similarity - 1)

    def _weigh_classes(self) -> None:
        """Weigh down a class that wins much of the stream only because it has many labels."""
        claims = np.maximum(self._cover.mean(1) @ self._alpha, 1e-6)
        self._class_weights = np.clip(
            (claims / np.median(claims)) ** -self._balance, 1 / MAX_WEIGHT, MAX_WEIGHT
        )

    def _make_room(self, size: int) -> None:
        if size > len(self._points):
            extra = size + 64 - len(self._points)
            self._points = np.pad(self._points, ((0, extra), (0, 0)))
            self._reach = np.pad(self._reach, ((0, 0), (0, extra)))
            self._factor = np.pad(self._factor, (0, extra))
        rows, columns = self._coefficients.shape
        if size > rows or len(self.classes) > columns:
            extras = len(self._points) - rows, len(self.classes) + 16 - columns
            self._coefficients = np.pad(self._coefficients, [(0, extra) for extra in extras])
