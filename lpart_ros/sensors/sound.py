"""Mono sound, and its files."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile

from lpart_ros.arrays import Floats
from lpart_ros.errors import InputError
from lpart_ros.sensors.channels import AUTO, ChannelChooser

MIN_RATE, MAX_RATE = 1000, 384_000
MAX_AMPLITUDE = 16  # Filters overshoot 1; whole-number PCM that was never scaled goes far beyond.
# FFmpeg also reads playlists, which could make it open other files or addresses.
CONTAINERS = {"format_whitelist": "aac,amr,asf,caf,matroska,mov,mp3,ogg,wav"}


@dataclass(frozen=True)
class Sound:
    """Mono samples from −1 to 1, and how many make a second."""

    samples: Floats
    rate: int

    def __post_init__(self) -> None:
        check_rate(self.rate)
        peak = np.abs(self.samples).max(initial=0)
        if not np.isfinite(peak):
            raise InputError("the sound holds a NaN or an infinity")
        if peak > MAX_AMPLITUDE:
            raise InputError(f"the sound reaches {peak:g}; scale its samples to lie from -1 to 1")


def check_rate(rate: int) -> None:
    """Refuse a sample rate that no microphone has."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"the sample rate is {rate}; it must be {MIN_RATE} to {MAX_RATE}")


def read_sound(file: Path | BinaryIO, most: int = -1, channel: int = AUTO) -> Sound:
    """Return one channel of a sound file, or at `most` so many samples of it."""
    try:
        samples, rate = soundfile.read(file, most, dtype="float32", always_2d=True)
    except soundfile.LibsndfileError as error:
        if not isinstance(file, Path):
            raise InputError(f"it is not readable sound: {error.error_string}") from None
        samples, rate = _read_with_ffmpeg(file, most)
    if not len(samples):
        raise InputError("it holds no sound")
    check_rate(rate)
    return Sound(ChannelChooser(channel).pick(samples, rate), rate)


def _read_with_ffmpeg(path: Path, most: int) -> tuple[Floats, int]:
    """Read what phones record, such as AAC and AMR. libsndfile has neither."""
    import av

    try:
        with av.open(str(path.absolute()), "r", options=CONTAINERS) as file:
            interleave = av.AudioResampler("flt")
            frames = file.decode(audio=0) if file.streams.audio else ()
            blocks = [block for frame in frames for block in interleave.resample(frame)]
    except (av.FFmpegError, ValueError) as error:
        raise InputError(f"it is not readable sound: {getattr(error, 'strerror', error)}") from None
    if not blocks:
        raise InputError("it holds no sound")
    samples = np.concatenate([block.to_ndarray().reshape(block.samples, -1) for block in blocks])
    return np.asarray(samples[: most if most >= 0 else None], np.float32), blocks[0].sample_rate
