"""Scores a live learner against a stream whose classes are known."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict

from lpart_ros.memory.checks import label_key


class LiveAccuracy:
    """Each sample covers a span of stamps. A sound's windows vote, each with its confidence."""

    def __init__(self) -> None:
        self._starts: list[int] = []
        self._truths: list[str] = []
        self._votes: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))

    def __len__(self) -> int:
        """Return the number of samples so far."""
        return len(self._starts)

    def expect(self, start: int, truth: str) -> None:
        """Begin the next sample."""
        self._starts.append(start)
        self._truths.append(truth)

    def record(self, stamp: int, label: str, confidence: float) -> None:
        """Count a prediction for the sample that covers its stamp."""
        self._votes[bisect_right(self._starts, stamp) - 1][label] += confidence

    def count(self, first: int = 0) -> tuple[int, int]:
        """Return how many samples from `first` on were answered rightly, and how many at all."""
        answered = [index for index in range(first, len(self)) if index in self._votes]
        return sum(
            self._answer(index) == label_key(self._truths[index]) for index in answered
        ), len(answered)

    def _answer(self, index: int) -> str:
        return label_key(max(self._votes[index].items(), key=lambda vote: vote[1])[0])
