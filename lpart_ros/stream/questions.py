"""Chooses which samples to ask a person about."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from lpart_ros.memory import NOTHING
from lpart_ros.recognition.records import Sample
from lpart_ros.stream.outcomes import Question, Seen

MAX_OPEN = 200
CANDIDATES = 100  # The most samples that are weighed for one question.
ALIKE = 0.03  # The squared distance, for a vector's length, within which it has been asked already.


class QuestionSelector:
    """Once in each `interval` of nanoseconds, asks about the sample whose label would help most.

    That is the one with the most doubt, times its `influence` on other samples. What is known, or
    was asked before and not answered, is not asked.
    """

    def __init__(self, interval: int = 0) -> None:
        self.interval = interval
        self._open: dict[str, Sample] = {}
        self._best: tuple[float, Seen] | None = None
        self._since: int | None = None
        self._weighed = 0

    def see(self, seen: Seen, influence: Callable[[Sample], float]) -> bool:
        """Weigh a sample, and return whether it is the best one for the next question."""
        sample, answer = seen.sample, seen.prediction
        # Being `certain` is not enough: an unnamed look-alike is found only by asking.
        known = answer.confidence > (0.8 if answer.label == NOTHING else 0.98)
        too_soon = abs(sample.time - self._weighed) * CANDIDATES < self.interval
        if known or too_soon or not self.interval:
            return False
        self._weighed = sample.time
        worth = (1 - answer.confidence) * influence(sample)
        if (self._best is None or worth > self._best[0]) and not self._was_asked(sample):
            self._best = worth, seen
            return True
        return False

    def reach(self, time: int) -> list[Question]:
        """Return the question that is due when the stream has come to this time, if any."""
        if self._since is None:
            self._since = time
        if not self._best or time - self._since < self.interval:
            return []
        (_, seen), self._best, self._since = self._best, None, time
        self._open[seen.sample.id] = seen.sample
        if len(self._open) > MAX_OPEN:
            del self._open[next(iter(self._open))]
        return [Question(seen.sample, seen.prediction)]

    def find(self, sample_id: str) -> Sample | None:
        """Return the sample of a recent question."""
        return self._open.get(sample_id)

    def reconsider(self) -> None:
        """Take note that a label has changed what is worth asking."""
        self._best = None

    def _was_asked(self, sample: Sample) -> bool:
        near = ALIKE * np.square(sample.vector).sum()
        return any(np.square(s.vector - sample.vector).sum() <= near for s in self._open.values())
