"""The recent observations that a late label can still name."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from lpart_ros.stream.feeds import Observation

MAX_OBSERVATIONS = 30_000
MAX_SPARED = 256


class History:
    """Keeps observations for `window` nanoseconds, and undecoded ones within `budget` bytes.

    Age is counted in stream time, so a bag ages alike at any speed of playing. One gap counts for
    a quarter of the window at most, so that a wild stamp does not erase everything.
    """

    def __init__(self, window: int, budget: int) -> None:
        self.window, self._budget = window, budget
        self._entries: deque[tuple[int, Observation]] = deque()
        self._undecoded: dict[Observation, None] = {}  # An ordered set.
        self._spared: list[Observation] = []
        self._passed = self._stride = 0
        self._bytes = 0
        self.forgotten: Observation | None = None
        """The last observation that grew too old."""

    def __iter__(self) -> Iterator[Observation]:
        """Yield the observations, newest first."""
        yield from (observation for _, observation in reversed(self._entries))
        yield from reversed(self._spared)

    def add(self, observation: Observation) -> None:
        """Append an observation."""
        clock = 0
        if self._entries:
            clock, last = self._entries[-1]
            clock += min(max(observation.time - last.time, 0), self.window // 4)
        self._entries.append((clock, observation))
        self._undecoded[observation] = None
        self._bytes += observation.size

    def release(self, observation: Observation, fault: str = "") -> None:
        """Drop an observation's raw data."""
        self._uncount(observation)
        observation.read, observation.fault, observation.message = None, fault, None

    def retire(self, observation: Observation) -> None:
        """Take note that an observation is encoded."""
        self._uncount(observation)
        observation.read = None

    def trim(self, spare_from: int | None = None) -> None:
        """Drop what is too old, and keep the budget. From `spare_from` on, some are spared."""
        if self._spared and (spare_from is None or self._spared[0].time < spare_from):
            kept = [o for o in self._spared if spare_from is not None and o.time >= spare_from]
            self._spared = kept
        while len(self._entries) > 1:
            time, oldest = self._entries[0]
            # Age counts from the last but one: the newest may not have been shown to anybody yet.
            young = self._entries[-2][0] - time <= self.window
            if young and len(self._entries) <= MAX_OBSERVATIONS:
                break
            if not oldest.samples:
                self.release(oldest)
            self.forgotten = self._entries.popleft()[1]
            if spare_from is not None and oldest.time >= spare_from and oldest.samples:
                self._spare(oldest)
        while self._bytes > self._budget:
            self.release(
                next(iter(self._undecoded)),
                "it was skipped, and is no longer kept; label sooner, or raise frame_budget",
            )

    def _spare(self, observation: Observation) -> None:
        """Keep an even choice of a span's observations, so that a long one takes no more room."""
        if not self._spared:
            self._passed, self._stride = 0, 1
        if self._passed % self._stride == 0:
            self._spared.append(observation)
        self._passed += 1
        if len(self._spared) > MAX_SPARED:
            self._spared, self._stride = self._spared[::2], 2 * self._stride

    def _uncount(self, observation: Observation) -> None:
        if observation in self._undecoded:
            del self._undecoded[observation]
            self._bytes -= observation.size
