"""Decoded sound, with all its channels."""

from __future__ import annotations

from dataclasses import dataclass

from lpart_ros.arrays import Floats
from lpart_ros.errors import InputError
from lpart_ros.sensors.channels import ChannelChooser
from lpart_ros.sensors.sound import Sound, check_rate

MAX_SECONDS = 600
MAX_CHANNELS = 255


@dataclass(frozen=True)
class Chunk:
    """Samples with a column for each channel. A stamp of 0 is none."""

    samples: Floats
    rate: int
    stamp: int

    def sound(self, chooser: ChannelChooser) -> Sound:
        """Return the channel that is heard."""
        return Sound(chooser.pick(self.samples, self.rate), self.rate)


def check_layout(values: int, channels: int, rate: int) -> None:
    """Refuse a message by its counts, before there is room made for it."""
    if not 0 < channels <= MAX_CHANNELS or values % channels:
        raise InputError(f"{values} samples cannot be split into {channels} channels")
    check_rate(rate)
    if (seconds := values / channels / rate) > MAX_SECONDS:
        raise InputError(f"a message holds {seconds:.0f} s of sound; the limit is {MAX_SECONDS} s")
