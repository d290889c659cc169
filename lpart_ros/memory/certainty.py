"""When the concept graph lets a robot act."""

from __future__ import annotations

from lpart_ros.memory.density import entropy
from lpart_ros.memory.protocol import NOTHING, Prediction
from lpart_ros.settings import GraphSettings


def conclude(
    scores: dict[str, float],
    right: float,
    novelty: float,
    scarcity: float,
    node: int,
    settings: GraphSettings,
) -> Prediction:
    """Return the answer, given the chance that the first class is right if any is.

    Only a novelty near 1 lowers the confidence: below that, a guess is still as good as it says.
    """
    label, confidence = next(iter(scores)), right * (1 - novelty**10)
    certain = confidence >= settings.min_confidence and novelty <= settings.max_novelty
    return Prediction(
        label,
        confidence,
        certain and label != NOTHING,
        entropy(scores),
        scarcity,
        novelty,
        node,
        scores,
    )
