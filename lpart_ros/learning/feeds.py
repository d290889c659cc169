"""A sensor's messages as observations: stamped frames or windows that are not yet decoded."""

from __future__ import annotations

import statistics
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol

from lpart_ros.encoders.inputs import Signal
from lpart_ros.learning.records import Sample
from lpart_ros.sensors.images import decode_image
from lpart_ros.sensors.sound import decode_sound
from lpart_ros.sensors.stamps import SECOND, nanoseconds
from lpart_ros.sensors.windows import Window, Windower
from lpart_ros.settings import SoundSettings

GRACE = SECOND  # How much later than usual a message may be before its stream counts as stopped.
MAX_CHUNK = 2 * SECOND  # Longer chunks are whole clips, and say nothing of when more will come.


@dataclass(eq=False)
class Observation:
    """A frame, or a window of sound. It holds its raw data until it has samples."""

    start: int
    """Where the time that it stands for begins. For a frame, that is its stamp."""
    stamp: int
    frame_id: str
    size: int
    read: Callable[[], Signal] | None
    samples: tuple[Sample, ...] = ()
    fault: str = ""
    """Why it has neither data nor samples."""


class Feed(Protocol):
    """What differs between a camera and a microphone."""

    noun: str
    """What an observation is called in a message to the user."""
    skips: bool
    """Whether only the newest of the observations that wait is encoded."""

    @property
    def position(self) -> int:
        """The stamp up to which every observation has been given."""

    @property
    def period(self) -> int:
        """The usual time between observations, or 0 while that is unknown."""

    @property
    def patience(self) -> int:
        """How long after its last message the stream counts as stopped."""

    def receive(self, message: Any, now: int) -> list[Observation]:
        """Take a message. `now` stands in for a stamp of zero."""

    def flush(self) -> list[Observation]:
        """Return what was held back for input that has not come."""

    def latest(self) -> tuple[int, int] | None:
        """Return the span of stamps that a label with no stamp names."""


class CameraFeed:
    """One observation a message."""

    noun = "frame"
    skips = True

    def __init__(self) -> None:
        self._stamps: deque[int] = deque(maxlen=32)

    @property
    def position(self) -> int:
        """The newest frame's stamp."""
        return self._stamps[-1] if self._stamps else 0

    @property
    def period(self) -> int:
        """The median time between recent frames, which a pause or a lost frame does not move."""
        gaps = [after - before for before, after in pairwise(self._stamps) if after > before]
        return statistics.median_low(gaps) if gaps else 0

    @property
    def patience(self) -> int:
        """A little more than a period."""
        return GRACE + self.period

    def flush(self) -> list[Observation]:
        """Return nothing: no frame is held back."""
        return []

    def receive(self, message: Any, now: int) -> list[Observation]:
        """Take a frame, and leave it undecoded."""
        stamp = nanoseconds(message.header.stamp) or now
        self._stamps.append(stamp)
        frame_id, size = message.header.frame_id, len(message.data)
        return [Observation(stamp, stamp, frame_id, size, lambda: decode_image(message))]

    def latest(self) -> tuple[int, int] | None:
        """Return the newest frame's stamp, twice."""
        return (self.position, self.position) if self._stamps else None


class SoundFeed:
    """One observation for each hop that is not silent."""

    noun = "sound"
    skips = False

    def __init__(self, window: float, settings: SoundSettings) -> None:
        self._windower = Windower(window, settings)
        self.period = round(min(settings.hop, window) * SECOND)
        self.patience = GRACE
        self._arrival: int | None = None
        self._frame_id = ""

    @property
    def position(self) -> int:
        """The end of the last hop that was cut, silent or not."""
        return self._windower.position

    def receive(self, message: Any, now: int) -> list[Observation]:
        """Take a chunk. One with no stamp follows the last, unless the stream had stopped."""
        sound, stamp = decode_sound(message), nanoseconds(message.header.stamp) or None
        if stamp is None and (self._arrival is None or now - self._arrival >= self.patience):
            stamp = max(now, self.position + self.patience) if self.position else now
        self._arrival, self._frame_id = now, message.header.frame_id
        self.patience = GRACE + min(len(sound.samples) * SECOND // sound.rate, MAX_CHUNK)
        return [self._observe(window) for window in self._windower.push(sound, stamp)]

    def flush(self) -> list[Observation]:
        """Return the windows of a sound that the stream broke off in."""
        return [self._observe(window) for window in self._windower.flush()]

    def latest(self) -> tuple[int, int] | None:
        """Return the span of the latest sound."""
        return self._windower.latest()

    def _observe(self, window: Window) -> Observation:
        size = window.sound.samples.nbytes
        return Observation(window.start, window.stamp, self._frame_id, size, lambda: window.sound)
