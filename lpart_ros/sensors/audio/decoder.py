"""Tells the families of sound messages apart by their fields, since two share one name."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from lpart_ros.errors import InputError
from lpart_ros.sensors.audio.chunk import Chunk, check_layout
from lpart_ros.sensors.audio.pcm import SampleFormat
from lpart_ros.sensors.audio.probe import Estimate, FormatProbe
from lpart_ros.sensors.audio.stream import MP3, ByteStream
from lpart_ros.sensors.stamps import SECOND, stamp_of
from lpart_ros.settings import AudioSettings

# PortAudio's numbers for the formats, with the field that holds each.
PORTAUDIO = {
    1: ("float32", "F32LE"),
    2: ("int32", "S32LE"),
    8: ("int16", "S16LE"),
    16: ("int8", "S8"),
    32: ("uint8", "U8"),
}

MAX_REFUSALS = 4  # Stretches of a recording that fit no format. One may only hold a pause.

Arrival = tuple[Any, int]
"""A message, and when it came."""


class AudioDecoder:
    """Decodes one topic, in order.

    That is `lpart_msgs`' Audio; ros-drivers' AudioData or AudioDataStamped, with their AudioInfo;
    or mgonzs13's AudioStamped or Audio.
    """

    def __init__(self, settings: AudioSettings, probe_length: int = SECOND) -> None:
        """Bytes of an unknown format are measured for at least `probe_length` nanoseconds."""
        self._stream = ByteStream(settings)
        self._new_probe = partial(FormatProbe, settings, probe_length)
        self._probe = self._new_probe()
        self._is_known = bool(settings.sample_rate and settings.channels) or settings.format == MP3
        self._held: list[Arrival] = []

    def must_measure(self, message: Any) -> bool:
        """Return whether a message should go to `measure`, since its format is not yet known."""
        is_known = (self._is_known or self._stream.is_stated) and not self._held
        return not is_known and hasattr(getattr(message, "audio", message), "data")

    def measure(self, message: Any, now: int) -> list[Arrival]:
        """Hold a message back. Once the format shows, return all that were held, to be decoded."""
        self._held.append((message, now))
        data = bytes(getattr(message, "audio", message).data)
        return self._release(lambda: self._probe.add(data, stamp_of(message), now))

    def conclude(self) -> list[Arrival]:
        """Return the messages that are held, to be decoded. The stream has stopped."""
        return self._release(self._probe.conclude) if self._held else []

    def survey(self, recording: Iterable[Arrival]) -> None:
        """Read as far into a recording as it takes to know its format, and decode none of it."""
        refusals: list[InputError] = []
        for message, time in recording:
            if not self.must_measure(message) or len(refusals) == MAX_REFUSALS:
                break
            try:
                self.measure(message, time)
            except InputError as error:
                refusals.append(error)
        if refusals and not self._is_known:
            raise refusals[0]
        self.conclude()

    def _release(self, estimate: Callable[[], Estimate | None]) -> list[Arrival]:
        held = self._held
        if not self._stream.is_stated:
            try:
                found = estimate()
            except InputError:
                self._held, self._probe = [], self._new_probe()
                raise
            if found is None:
                return []
            self._stream.assume(found.format)
            self._is_known = found.is_settled
        self._held, self._probe = [], self._new_probe()
        return held

    def decode(self, message: Any) -> Chunk | None:
        """Return the sound that a message completes, if any."""
        stamp, body = stamp_of(message), getattr(message, "audio", message)
        if hasattr(body, "samples"):
            check_layout(len(body.samples), body.channels, body.sample_rate)
            samples = np.asarray(body.samples, np.float32).reshape(-1, body.channels)
            return Chunk(samples, body.sample_rate, stamp)
        if hasattr(body, "info"):
            return _decode_typed(body.audio_data, body.info, stamp)
        if hasattr(body, "coding_format"):
            self._stream.state(
                body.coding_format, body.sample_format, body.sample_rate, body.channels
            )
            return None
        if hasattr(body, "data"):
            return self._stream.push(bytes(body.data), stamp)
        raise InputError("the message states no sample rate; send AudioStamped")


def _decode_typed(data: Any, info: Any, stamp: int) -> Chunk:
    if info.format not in PORTAUDIO:
        raise InputError(f"the format is {info.format}; it must be PortAudio's 1, 2, 8, 16 or 32")
    kind, name = PORTAUDIO[info.format]
    values = np.asarray(getattr(data, f"{kind}_data"), np.dtype(kind).newbyteorder("<"))
    if not len(values):
        raise InputError(f"the format is {info.format}, but {kind}_data is empty")
    check_layout(len(values), info.channels, info.rate)
    samples = SampleFormat.named(name).decode(values.tobytes())
    return Chunk(samples.reshape(-1, info.channels), info.rate, stamp)
