"""A microphone's messages as observations."""

from __future__ import annotations

import logging
from typing import Any

from lpart_ros.errors import InputError
from lpart_ros.sensors.audio import Arrival, AudioDecoder
from lpart_ros.sensors.channels import ChannelChooser
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND, frame_of, stamp_of
from lpart_ros.sensors.windows import MAX_JITTER, Window, Windower
from lpart_ros.settings import Settings
from lpart_ros.stream.feeds import GRACE, MAX_CHUNK, Observation, Reading
from lpart_ros.stream.sound_buffer import SoundBuffer

log = logging.getLogger(__name__)


class SoundFeed:
    """One observation for each hop that is not silent."""

    noun = "sound"
    skips = is_thinned = False

    def __init__(self, window: float, settings: Settings) -> None:
        self._decoder = AudioDecoder(settings.audio)
        self._chooser = ChannelChooser(settings.channel)
        self._windower = Windower(window, settings.sound)
        self.period = round(min(settings.sound.hop, window) * SECOND)
        self.patience, self.buffer = GRACE, SoundBuffer(settings.label_window)
        self._on_time: int | None = None
        self._frame_id = ""

    @property
    def position(self) -> int:
        """The end of the last hop that was cut, silent or not."""
        return self._windower.position

    def open(self, message: Any) -> Reading | None:
        """Decode a chunk. One whose format must first be measured is passed on as it is."""
        if self._decoder.must_measure(message):
            return Reading(stamp_of(message), frame_of(message), message)
        return self._decode(message)

    def receive(self, given: Reading, time: int) -> list[Observation]:
        """Take a chunk. One with no stamp follows the last, unless sound has been lost.

        That shows in chunks that keep arriving later than their count of samples says.
        """
        if not isinstance(given.content, Sound):
            return self._replay(self._decoder.measure(given.content, time))
        sound, stamp, end = given.content, time if given.stamp else None, self._windower.end
        if stamp is None and (self._on_time is None or time - self._on_time >= self.patience):
            stamp = max(time, end + 2 * MAX_JITTER) if end else time
        length = given.length or 0
        if stamp is not None or time - end - length <= MAX_JITTER:
            self._on_time = time
        self._frame_id, self.patience = given.frame_id, GRACE + min(length, MAX_CHUNK)
        windows = self._windower.push(sound, stamp)
        self.buffer.add(sound, self._windower.end)
        return [self._observe(window) for window in windows]

    def flush(self) -> list[Observation]:
        """Return the windows of a sound that the stream broke off in."""
        try:
            held = self._replay(self._decoder.conclude())
        except InputError as error:
            held = []
            log.warning("the last of the sound is left out: %s", error)
        return held + [self._observe(window) for window in self._windower.flush()]

    def latest(self) -> tuple[int, int] | None:
        """Return the span of the latest sound."""
        return self._windower.latest()

    def exempt(self, time: int) -> None:
        """Keep a recent window out of the noise floor, as a named sound was present in it."""
        self._windower.exempt(time)

    def _decode(self, message: Any) -> Reading | None:
        if not (chunk := self._decoder.decode(message)):
            return None
        length = len(chunk.samples) * SECOND // chunk.rate
        return Reading(chunk.stamp, frame_of(message), chunk.sound(self._chooser), length)

    def _replay(self, held: list[Arrival]) -> list[Observation]:
        readings = ((self._decode(message), time) for message, time in held)
        return [one for reading, time in readings if reading for one in self.receive(reading, time)]

    def _observe(self, window: Window) -> Observation:
        size = window.sound.samples.nbytes
        return Observation(window.start, window.stamp, self._frame_id, size, lambda: window.sound)
