"""Works out the format of PCM that does not state it.

The bytes a second give sample size × channels × rate. The samples tell those three apart.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lpart_ros.arrays import Doubles
from lpart_ros.errors import InputError
from lpart_ros.sensors.audio import mp3
from lpart_ros.sensors.audio.pcm import SampleFormat
from lpart_ros.sensors.sound import MAX_AMPLITUDE
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import AudioSettings

COMMON_RATES = (16_000, 48_000, 44_100)
RATES = (*COMMON_RATES, 8000, 22_050, 32_000, 96_000, 24_000, 11_025, 88_200, 192_000)
CHANNELS = (1, 2, 4, 6, 8)
INTEGERS = ("S16LE", "S24LE", "S32LE", "U8", "S16BE")
TOLERANCE = 0.04  # Of the byte rate. 44.1 and 48 kHz differ by 0.08.
MIN_MESSAGES = 4
PATIENCE = 5 * SECOND  # For a steady byte rate.
MAX_BYTES = 50_000_000
SURVEY = 4000  # Frames.
EVIDENCE = 0.1  # Bits a sample by which a rarer layout must predict the samples better.
STRONG_EVIDENCE = 0.25  # The same against 16 kHz mono, which is by far the commonest.


class PcmFormat(NamedTuple):
    """The name of a `SampleFormat`, the samples a second, and the interleaved channels."""

    name: str
    rate: int
    channels: int

    @classmethod
    def of(cls, settings: AudioSettings) -> PcmFormat:
        """Return what the settings say, and for the rest audio_common's defaults."""
        return cls(settings.format, settings.sample_rate or RATES[0], settings.channels or 1)


class Estimate(NamedTuple):
    """A format, and whether later sound could show more about it."""

    format: PcmFormat
    is_settled: bool


