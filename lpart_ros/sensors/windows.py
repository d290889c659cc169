"""Cuts a stream of sound into overlapping windows, and leaves out the silent ones."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from lpart_ros.arrays import Doubles, Floats
from lpart_ros.sensors.floor import NoiseFloor, measure
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import SoundSettings

MAX_JITTER = SECOND // 4  # A stamp further than this from the count of samples means a gap.
MAX_DRIFT = SECOND // 50  # Nearer than that but further than this, the count is corrected.
MAX_SOUND = 2 * SECOND  # "The latest sound" is at most this much of one that goes on.
RANGE = 40.0  # Decibels below its loudest window at which a recording counts as silent.


@dataclass(frozen=True)
class Window:
    """Sound around one hop of the stream, which runs from `start` to `stamp`."""

    start: int
    stamp: int
    sound: Sound
    level: float
    """The hop's loudest block, in dBFS."""


class Windower:
    """Gives each hop that is not silent the `window` seconds centred on it.

    So a window holds the sound that it stands for, not just its first or last moment. The result
    does not depend on how the stream was cut into chunks.
    """

    def __init__(self, window: float, settings: SoundSettings) -> None:
        self._window = window
        self._settings = settings
        self._floor = NoiseFloor(min(settings.hop, window), settings)
        self._rate = 0
        self._buffer: Floats = np.zeros(0, np.float32)
        self._origin = 0  # The stamp of the first sample since the last gap.
        self._cut = 0  # Samples from there to the hop that is next.
        self._latest: tuple[int, int] | None = None
        self.position = 0
        """The stamp up to which every window has been cut."""

    @property
    def end(self) -> int:
        """The stamp that the next chunk should have."""
        return self._stamp(len(self._buffer) - self._margin) if self._rate else self.position

    def push(self, sound: Sound, stamp: int | None) -> list[Window]:
        """Add a chunk, and return the windows that it completes. With no stamp it just follows."""
        windows = []
        expected = self.end
        stamp = expected if stamp is None else stamp
        if sound.rate != self._rate or abs(stamp - expected) > MAX_JITTER:
            windows = self.flush()
            self._rate, self._origin, self._cut = sound.rate, stamp, 0
            self._buffer, self.position = np.zeros(self._margin, np.float32), stamp
            if self._latest and self._latest[1] > stamp + SECOND:
                self._latest = None
        elif abs(stamp - expected) > MAX_DRIFT:
            self._origin += stamp - expected
        return windows + self._extend(sound.samples)

    def flush(self) -> list[Window]:
        """If the stream broke off in a sound, go on as if silence followed, and end the stream."""
        if not self._uncut():
            return []
        windows = self._extend(np.zeros(self._hop + self._margin - 1, np.float32))
        self._rate = 0
        return windows

    def latest(self) -> tuple[int, int] | None:
        """Return the first and last stamp of the latest sound's windows, cut yet or not."""
        latest = self._latest
        for stamp in self._uncut():
            latest = self._joined(latest, stamp)
        return latest

    def exempt(self, stamp: int) -> None:
        """Keep a recent window out of the noise floor."""
        self._floor.exempt(stamp)

    @property
    def _hop(self) -> int:
        return round(min(self._settings.hop, self._window) * self._rate)

    @property
    def _margin(self) -> int:
        return (round(self._window * self._rate) - self._hop + 1) // 2

    def _uncut(self) -> list[int]:
        """Return the stamps of the hops that hold sound, but whose windows are not complete."""
        starts = range(0, len(self._buffer) - self._margin, self._hop) if self._rate else []
        loud = [start for start in starts if self._floor.is_sound(self._levels(start))]
        return [self._stamp(start + self._hop) for start in loud]

    def _stamp(self, offset: int) -> int:
        return self._origin + (self._cut + offset) * SECOND // self._rate

    def _extend(self, samples: Floats) -> list[Window]:
        self._buffer = np.concatenate([self._buffer, samples])
        windows = []
        hop, length = self._hop, self._hop + 2 * self._margin
        while len(self._buffer) >= length:
            self.position = self._stamp(hop)
            levels = self._levels(0)
            if self._floor.is_sound(levels):
                sound = Sound(self._buffer[:length].copy(), self._rate)
                windows.append(Window(self._stamp(0) + 1, self.position, sound, levels[0]))
                self._latest = self._joined(self._latest, self.position)
            self._floor.add(levels, self.position)
            self._buffer, self._cut = self._buffer[hop:], self._cut + hop
        return windows

    def _levels(self, start: int) -> Doubles:
        return measure(self._buffer[self._margin + start :][: self._hop], self._rate)

    def _joined(self, sound: tuple[int, int] | None, stamp: int) -> tuple[int, int]:
        if sound and 0 < stamp - sound[1] < 1.5 * self._hop * SECOND / self._rate:
            return max(sound[0], stamp - MAX_SOUND), stamp
        return stamp, stamp


def cut(sound: Sound, window: float, settings: SoundSettings) -> list[Window]:
    """Return the windows of a whole recording."""
    windower = Windower(window, settings)
    return windower.push(sound, 0) + windower.flush()


def loudest_windows(sound: Sound, window: float, settings: SoundSettings) -> list[Sound]:
    """Return a recording's windows, loudest first. However quiet it is, there is at least one."""
    windows = cut(sound, window, replace(settings, silence=-200, adaptation=0))
    loudest, *others = sorted(windows, key=lambda window: -window.level)
    least = max(settings.silence, loudest.level - RANGE)
    return [loudest.sound, *(other.sound for other in others if other.level >= least)]
