"""How the takes of one sound differ from each other. Such differences say little about its name.

`variation.npy` holds that for Whisper-tiny's features. `benchmarks/sounds.py` measures it.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from lpart_ros.arrays import Doubles, Floats

FILE = Path(__file__).with_name("variation.npy")
AXES = 64
DECOY_SHARE = 1 / 3  # The decoys differ in kind too, so their differences are trusted less.


def measure_variation(classes: Iterable[Floats]) -> Floats:
    """Return the main axes along which the rows of each class vary, as rows.

    The square of an axis's length is its variance, where the mean variance is 1.
    """
    deviations = np.concatenate([takes - takes.mean(0) for takes in classes])
    variances, axes = np.linalg.eigh(_scaled_covariance(deviations))
    return np.asarray((axes * np.sqrt(variances.clip(0))).T[-AXES:], np.float32)


def save_variation(axes: Floats) -> None:
    """Make these the package's axes."""
    np.save(FILE, axes.astype(np.float16))


def covariance_of_takes(decoys: Floats) -> Doubles:
    """Return the package's covariance. For a Whisper of another size, the decoys' stands in."""
    axes = np.load(FILE).astype(np.float64)
    if axes.shape[1] != decoys.shape[1]:
        return DECOY_SHARE * _scaled_covariance(decoys)
    return np.asarray(axes.T @ axes)


def _scaled_covariance(rows: Floats) -> Doubles:
    covariance = np.cov(rows.T)
    return np.asarray(covariance / covariance.diagonal().mean())
