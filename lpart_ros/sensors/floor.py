"""Tells sound from the steady noise behind it, such as that of a robot's own motors."""

from __future__ import annotations

from collections import deque
from functools import lru_cache

import numpy as np

from lpart_ros.arrays import Doubles, Floats
from lpart_ros.sensors.sound import Sound
from lpart_ros.settings import SoundSettings

BLOCK = 0.025  # Seconds over which the level is measured: short enough for a clap to count.
BANDS = (0, 500, 1500, 4000)  # Where they begin, in hertz. A beep is heard above a louder hum.
STEADY = 3.0  # Decibels.
LOUD = -50.0  # In dBFS. Until the floor has been measured, anything louder is sound.
DELAY = 5.0  # Seconds after a hop at which it must be known whether that was a named sound.


def measure(hop: Floats, rate: int) -> Doubles:
    """Return the level of a hop's loudest block, in dBFS; and then that in each band."""
    return np.asarray(measure_blocks(hop, rate).max(0))


def measure_blocks(samples: Floats, rate: int) -> Doubles:
    """Return a row of such levels for each block. A constant offset is not sound."""
    count = max(1, round(len(samples) / (BLOCK * rate)))
    blocks = samples[: len(samples) // count * count].reshape(count, -1).astype(np.float64)
    blocks -= blocks.mean(1, keepdims=True)
    taper, bands = _filters(blocks.shape[1], rate)
    in_bands = abs(np.fft.rfft(blocks * taper)) ** 2 @ bands
    return np.asarray(10 * np.log10(np.column_stack([blocks.var(1), in_bands]) + 1e-20))


@lru_cache(16)
def _filters(size: int, rate: int) -> tuple[Doubles, Doubles]:
    band = np.digitize(np.fft.rfftfreq(size, 1 / rate), BANDS) - 1
    gain = 16 / 3 / size**2  # Undoes the taper.
    return np.hanning(size), gain * (band[:, None] == np.arange(len(BANDS)))


def measure_middle(window: Sound, hop: float) -> Doubles:
    """Return the levels of the `hop` seconds in the middle of a window."""
    margin = max(len(window.samples) - round(hop * window.rate), 0) // 2
    return measure(window.samples[margin : len(window.samples) - margin], window.rate)


class NoiseFloor:
    """In each band, the quietest tenth of the recent hops.

    Where their middle third is steady, it is that, so that a motor's pauses do not count. The time
    before the stream began counts as its quietest hop, so a microphone's gain does not matter.
    A named sound does not count, so it is heard for as long as it lasts.
    """

    def __init__(self, hop: float, settings: SoundSettings) -> None:
        self._settings = settings
        self._length = round(settings.adaptation / hop)
        self._recent: deque[Doubles] = deque(maxlen=self._length)
        self._delay = min(round(DELAY / hop), self._length // 4)
        self._is_named: dict[int, bool] = {}  # For the hops of that delay, by their stamps.

    def is_sound(self, levels: Doubles) -> bool:
        """Return whether a hop with these levels stands out."""
        is_loud = levels >= self._settings.silence
        stands_out = levels >= self._floor(levels) + self._settings.margin if self._length else True
        return bool(is_loud[0] and (is_loud & stands_out).any())

    def add(self, levels: Doubles, stamp: int) -> None:
        """Take note of the next hop."""
        self._recent.append(levels)
        self._is_named[stamp] = False
        if len(self._is_named) > self._delay and self._is_named.pop(next(iter(self._is_named))):
            self._recent[-1 - self._delay] = self._floor(levels)

    def exempt(self, stamp: int) -> None:
        """Say that a hop was a named sound.

        That takes effect a fixed time after the hop, so a learner that runs late hears the same.
        """
        if stamp in self._is_named:
            self._is_named[stamp] = True

    def _floor(self, levels: Doubles) -> Doubles:
        recent = list(self._recent)
        if unheard := self._length - len(recent):
            before = np.min([*recent, levels], axis=0).clip(max=LOUD - self._settings.margin)
            recent += [before] * unheard
        ranks = (self._length * np.array([0.1, 0.35, 0.65])).astype(int)
        quietest, low, high = np.sort(recent, axis=0)[ranks]
        return np.asarray(np.where(high < low + STEADY, low, quietest))
