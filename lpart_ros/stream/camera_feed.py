"""A camera's messages as observations."""

from __future__ import annotations

import statistics
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from lpart_ros.encoders.inputs import Signal
from lpart_ros.sensors.images import FrameDecoder
from lpart_ros.sensors.stamps import frame_of, stamp_of
from lpart_ros.stream.feeds import GRACE, Encoded, Observation, Prefetched, Reading


class FrameFeed:
    """The time of a stream with one observation a message."""

    noun = "frame"
    skips = True
    is_thinned = False

    def __init__(self) -> None:
        self._times: deque[int] = deque(maxlen=32)

    @property
    def position(self) -> int:
        """The newest frame's time."""
        return self._times[-1] if self._times else 0

    @property
    def period(self) -> int:
        """The median time between recent frames, which a pause or a lost frame does not move."""
        gaps = [after - before for before, after in pairwise(self._times) if after > before]
        return statistics.median_low(gaps) if gaps else 0

    @property
    def patience(self) -> int:
        """A little more than a period."""
        return GRACE + self.period

    def flush(self) -> list[Observation]:
        """Return nothing: no frame is held back."""
        return []

    def latest(self) -> tuple[int, int] | None:
        """Return the newest frame's time, twice."""
        return (self.position, self.position) if self._times else None


class CameraFeed(FrameFeed):
    """A camera's images."""

    def __init__(self, decoder: FrameDecoder) -> None:
        super().__init__()
        self.decoder = decoder
        self._stamp = 0

    def open(self, message: Any) -> Reading:
        """Leave a frame undecoded, unless its stamp leaps: only a real one may move the clock."""
        stamp = stamp_of(message)
        leaps = stamp and self._stamp and not 0 <= stamp - self._stamp <= self.patience
        if leaps and not isinstance(message, Prefetched):
            self.decoder(message)
        return Reading(stamp, frame_of(message), message)

    def receive(self, given: Reading, time: int) -> list[Observation]:
        """Take a frame."""
        self._stamp, message = given.stamp or time, given.content
        self._times.append(time)
        read: Callable[[], Signal | Encoded] = partial(self.decoder, message)
        if isinstance(prefetched := message, Prefetched):
            message, read = prefetched.message, lambda: Encoded(prefetched.embedding)
        return [Observation(time, time, given.frame_id, len(message.data), read, message=message)]
