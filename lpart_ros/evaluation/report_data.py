"""All that a report shows of one trial."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lpart_ros.arrays import Floats, Pixels
from lpart_ros.evaluation.baselines import MovingMean, NearestMean, NearestNeighbour
from lpart_ros.evaluation.metrics import rights
from lpart_ros.evaluation.splits import Model, PreparedSplits
from lpart_ros.memory import Memory, Prediction
from lpart_ros.sources.datasets.streams import Stream

OURS = "this memory"
CHECKPOINTS = 12
MAX_TESTED = 2000  # At each checkpoint.

Curves = dict[str, list[tuple[int, float]]]
"""For each model, pairs of a number of labels and the accuracy then."""


@dataclass(frozen=True)
class ReportData:
    """The test's samples, how the accuracy grew, and the memory at the end."""

    predictions: Sequence[Prediction]
    truths: Sequence[str]
    curves: Curves
    nodes: Floats
    beliefs: Sequence[Prediction]
    """What the memory says at each node."""
    picture: Callable[[int], Pixels] | None = None
    """Reads a tested sample. It is added where the files are."""

    @classmethod
    def of(
        cls,
        memory: Memory,
        predictions: Sequence[Prediction],
        truths: Sequence[str],
        curves: Curves,
    ) -> ReportData:
        """Add a memory's nodes to the first three fields."""
        nodes = memory.centres()
        return cls(list(predictions), truths, curves, nodes, list(memory.predict_many(nodes)))


def baselines() -> dict[str, Model]:
    """Return the baselines on the same vectors and labels."""
    return {"nearest class mean": NearestMean(), "nearest neighbour": NearestNeighbour()}


def follow(prepared: PreparedSplits, model: Any, stream: Stream) -> ReportData:
    """Run a trial of a memory, or of ARLET, beside the baselines, and test on the way."""
    is_arlet = prepared.encoder_labels is None
    models = {OURS: model} | (
        {"nearest class mean": MovingMean(model)} if is_arlet else baselines()
    )
    some = np.random.default_rng(0).permutation(len(prepared.test))[:MAX_TESTED]
    truths, labels = [prepared.test_labels[index] for index in some], 0
    curves: Curves = defaultdict(list)
    for part in stream.parts(CHECKPOINTS):
        labels += part.label_count
        for name, one in models.items():
            one.learn_many(prepared.train[part.order], part.labels)
            if labels:
                accuracy = rights(one.predict_many(prepared.test[some]), truths).mean()
                curves[name].append((labels, float(accuracy)))
    memory = model.memory if is_arlet else model
    return ReportData.of(memory, model.predict_many(prepared.test), prepared.test_labels, curves)
