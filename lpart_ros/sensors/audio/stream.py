"""The bytes of `AudioData`, which may be PCM or MP3, and do not say which."""

from __future__ import annotations

import logging

from lpart_ros.errors import InputError
from lpart_ros.sensors.audio import mp3
from lpart_ros.sensors.audio.chunk import Chunk, check_layout
from lpart_ros.sensors.audio.pcm import SampleFormat
from lpart_ros.sensors.audio.probe import PcmFormat
from lpart_ros.settings import AudioSettings

AUTO, MP3, USUAL = "auto", "mp3", "S16LE"
RAW = ("", "wave", "wav", "pcm", "raw")
SETTLED = 8  # A stream whose first chunks are all whole samples never splits one.

log = logging.getLogger(__name__)


class ByteStream:
    """Holds bytes back until it is clear what they are.

    MP3 is known by its frames, whatever was stated: as PCM it would be learnt as loud noise.
    """

    def __init__(self, settings: AudioSettings) -> None:
        self._format = PcmFormat.of(settings)
        self.is_stated = False
        self._begin()

    def _begin(self) -> None:
        self._held, self._stamp, self._is_waiting = b"", 0, False
        self._mp3: mp3.Mp3 | None = None
        self._is_pcm = self._format.name not in (AUTO, MP3)
        self._whole: float = 0
        self._said = ""

    def state(self, coding: str, sample_format: str, rate: int, channels: int) -> None:
        """Take the format that the publisher states. What it leaves empty stays as it is."""
        coding = coding.strip().lower()
        name = (sample_format or USUAL) if coding in RAW else coding
        self.is_stated = True
        self.assume(PcmFormat(name, rate or self._format.rate, channels or self._format.channels))

    def assume(self, given: PcmFormat) -> None:
        """Read the bytes that follow in this format."""
        if given != self._format:
            self._format = given
            self._begin()

    def push(self, data: bytes, stamp: int) -> Chunk | None:
        """Return the sound that these bytes complete, stamped as the oldest of them."""
        oldest = self._stamp if self._is_waiting else stamp
        fresh, data, self._held = len(data), self._held + data, b""
        self._stamp, self._is_waiting = stamp, False
        run = mp3.find_run(data)
        if run and (len(run.frames) >= mp3.CHAIN or (self._mp3 and run.frames and not run.start)):
            self._held = data[run.end :]
            return self._decode_mp3(run.frames, oldest)
        if self._is_pcm:  # A driver that turns to MP3 begins with a frame.
            wait = bool(run and not run.start and len(data) >= mp3.HEADER)
        else:  # It may have been joined in the middle of a frame.
            wait = len(data) < (mp3.CHAIN + 1) * mp3.MAX_FRAME if run else len(data) < mp3.MAX_FRAME
        if wait:
            self._held, self._stamp, self._is_waiting = data, oldest, True
            return None
        if self._format.name == MP3:
            raise InputError(
                f"the stream should be MP3, but {len(data)} bytes hold no frames of it"
            )
        return self._decode_pcm(data, fresh, oldest)

    def _decode_mp3(self, frames: list[bytes], stamp: int) -> Chunk:
        header = mp3.Header.read(frames[0])
        assert header
        check_layout(len(frames) * header.samples * header.channels, header.channels, header.rate)
        self._mp3, self._is_pcm = self._mp3 or mp3.Mp3(), False
        if self._format.name != MP3:
            self._say(f"the sound is MP3 at {header.rate} Hz, and is decoded as that")
        return Chunk(self._mp3.decode(frames, header), header.rate, stamp)

    def _decode_pcm(self, data: bytes, fresh: int, stamp: int) -> Chunk:
        name, rate, channels = self._format
        name = USUAL if name == AUTO else name
        sample = SampleFormat.named(name)
        step = sample.size * channels
        if fresh % step and self._whole >= SETTLED:
            raise InputError(
                f"{fresh} bytes are not whole samples of {name} in {channels} channels"
            )
        whole = len(data) - len(data) % step
        check_layout(whole // sample.size, channels, rate)
        self._whole = -float("inf") if fresh % step else self._whole + 1
        self._held, self._mp3, self._is_pcm = data[whole:], None, True
        if not self.is_stated:
            self._say(
                f"the sound does not state its format, so it is assumed to be {name} at {rate} Hz "
                f"in {channels} channel{'s' * (channels > 1)}; if it is not, set audio.format, "
                "audio.sample_rate and audio.channels"
            )
        return Chunk(sample.decode(data[:whole]).reshape(-1, channels), rate, stamp)

    def _say(self, text: str) -> None:
        if text != self._said:
            self._said = text
            log.warning(text)
