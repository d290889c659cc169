"""Turns evidence into probabilities, with logistic models that were fitted to real recordings.

The weights are in `calibration.json`. The scripts in `benchmarks/` fit them.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from lpart_ros.encoders.backbones import DEFAULT_BACKBONES

FILE = Path(__file__).with_name("calibration.json")

Features = Mapping[str, float]


def calibration_name(kind: str) -> str:
    """Return the encoder that the models for images or sounds were fitted with, and a hash."""
    return f"{DEFAULT_BACKBONES[kind]} {hashlib.sha256(FILE.read_bytes()).hexdigest()[:8]}"


@dataclass(frozen=True)
class Calibration:
    """P = 1 / (1 + exp(−bias − Σ weight × feature)).

    >>> Calibration({"match": 10.0}, bias=-5.0).probability({"match": 0.5})
    0.5
    """

    weights: dict[str, float]
    bias: float

    @staticmethod
    @cache
    def load(name: str) -> Calibration:
        """Return one of the models that ship with the package."""
        return Calibration(**json.loads(FILE.read_bytes())[name])

    @classmethod
    def fit(
        cls,
        rows: Sequence[Features],
        truths: ArrayLike,
        importance: ArrayLike | None = None,
        penalty: float = 1.0,
    ) -> Calibration:
        """Fit the weights. The L2 `penalty` applies to features that are scaled to variance 1."""
        from sklearn.linear_model import LogisticRegression

        names = list(rows[0])
        table = np.array([[row[name] for name in names] for row in rows])
        mean, scale = table.mean(0), table.std(0) + 1e-9
        model = LogisticRegression(C=1 / penalty, max_iter=1000)
        model.fit((table - mean) / scale, truths, importance)
        weights = model.coef_[0] / scale
        bias = float(model.intercept_[0] - weights @ mean)
        return cls(dict(zip(names, weights.round(4).tolist(), strict=True)), round(bias, 4))

    def log_odds(self, features: Features) -> float:
        """Return log(P / (1 − P))."""
        return self.bias + sum(weight * features[name] for name, weight in self.weights.items())

    def probability(self, features: Features) -> float:
        """Return P."""
        return float(expit(self.log_odds(features)))

    def save(self, name: str) -> None:
        """Make this the package's model of that name."""
        models = json.loads(FILE.read_bytes()) | {name: asdict(self)}
        FILE.write_text(json.dumps(models, indent=1, sort_keys=True) + "\n")
        Calibration.load.cache_clear()
