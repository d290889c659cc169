"""Plays a staged stream through the default preset, and reads it again with nearest neighbours."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lpart_ros.arrays import unit
from lpart_ros.learner import open_learner
from lpart_ros.memory import Prediction
from lpart_ros.messages.types import Message
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import Settings
from lpart_ros.sources.bags.playing import play
from lpart_ros.stream.events import Debouncer
from lpart_ros.stream.outcomes import Event, Seen
from lpart_ros.stream.pipeline import Pipeline


@dataclass(frozen=True)
class Span:
    """When something is in view, or sounds."""

    label: str
    start: int
    end: int

    def holds(self, stamp: int) -> bool:
        """Return whether a stamp lies within it."""
        return self.start <= stamp <= self.end


@dataclass(frozen=True)
class EventMetrics:
    """How a learner did on the test."""

    recall: float
    """The share of the named things' spans in which the right event began."""
    false_events: int
    false_samples: float
    """The share of the samples outside those spans that were certain."""


def watch(messages: Iterable[Message], kind: str, settings: Settings) -> list[Seen]:
    """Return what a node would have seen."""
    outcomes = play(messages, Pipeline(open_learner(settings, kind), settings, "benchmark"))
    return [
        Seen(
            replace(seen.sample, picture=seen.sample.picture[:0].copy(), sound=None, patches=None),
            seen.prediction,
        )
        for seen in outcomes
        if isinstance(seen, Seen)
    ]


def judge(seen: Sequence[Seen], truth: Sequence[Span], hold: float, release: float) -> EventMetrics:
    """Debounce predictions, and score their events against the spans of the named things."""
    debouncer = Debouncer(round(hold * SECOND), round(release * SECOND))
    events: list[Event] = []
    for one in seen:
        events += debouncer.see(one)
    hits = np.array(
        [[e.label == s.label and s.holds(e.stamp) for s in truth] for e in events if e.began], bool
    ).reshape(-1, len(truth))
    others = [one for one in seen if not any(span.holds(one.sample.stamp) for span in truth)]
    certain = np.mean([one.prediction.certain for one in others])
    return EventMetrics(hits.any(0).mean(), int((~hits.any(1)).sum()), float(certain))


def nearest_neighbour(
    seen: Sequence[Seen], taught: Sequence[Span], test: Sequence[Seen]
) -> list[list[Seen]]:
    """Return 1-NN's answers at 200 thresholds, with cosines about the stream's mean."""
    centre = np.mean([one.sample.vector for one in seen], axis=0)
    known = [(s.label, one) for s in taught for one in seen if s.holds(one.sample.stamp)]
    keys = unit(np.array([one.sample.vector for _, one in known]) - centre)
    cosines = unit(np.array([one.sample.vector for one in test]) - centre) @ keys.T
    labels, best = [known[index][0] for index in cosines.argmax(1)], cosines.max(1)
    return [
        [
            Seen(one.sample, Prediction(label, certain=bool(cosine >= threshold)))
            for one, label, cosine in zip(test, labels, best, strict=True)
        ]
        for threshold in np.linspace(best.min(), best.max() + 1e-6, 200)
    ]
