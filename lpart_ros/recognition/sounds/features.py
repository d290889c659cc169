"""What is compared between sounds: the encoder's vector, and the spectrogram's texture."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lpart_ros.arrays import Floats, Pixels

TEXTURE_WEIGHT = 0.55  # It then varies about half as much as Whisper's vector.
DECIBELS = 80 / 255  # In one step of a spectrogram's brightness.
BAND_STEPS, FRAME_STEPS = (1, 2, 4), (1, 2, 4, 8, 16)
BAND_GROUPS = 10


@dataclass(frozen=True, eq=False)
class Summary:
    """The mean features of a sound's windows, in which the louder ones count more."""

    features: Floats
    length: float
    """Its length in seconds, in which the quieter windows count less."""

    @classmethod
    def of(cls, features: Sequence[Floats], levels: Sequence[float], hop: float) -> Summary:
        """Summarise windows that are `hop` seconds apart, and have these levels in decibels."""
        weights = 10 ** ((np.array(levels) - max(levels)) / 40)
        mean = np.average(features, 0, weights).astype(np.float32)
        return cls(mean, hop * float(weights.sum()))


def describe(vector: Floats, spectrogram: Pixels) -> Floats:
    """Return the features of one window."""
    return np.concatenate([vector, TEXTURE_WEIGHT * texture(spectrogram)], dtype=np.float32)


def texture(spectrogram: Pixels) -> Floats:
    """Return how much the level differs between near bands, and how fast it rises and falls.

    That tells tones from noise, and knocks from swells. The moments count by how far they stand
    out from the window's own background.
    """
    levels = DECIBELS * spectrogram[..., 0].astype(np.float32)
    power = 10 ** (levels / 10)
    background = np.sort(power, axis=1)[:, power.shape[1] // 5, None]
    weights = np.sqrt(np.maximum(power - 4 * background, 0).sum(0)) + 1e-6
    weights /= weights.sum()
    changes = [
        np.concatenate([np.zeros(step), abs(levels[step:] - levels[:-step]) @ weights])
        for step in BAND_STEPS
    ]
    for step in FRAME_STEPS:
        rise = levels[:, step:] - levels[:, :-step]
        changes += [np.maximum(sign * rise, 0) @ weights[step:] for sign in (1, -1)]
    groups = np.array_split(np.transpose(changes), BAND_GROUPS)
    return np.log([group.mean(0) + 0.5 for group in groups], dtype=np.float32).ravel()
