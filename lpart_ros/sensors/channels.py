"""Which channel of a sound is heard."""

from __future__ import annotations

import numpy as np

from lpart_ros.arrays import Floats
from lpart_ros.errors import InputError

AUTO = -1
BLOCK = 0.025  # Seconds over which a level is measured.
MEMORY = 2400  # Blocks: one minute.
POP = 2  # A channel's loudest blocks do not count, since an unused input may pop.
DEAD = -120.0  # dBFS. Only digital silence is quieter.
RISE = 15.0  # A channel that rises by so many decibels above its noise carries sound,
CROSSTALK = 50.0  # unless it stays so far below the loudest channel.
NEAR = 20.0  # A channel within so many decibels of the loudest is good enough to stay on.
RESPEAKER = 6  # Its channels: 0 is processed, 1 to 4 are raw, and 5 is the robot's own playback.


class ChannelChooser:
    """Takes the channel that was set, or with `AUTO` the first that carries sound.

    Channels are never mixed: an array may hold the robot's own voice.
    """

    def __init__(self, channel: int = AUTO) -> None:
        self._is_fixed = channel != AUTO
        self.channel = max(channel, 0)
        self._layout = 0, 0
        self._rest = self._levels = np.zeros((0, 0), np.float32)

    def pick(self, samples: Floats, rate: int) -> Floats:
        """Return one column of a stream's next samples, or of a whole recording."""
        count = samples.shape[1]
        if not self._is_fixed:
            self._measure(samples, rate)
        if self.channel >= count:
            raise InputError(
                f"channel is {self.channel}, but the sound's channels are 0 to {count - 1}"
            )
        return np.ascontiguousarray(samples[:, self.channel])

    def _measure(self, samples: Floats, rate: int) -> None:
        count, size = samples.shape[1], round(BLOCK * rate)
        if self._layout != (count, rate):
            self._layout, self.channel = (count, rate), 0
            self._rest = self._levels = np.zeros((0, count), np.float32)
        if count == 1:
            return
        samples = np.concatenate([self._rest, np.nan_to_num(samples).clip(-1, 1)])
        whole = len(samples) - len(samples) % size
        self._rest = samples[whole:]
        if whole:
            power = samples[:whole].reshape(-1, size, count).var(1, np.float64)
            levels = 10 * np.log10(power + 1e-20, dtype=np.float32)
            self._levels = np.concatenate([self._levels[-MEMORY:], levels])
            self.channel = self._choose()

    def _choose(self) -> int:
        ranked = np.sort(self._levels, axis=0)
        noise, peak = ranked[len(ranked) // 10], ranked[-min(POP + 1, len(ranked))]
        is_near = peak >= peak.max() - NEAR
        # A ReSpeaker cancels its playback from channel 0, which is then rightly the quietest.
        if (
            len(peak) == RESPEAKER
            and is_near[-1]
            and peak[0] > DEAD
            and peak[-1] > noise[-1] + RISE
        ):
            return 0
        carries = (peak >= noise + RISE) & (peak >= peak.max() - CROSSTALK)
        is_usable = carries | is_near
        if not is_usable[self.channel]:
            return int(is_usable.argmax())
        carries[self.channel] = True
        return int(carries.argmax())
