"""Distance as the stream itself defines it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy import sparse

from lpart_ros.arrays import Floats
from lpart_ros.memory.graph.nodes import least_variance, sane

SHRINKAGE = 0.4  # Added to the neighbours' scatter, as a share of its mean eigenvalue.
FLAT = 4  # Below about this number of dimensions, a vector's direction alone says too little.
EMPHASIS = 0.1  # The power of a direction's total-to-local variance that weights it.


@dataclass(frozen=True)
class Metric:
    """Maps vectors to a space in which their cosine is their similarity."""

    centre: Floats
    axes: Floats | None
    pole: float
    """One more coordinate, the same for all, so that all that lies near the centre is alike.

    It is large when the stream has hardly varied, or has few dimensions.
    """

    @classmethod
    def plain(cls, means: Floats) -> Metric:
        """Return the cosine around the nodes' centre."""
        means = sane(means)
        centre, variance = means.mean(0), float(means.var(0).sum())
        lacking = max(least_variance(centre) - variance, 0)
        return cls(centre, None, float(np.sqrt(lacking + variance * (FLAT / len(centre)) ** 2)))

    def slowed(self, means: Floats, edges: sparse.csr_matrix) -> Metric:
        """Shrink the directions in which neighbours differ: pose, light, pitch, a speaker's voice.

        This is linear discriminant analysis with the graph's edges in place of classes, also known
        as slow feature analysis or locality preserving projections.
        """
        offsets = means - self.centre
        scale = np.sqrt(np.square(offsets).sum(1).mean() + self.pole**2)
        offsets /= scale
        degrees = np.ravel(edges.sum(1))
        local = offsets.T @ (degrees[:, None] * offsets - edges @ offsets) / max(degrees.sum(), 1)
        # Among few nodes even neighbours may be different things, so they are trusted less.
        shrinkage = SHRINKAGE + 2 * len(local) / len(means)
        floor = shrinkage * np.trace(local) + (self.pole / scale) ** 2 + 1e-4
        ridge = floor / len(local) * np.eye(len(local))
        total = offsets.T @ offsets / len(means) + 0.2 * ridge
        ratios, axes = scipy.linalg.eigh(*np.array([total, local + ridge], np.float32))
        axes = (axes * np.maximum(ratios, 0) ** EMPHASIS).astype(np.float32)
        return Metric(self.centre, axes / np.sqrt(np.square(axes).sum(1).mean()), self.pole)

    def __call__(self, xs: Floats) -> Floats:
        """Return one row for each vector."""
        points = np.full((len(xs), xs.shape[1] + 1), self.pole, np.float32)
        points[:, :-1] = xs - self.centre if self.axes is None else (xs - self.centre) @ self.axes
        return points