class FormatProbe:
    """Measures one stretch of a stream, of at least `length` nanoseconds."""

    def __init__(self, settings: AudioSettings, length: int) -> None:
        self._settings, self._length = settings, length
        self._data = bytearray()
        self._messages: list[tuple[int, int, int]] = []  # Size, stamp and arrival.

    def add(self, data: bytes, stamp: int, arrival: int) -> Estimate | None:
        """Take the next message. Return the format as soon as it shows."""
        self._data += data
        self._messages.append((len(data), stamp, arrival))
        run = mp3.find_run(bytes(self._data[-len(data) - (mp3.CHAIN + 1) * mp3.MAX_FRAME :]))
        if run and len(run.frames) >= mp3.CHAIN:
            return Estimate(PcmFormat.of(self._settings), True)
        _, first_stamp, first_arrival = self._messages[0]
        length = max(arrival - first_arrival, stamp - first_stamp if first_stamp else 0)
        if length >= self._length + PATIENCE or len(self._data) > MAX_BYTES:
            return self.conclude()
        if length < self._length or len(self._messages) < MIN_MESSAGES:
            return None
        byte_rate, is_steady = self._byte_rate()
        return self._match(byte_rate) if is_steady else None

    def conclude(self) -> Estimate:
        """Return the format, given that no more messages will be measured."""
        times, _ = self._progress()
        usual = PcmFormat.of(self._settings)._replace(name=self._sample_format())
        if times[-1] - times[0] < SECOND / 2:  # One clip, or a burst, has no byte rate.
            return Estimate(usual, False)
        byte_rate, is_steady = self._byte_rate()
        expected = SampleFormat.named(usual.name).size * usual.rate * usual.channels
        if not is_steady and byte_rate < expected * (1 - TOLERANCE):  # Clips, and pauses.
            return Estimate(usual, times[-1] - times[0] >= PATIENCE)
        if estimate := self._match(byte_rate):
            return estimate
        raise InputError(
            f"the sound does not state its format, and {byte_rate:.0f} bytes a second fit no usual "
            "one; publish audio_info, or set audio.format, audio.sample_rate and audio.channels"
        )

    def _progress(self) -> tuple[Doubles, Doubles]:
        """Return times, and the bytes until each. Stamps hold even if a bag is played fast."""
        sizes, stamps, arrivals = np.array(self._messages, float).T
        totals = np.cumsum(sizes)
        is_stamped = stamps[0] and (np.diff(stamps) > 0).all()
        return (stamps, totals - sizes) if is_stamped else (arrivals, totals)

    def _byte_rate(self) -> tuple[float, bool]:
        """Return the median rate over runs of messages, and whether the runs agree.

        The first third is left out, since a backlog may have come all at once.
        """
        times, totals = (one[len(one) // 3 :] for one in self._progress())
        run = len(times) // 2
        seconds = np.maximum(times[run:] - times[:-run], 1) / SECOND
        low, median, high = np.percentile((totals[run:] - totals[:-run]) / seconds, (10, 50, 90))
        return float(median), len(times) >= MIN_MESSAGES and high - low <= TOLERANCE * median

    def _match(self, byte_rate: float) -> Estimate | None:
        given, name = self._settings, self._sample_format()
        sample = SampleFormat.named(name)
        formats = [
            PcmFormat(name, rate, channels)
            for channels in ([given.channels] if given.channels else CHANNELS)
            for rate in ([given.sample_rate] if given.sample_rate else RATES)
            if abs(byte_rate / (sample.size * rate * channels) - 1) <= TOLERANCE
            and (channels <= 2 or rate in COMMON_RATES or given.channels or given.sample_rate)
        ]
        if not formats:
            return None
        formats.sort(key=lambda one: one.rate not in COMMON_RATES)
        values = self._values(name)
        bits = [_bits_a_sample(values, one.channels, 2.0 ** (1 - sample.bits)) for one in formats]
        margin = STRONG_EVIDENCE if formats[0][1:] == (RATES[0], 1) else EVIDENCE
        best = next(f for f, b in zip(formats, bits, strict=True) if b <= min(bits) + margin)
        return Estimate(best, bool(np.ptp(values)))  # Digital silence shows nothing.

    def _values(self, name: str) -> Doubles:
        sample, data = SampleFormat.named(name), self._data
        values = sample.decode(bytes(data[: len(data) - len(data) % sample.size]))
        return np.nan_to_num(values, nan=np.inf).astype(float)

    def _sample_format(self) -> str:
        """Return the format that was set, or the first in which the bytes look like sound.

        In a wrong one, the low bytes of some samples count as high bytes, and make loud noise.
        """
        if self._settings.format != "auto":
            return self._settings.format
        floats = abs(self._values("F32LE"))
        if floats.any() and floats.max() <= MAX_AMPLITUDE and np.median(floats[floats > 0]) > 1e-9:
            return "F32LE"
        for name in INTEGERS:
            values = abs(self._values(name))
            lanes = values[: len(values) // 24 * 24].reshape(-1, 24)  # Each is of one channel.
            if len(lanes) and (np.median(lanes, axis=0) < 0.3).all():
                return name
        return INTEGERS[0]


def _bits_a_sample(values: Doubles, channels: int, step: float) -> float:
    """Return how badly the samples are predicted, if so many channels are interleaved.

    Each is predicted linearly from its channel's last two samples, and from the channel before it
    in its frame. The true layout leaves the least error. The result is its log₂, as a mean.
    """
    frames = values[: len(values) // channels * channels].reshape(-1, channels)
    if len(frames) < 100:
        return 0
    frames = frames - frames.mean(0)
    rows = np.random.default_rng(0).integers(2, len(frames), SURVEY)
    floor = step**2 + 1e-4 * frames.var()  # A pure tone is predicted in every layout.
    bits = []
    for channel in range(channels):
        neighbour = frames[rows, max(channel - 1, 0) : channel]
        known = np.c_[frames[rows - 2, channel], frames[rows - 1, channel], neighbour]
        weights = np.linalg.lstsq(known, frames[rows, channel], rcond=None)[0]
        if weights[0] > 0:  # Else one channel could pass for two, by skipping every other sample.
            known = known[:, 1:]
            weights = np.linalg.lstsq(known, frames[rows, channel], rcond=None)[0]
        bits.append(np.log2((frames[rows, channel] - known @ weights) ** 2 + floor).mean() / 2)
    return float(np.mean(bits))
