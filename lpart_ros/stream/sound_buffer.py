"""Keeps a microphone's recent sound, so that a label can store all of what it names."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping

import numpy as np

from lpart_ros.recognition.media import Clip
from lpart_ros.recognition.records import Capture, Sample, diverse
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream.feeds import Observation

SURROUNDINGS = SECOND  # On each side of what was named, as far as that has been heard.
LONG_LABEL = 60 * SECOND  # Of a longer one, the earlier part keeps only some windows.


class SoundBuffer:
    """Chunks of sound by their stream times."""

    def __init__(self, label_window: float = 0) -> None:
        self._length = round(label_window * SECOND) + LONG_LABEL
        self._chunks: deque[tuple[int, Sound]] = deque()

    def add(self, sound: Sound, end: int) -> None:
        """Take the next chunk, with the time of its end."""
        self._chunks.append((end - _length(sound), sound))
        while len(self._chunks) > 1 and abs(end - self._chunks[0][0]) > self._length:
            self._chunks.popleft()

    def captures(self, named: Mapping[Sample, Observation]) -> list[Capture]:
        """Return one clip that holds all of some windows, with the sound around them."""
        middles = {sample: (o.start + o.time) // 2 for sample, o in named.items()}
        windows = [(middles[s] - _length(s.sound) // 2, s.sound) for s in named if s.sound]
        first, last = min(o.start for o in named.values()), max(o.time for o in named.values())
        start = min(first - SURROUNDINGS, *(time for time, _ in windows))
        end = max(last + SURROUNDINGS, *(time + _length(sound) for time, sound in windows))
        chosen = diverse(list(named))
        rate = chosen[0].sound.rate if chosen[0].sound else 0
        pieces = [
            (time, sound)
            for time, sound in (*self._chunks, *windows)
            if start - _length(sound) < time < end and sound.rate == rate
        ]
        start = max(start, min(time for time, _ in pieces))
        end = min(end, max(time + _length(sound) for time, sound in pieces))
        samples = np.zeros(round((end - start) * rate / SECOND), np.float32)
        for time, sound in pieces:
            place = round((time - start) * rate / SECOND)
            part = sound.samples[max(-place, 0) : len(samples) - place]
            samples[max(place, 0) :][: len(part)] = part
        span = (first - start) / SECOND, (last - start) / SECOND
        clip = Clip.of(Sound(samples, rate), span, [(middles[s] - start) / SECOND for s in chosen])
        return [Capture("named", start + named[chosen[0]].offset, clip)]


def _length(sound: Sound) -> int:
    return len(sound.samples) * SECOND // sound.rate
