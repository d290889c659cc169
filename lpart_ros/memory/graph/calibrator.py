"""Turns the regression's votes into an answer, with its confidence and its novelty.

The weights are those of two logistic regressions, fitted once for all streams; see
docs/default-preset.md. What differs between streams enters through the labels' cross-validation.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from lpart_ros.arrays import Doubles, Floats, Indices
from lpart_ros.memory.certainty import conclude
from lpart_ros.memory.graph.ridge import Evidence, KernelRidge
from lpart_ros.memory.protocol import NOTHING, Prediction
from lpart_ros.settings import GraphSettings

SHARPNESS = 5.9  # The log odds between two classes, per vote.
LEAST_LIKENESS = 0.55  # To a class's exemplars, as a share of that between neighbouring nodes.


class Calibrator:
    """Answers for one state of a regression."""

    def __init__(self, ridge: KernelRidge, settings: GraphSettings) -> None:
        self.ridge = ridge
        self._settings = settings
        self._size = len(ridge.columns)
        self._names = np.array(list(ridge.classes), object)
        self._least_likeness = LEAST_LIKENESS * (1 - _mean(ridge.graph.radii, 0.1, weight=50))
        votes, truths = ridge.held_out()
        self._accuracy = _mean(votes.argmax(1) == truths, 0.85, weight=8)
        self._usual_vote = _mean(votes[np.arange(len(truths)), truths], 0.6, weight=3)

    def is_for(self, ridge: KernelRidge) -> bool:
        """Return whether it still fits a regression, which may have grown."""
        return ridge is self.ridge and len(ridge.columns) == self._size

    def answer(self, xs: Floats, nodes: Sequence[int]) -> list[Prediction]:
        """Return a prediction for each row, whose winning nodes are given."""
        evidence = self.ridge.evidence(xs)
        ranking = np.argsort(-evidence.votes, axis=1, kind="stable")
        votes = np.take_along_axis(evidence.votes, ranking, 1).astype(np.float64)
        rival = votes[:, 1:2].max(1, initial=0)
        ease = 8.5 * self._accuracy - 4.3 * self._usual_vote - 4.9
        right = expit(6.3 * votes[:, 0] - SHARPNESS * rival + ease)
        novelty, support = self._novelty(evidence, ranking[:, 0], votes[:, 0])
        names, shares = self._names[ranking].tolist(), _class_probabilities(right, votes).tolist()
        figures = np.transpose([right, novelty, 1 - np.tanh(support)]).tolist()
        return [
            conclude(
                dict(zip(names[row], shares[row], strict=True)), r, n, s, nodes[row], self._settings
            )
            for row, (r, n, s) in enumerate(figures)
        ]

    def _novelty(self, evidence: Evidence, best: Indices, vote: Doubles) -> tuple[Doubles, Doubles]:
        """Return the chance that each sample is of no taught class, and the labels behind it."""
        own = self.ridge.columns == best[:, None]
        count = own.sum(1)
        nearest = evidence.likeness.max(1, where=own, initial=-1)
        connection = np.minimum(evidence.connection.max(1, where=own, initial=0), 1)
        named = (
            5.4 * vote
            - 4.0 * self._usual_vote
            + 3.1 * evidence.similarity.mean(1, where=own)
            - 1.55 * np.log(1.01 - connection)
            + 1.6 / count
            - 3.2
        )
        # A sample that looks unlike the class is novel, even if a camera's pan connects them.
        lacking = np.minimum(1 - nearest / self._least_likeness, 1)
        unlike = np.where(lacking > 0, (1 + lacking**2) / 2, 0)
        # So is one that is nearer to a `nothing` label than to any label of the class.
        corrections = self.ridge.columns == self.ridge.classes.get(NOTHING, -1)
        lead = evidence.likeness.max(1, where=corrections, initial=-1) - nearest
        unlike = np.maximum(unlike, np.where(lead > 0, np.minimum(0.5 + lead, 1), 0))
        support = np.maximum(evidence.likeness, 0).sum(1, where=own) + 1e-6
        return np.maximum(expit(-named), unlike), support


def _mean(values: NDArray[Any], prior: float, weight: float) -> float:
    """Return a mean that is shrunk towards a prior, which counts for `weight` values."""
    return float(values.sum() + weight * prior) / (len(values) + weight)


def _class_probabilities(right: Doubles, votes: Doubles) -> Doubles:
    """Give the best class the probability `right`, but no less than the second; share the rest."""
    if votes.shape[1] == 1:
        return np.ones_like(votes)
    others = softmax(SHARPNESS * votes[:, 1:], axis=1)
    rest = np.minimum(1 - right, 1 / (1 + 1e-9 + others[:, 0]))[:, None]
    return np.hstack([1 - rest, rest * others])
