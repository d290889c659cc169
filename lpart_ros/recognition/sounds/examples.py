"""What one label of a sound teaches, and how that would sound over a noise."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lpart_ros.arrays import Floats, Grid
from lpart_ros.encoders import Encoder
from lpart_ros.encoders.inputs import SoundInput
from lpart_ros.recognition.records import LabelInfo
from lpart_ros.recognition.sounds.features import Summary, describe
from lpart_ros.sensors.floor import measure_middle
from lpart_ros.sensors.sound import Sound

SPECTROGRAMS = 2  # Of a label's loudest windows.
MASKING = 9.0  # The decibels by which a noise must raise a band of a label to change how it sounds.
MASKED_BANDS = 3


@dataclass(frozen=True, eq=False)
class Example:
    """What one label taught."""

    label_id: str
    name: str
    time: float
    summary: Summary
    spectrograms: Grid
    """In decibels, to be mixed with noise."""

    @classmethod
    def of(
        cls,
        label: LabelInfo,
        windows: Sequence[Sound],
        vectors: Sequence[Floats] | Floats,
        encoder: Encoder,
        hop: float,
    ) -> Example:
        """Summarise a label's windows, which are `hop` seconds apart."""
        ear = sound_input(encoder)
        spectrograms = np.array([ear.levels(window) for window in windows])
        features = [describe(v, ear.draw(s)) for v, s in zip(vectors, spectrograms, strict=True)]
        levels = [measure_middle(window, hop)[0] for window in windows]
        loudest = spectrograms[np.resize(np.argsort(levels)[::-1], SPECTROGRAMS)].astype(np.float16)
        return cls(label.id, label.name, label.time, Summary.of(features, levels, hop), loudest)

    def over(self, noise: Floats, encoder: Encoder) -> Example:
        """Return it as it sounds over a noise's spectrogram, or itself if that hardly masks it."""
        own = self.spectrograms.astype(np.float32)
        mixed = 10 * np.log10(10 ** (own / 10) + 10 ** (noise / 10))
        if ((mixed - own).mean((0, 2)) > MASKING).sum() < MASKED_BANDS:
            return self
        embeddings = encoder.embed_prepared([sound_input(encoder).draw(one) for one in mixed])
        features = np.mean([describe(one.vector, one.picture) for one in embeddings], axis=0)
        return replace(self, summary=replace(self.summary, features=features))


def sound_input(encoder: Encoder) -> SoundInput:
    """Return the preprocessing of an encoder of sound."""
    assert isinstance(encoder.input, SoundInput)
    return encoder.input


def newest_of_each(examples: Collection[Example], most: int) -> list[Example]:
    """Return at `most` so many, shared evenly among the classes. Each class keeps at least one."""
    counts: Counter[str] = Counter()
    ranked = []
    for example in sorted(examples, key=lambda one: (-one.time, one.label_id)):
        ranked.append((counts[example.name], example))
        counts[example.name] += 1
    kept = sorted(ranked, key=lambda pair: pair[0])[: max(most, len(counts))]
    return sorted((example for _, example in kept), key=lambda one: one.label_id)
