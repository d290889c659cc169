"""A microphone's messages as observations."""

from __future__ import annotations

from typing import Any

from lpart_ros.sensors.audio import AudioDecoder
from lpart_ros.sensors.stamps import SECOND, frame_of
from lpart_ros.sensors.windows import MAX_JITTER, Window, Windower
from lpart_ros.settings import Settings
from lpart_ros.stream.feeds import GRACE, MAX_CHUNK, Observation, Reading


class SoundFeed:
    """One observation for each hop that is not silent."""

    noun = "sound"
    skips = is_thinned = False

    def __init__(self, window: float, settings: Settings) -> None:
        self._decoder, self._channel = AudioDecoder(settings.audio), settings.channel
        self._windower = Windower(window, settings.sound)
        self.period = round(min(settings.sound.hop, window) * SECOND)
        self.patience = GRACE
        self._on_time: int | None = None
        self._frame_id = ""

    @property
    def position(self) -> int:
        """The end of the last hop that was cut, silent or not."""
        return self._windower.position

    def open(self, message: Any) -> Reading | None:
        """Decode a chunk."""
        if not (chunk := self._decoder.decode(message)):
            return None
        length = len(chunk.samples) * SECOND // chunk.rate
        return Reading(chunk.stamp, frame_of(message), chunk.channel(self._channel), length)

    def receive(self, given: Reading, time: int) -> list[Observation]:
        """Take a chunk. One with no stamp follows the last, unless sound has been lost.

        That shows in chunks that keep arriving later than their count of samples says.
        """
        sound, stamp, end = given.content, time if given.stamp else None, self._windower.end
        if stamp is None and (self._on_time is None or time - self._on_time >= self.patience):
            stamp = max(time, end + 2 * MAX_JITTER) if end else time
        length = given.length or 0
        if stamp is not None or time - end - length <= MAX_JITTER:
            self._on_time = time
        self._frame_id, self.patience = given.frame_id, GRACE + min(length, MAX_CHUNK)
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
