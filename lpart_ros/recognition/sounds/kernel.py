"""How alike two sounds are, beyond what they have in common with the decoys."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lpart_ros.arrays import Floats, unit
from lpart_ros.recognition.sounds.variation import covariance_of_takes

SHRINKAGE = 1.0  # Added to each variance before whitening.
DECOY_RIDGE = 0.5


@dataclass(frozen=True, eq=False)
class Points:
    """Sounds, one a row."""

    directions: Floats
    explained: Floats
    """The part of each that the decoys explain."""

    @property
    def variances(self) -> Floats:
        """The kernel of each with itself. It is low for a sound like many decoys."""
        return np.asarray(1 - np.square(self.explained).sum(1))


class Kernel:
    """The covariance of a Gaussian process that is known to be 0 at each decoy.

    Before that is known, it is exp(cosine − 1) between features that are centred on the decoys,
    and whitened by how the takes of one sound differ.
    """

    def __init__(self, decoys: Floats) -> None:
        self.decoys, self._mean = decoys, decoys.mean(0)
        variances, axes = np.linalg.eigh(covariance_of_takes(decoys))
        self._whitening = (axes / np.sqrt(variances + SHRINKAGE)).astype(np.float32)
        self._directions = self._direct(decoys)
        prior = _prior(self._directions, self._directions) + DECOY_RIDGE * np.eye(len(decoys))
        self._factor = np.linalg.inv(np.linalg.cholesky(prior)).T.astype(np.float32)

    def place(self, features: Floats) -> Points:
        """Return the points of these rows of features."""
        directions = self._direct(features)
        return Points(directions, _prior(directions, self._directions) @ self._factor)

    @staticmethod
    def between(rows: Points, columns: Points) -> Floats:
        """Return the kernel of each pair."""
        return _prior(rows.directions, columns.directions) - rows.explained @ columns.explained.T

    def _direct(self, features: Floats) -> Floats:
        return unit((features - self._mean) @ self._whitening)


def _prior(rows: Floats, columns: Floats) -> Floats:
    return np.exp(rows @ columns.T - 1)
