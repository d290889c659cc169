"""Joins a microphone's windows into segments: one for each sound, as far as it has been heard."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

import numpy as np

from lpart_ros.arrays import Doubles, Floats
from lpart_ros.recognition.sounds.features import Summary
from lpart_ros.sensors.floor import STEADY, measure_blocks, measure_middle
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND

PAUSE = 0.8  # Seconds from one window to the next, beyond which a new sound begins.
JUMP = 15.0  # Decibels above all of a sound so far, at which a new one begins.
HORIZON = 5.0  # Seconds of a long sound that are summarised.
RECENT = 0.75  # Seconds of its end that are also summarised alone.
SETTLED = 3.0  # Seconds after which a sound can count as steady.
MAX_BACKGROUNDS = 4


@dataclass(frozen=True, eq=False)
class Background:
    """A steady sound, named or not, over which others are heard."""

    start: int
    """That of its segment."""
    window: Sound
    summary: Summary
    levels: Doubles
    """The usual levels of its hops."""


@dataclass(frozen=True, eq=False)
class Segment:
    """One sound, up to its latest window."""

    start: int
    """The stream time of its first window."""
    whole: Summary
    recent: Summary
    """Only its latest windows, as one sound can follow another with no pause."""
    is_steady: bool = False
    background: Background | None = None


@dataclass(frozen=True, eq=False)
class _Window:
    features: Floats
    sound: Sound
    levels: Doubles
    """Of the hop that it stands for."""
    all_levels: Doubles
    """A row for each stretch of that length in it."""

    @classmethod
    def of(cls, features: Floats, sound: Sound, hop: float) -> _Window:
        blocks = measure_blocks(sound.samples, sound.rate)
        parts = np.array_split(blocks, _count(len(sound.samples) / sound.rate, hop))
        all_levels = np.array([part.max(0) for part in parts if len(part)])
        return cls(features, sound, measure_middle(sound, hop), all_levels)


class _Run:
    """The latest windows of one sound."""

    def __init__(self, time: int, hop: float) -> None:
        self.start = self.last = time
        self._hop = hop
        self.windows: deque[_Window] = deque(maxlen=_count(HORIZON, hop))

    def is_continued(self, time: int, level: float) -> bool:
        loudest = max(window.levels[0] for window in self.windows)
        return _follows(self.last, time, self._hop) and level <= loudest + JUMP

    def summary(self, seconds: float) -> Summary:
        windows = list(self.windows)[-_count(seconds, self._hop) :]
        return Summary.of([w.features for w in windows], [w.levels[0] for w in windows], self._hop)

    def steady_levels(self) -> Doubles | None:
        """Return its usual levels, if it has gone on for a while and its quieter half is steady."""
        if len(self.windows) < _count(SETTLED, self._hop):
            return None
        ranked = np.sort([window.levels for window in self.windows], axis=0)
        low, middle = ranked[len(ranked) // 8], ranked[len(ranked) // 2]
        return np.asarray(middle) if middle[0] < low[0] + STEADY else None


class Segmenter:
    """A sound ends at a pause, or where a much louder one begins.

    What stands out from a steady sound by `margin` decibels, in any band, is a sound of its own,
    and the steady one goes on behind it until it has been covered for `HORIZON` seconds. A steady
    sound stays the background, even once it counts as silence, until a window is quieter than it.
    """

    def __init__(self, hop: float, margin: float) -> None:
        self._hop, self._margin = hop, margin
        self._main: _Run | None = None
        self._overlay: _Run | None = None
        self._uncovered = 0  # The time of the main sound's latest window.
        self._backgrounds: deque[Background] = deque(maxlen=MAX_BACKGROUNDS)

    def add(self, time: int, features: Floats, sound: Sound) -> Segment:
        """Take the next window, and return the sound that it is part of."""
        window = _Window.of(features, sound, self._hop)
        quietest = window.all_levels.min(0)
        audible = (b for b in self._backgrounds if (quietest > b.levels - self._margin).all())
        self._backgrounds = deque(audible, MAX_BACKGROUNDS)
        main = self._main
        if main and time - self._uncovered > HORIZON * SECOND:
            main = None
        steady = main.steady_levels() if main and _follows(main.last, time, self._hop) else None
        if main and steady is not None and (window.levels > steady + self._margin).any():
            main.last = time
            self._overlay = run = self._extend(self._overlay, time, window)
        else:
            self._main = run = self._extend(main, time, window)
            self._uncovered = time
        is_steady = run is main and steady is not None
        if main and steady is not None and all(b.start != main.start for b in self._backgrounds):
            self._backgrounds.append(self._background(main, steady))
        behind = next((b for b in reversed(self._backgrounds) if b.start != run.start), None)
        return Segment(run.start, run.summary(HORIZON), run.summary(RECENT), is_steady, behind)

    def _extend(self, run: _Run | None, time: int, window: _Window) -> _Run:
        if not (run and run.is_continued(time, window.levels[0])):
            run = _Run(time, self._hop)
        run.windows.append(window)
        run.last = time
        return run

    def _background(self, run: _Run, levels: Doubles) -> Background:
        """Choose the window that is nearest to the usual levels throughout."""
        typical = min(run.windows, key=lambda one: abs(one.all_levels - levels).max())
        return Background(run.start, typical.sound, Summary(typical.features, self._hop), levels)


def _count(seconds: float, hop: float) -> int:
    return max(1, round(seconds / hop))


def _follows(last: int, time: int, hop: float) -> bool:
    return 0 < time - last <= max(PAUSE, 1.5 * hop) * SECOND
