"""The graph over the nodes, and how far a label spreads on it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy import sparse

from lpart_ros.arrays import Floats, Indices, unit
from lpart_ros.memory.graph.metric import Metric
from lpart_ros.settings import GraphSettings

NEIGHBOURS = 7
FAR_NEIGHBOURS, FAINT = 100, 0.002  # Faint edges join clusters, such as two speakers' "seven".
MAX_LENGTH = 1024  # Fitting the metric to longer vectors would take seconds.
FEW = 32  # With fewer nodes than this, the metric is not learnt.
SLACK = 1.2  # A sample whose nodes are farther than this many of their radii lies off the graph.
PERSISTENCE = 0.985  # α: the chance that a walk on the graph goes on.
BLOCK = 256  # The largest matrix that SciPy inverts at once, because it blocks other threads.
MIN_RADIUS = 0.02
MIN_DEGREE = 1.0  # A node with only weak edges stays apart; it is not drawn to the nearest.


@dataclass(frozen=True)
class Places:
    """Samples as the graph sees them."""

    points: Floats
    """Unit rows, in the metric."""
    lengths: Floats
    """Their lengths before that."""
    anchors: Indices
    """Each one's nearest nodes."""
    weights: Floats
    """Those nodes' shares. They add up to less than 1 for a sample that lies off the graph."""

    @property
    def off_graph(self) -> Floats:
        """How far each lies off the graph, from 0 to 1."""
        return np.asarray(np.sqrt(np.maximum(1 - self.weights.sum(1) ** 2, 0)))

    def blend(self, table: Floats) -> Floats:
        """Return, for each sample, the weighted sum of its anchors' rows."""
        return np.asarray((self.weights[:, None] @ table[self.anchors])[:, 0])


@dataclass(frozen=True)
class DiffusionGraph:
    """What the unlabelled stream says about which samples belong together."""

    metric: Metric
    points: Floats
    radii: Floats
    """The distance from each node to its farthest neighbour."""
    diffusion: Floats
    """The cosines between the rows of (I − αS)⁻¹, where S is the normalised adjacency."""

    @classmethod
    def fit(cls, means: Floats, links: Indices, settings: GraphSettings) -> DiffusionGraph:
        """Join the nodes by likeness and by time, fit the metric to that, and join them again."""
        later, slot = np.nonzero((links >= 0) & (links != np.arange(len(means))[:, None]))
        in_time = _edges(np.ones(len(later), np.float32), later, links[later, slot], len(means))
        in_time = settings.time_weight * in_time.sign()
        metric = Metric.plain(means)
        if settings.learn_metric and len(means) > FEW and means.shape[1] <= MAX_LENGTH:
            metric = metric.slowed(means, _neighbourhoods(unit(metric(means)))[0] + in_time)
        points = unit(metric(means))
        alike, radii = _neighbourhoods(points)
        return cls(metric, points, radii, _diffuse(alike + in_time))

    def place(self, xs: Floats) -> Places:
        """Express samples by their nearest nodes."""
        offsets = self.metric(xs)
        points = unit(offsets)
        anchors, distances = _nearest(points @ self.points.T, NEIGHBOURS)
        weights = np.exp(-distances / distances[:, -1:])
        beyond = np.maximum(distances.mean(1) / np.median(self.radii[anchors], axis=1) - SLACK, 0)
        weights /= (weights.sum(1) * (1 + beyond))[:, None]
        return Places(points, (offsets * points).sum(1) + 1e-18, anchors, weights)


def _nearest(similarities: Floats, count: int) -> tuple[Indices, Floats]:
    """Return each row's best columns and their cosine distances, nearest first."""
    count = min(count, similarities.shape[1])
    rows = np.arange(len(similarities))[:, None]
    columns = np.argpartition(similarities, -count, axis=1)[:, -count:]
    columns = columns[rows, np.argsort(-similarities[rows, columns], axis=1)]
    return columns, np.maximum(1 - similarities[rows, columns], 1e-6)


def _neighbourhoods(points: Floats) -> tuple[sparse.csr_matrix, Floats]:
    """Return edges to each node's nearest, scaled by the radii at both ends; and the radii."""
    similarities = points @ points.T
    np.fill_diagonal(similarities, -2)
    others, distances = _nearest(similarities, max(1, min(FAR_NEIGHBOURS, len(points) - 1)))
    near, close = others[:, :NEIGHBOURS], distances[:, :NEIGHBOURS]
    # Among few nodes, even the nearest may be something else altogether.
    radii = np.clip(close[:, -1], MIN_RADIUS, min(0.1 + len(points) / 100, 1))
    weights = FAINT * np.exp(-distances / 0.3)
    weights[:, :NEIGHBOURS] += np.exp(-close / np.sqrt(radii[:, None] * radii[near]))
    nodes = np.repeat(np.arange(len(points)), others.shape[1])
    return _edges(weights.ravel(), nodes, others.ravel(), len(points)) / 2, radii


def _edges(weights: Floats, starts: Indices, ends: Indices, size: int) -> sparse.csr_matrix:
    directed = sparse.csr_matrix((weights, (starts, ends)), (size, size), np.float32)
    return directed + directed.T


def _diffuse(edges: sparse.csr_matrix) -> Floats:
    scaling = sparse.diags(np.maximum(np.ravel(edges.sum(1)), MIN_DEGREE) ** -0.5)
    system = sparse.identity(edges.shape[0]) - PERSISTENCE * scaling @ edges @ scaling
    # The added constant keeps the far ends of a chain from becoming slow subnormal numbers.
    dense = system.astype(np.float32).toarray() - np.float32(1e-10)
    walks = unit(_inverse(dense))
    return walks @ walks.T


def _inverse(matrix: Floats) -> Floats:
    """Invert a symmetric positive definite matrix by halves, through their Schur complement."""
    if len(matrix) <= BLOCK:
        return np.asarray(scipy.linalg.inv(matrix, check_finite=False))
    half = len(matrix) // 2
    first, between = _inverse(matrix[:half, :half]), matrix[:half, half:]
    reach = first @ between
    second = _inverse(matrix[half:, half:] - between.T @ reach)
    corner = -reach @ second
    return np.block([[first - corner @ reach.T, corner], [corner.T, second]])
