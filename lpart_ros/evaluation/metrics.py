"""How good a set of predictions was."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from lpart_ros.memory import Prediction


@dataclass(frozen=True)
class Score:
    """One trial. Shares run from 0 to 1."""

    accuracy: float
    certain: float
    """The share of the predictions that were certain."""
    certain_accuracy: float | None
    """The accuracy of those, if there were any."""
    tested: int
    nodes: int
    encoder_labels: int
    stream_labels: int

    @classmethod
    def of(cls, predictions: Sequence[Prediction], truths: Sequence[str], **counts: int) -> Score:
        """Score predictions. `counts` are the last three fields."""
        right = np.array([p.label == truth for p, truth in zip(predictions, truths, strict=True)])
        certain = np.array([p.certain for p in predictions])
        filtered = float(right[certain].mean()) if certain.any() else None
        return cls(float(right.mean()), float(certain.mean()), filtered, len(right), **counts)


def summarise(scores: Sequence[Score]) -> dict[str, Any]:
    """Return each field's mean over the trials, the accuracy's spread, and the trials."""
    trials = [asdict(score) for score in scores]
    summary: dict[str, Any] = {}
    for name in trials[0]:
        values = [trial[name] for trial in trials if trial[name] is not None]
        summary[name] = statistics.mean(values) if values else None
    accuracies = [score.accuracy for score in scores]
    summary["accuracy_std"] = float(np.std(accuracies, ddof=1)) if len(scores) > 1 else 0.0
    return {**summary, "trials": len(trials), "runs": trials}
