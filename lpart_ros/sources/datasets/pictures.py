"""A split as an encoder sees it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lpart_ros.arrays import Floats, Indices, Pixels
from lpart_ros.background import batches_ahead
from lpart_ros.encoders import Encoder
from lpart_ros.encoders.inputs import (
    Examples,
    ImageInput,
    Input,
    Signal,
    choose_input,
    default_input,
)
from lpart_ros.progress import progress_bar
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.windows import loudest_windows
from lpart_ros.settings import Settings, SoundSettings, TrainSettings
from lpart_ros.sources.datasets.dataset import Split

SAMPLED = 200
BATCH = 32
THUMBNAIL = 128


@dataclass(frozen=True)
class Pictures:
    """Every picture of a split. An image has one; a sound has the windows that a node would cut."""

    input: Input
    labels: Sequence[str]
    """One for each sample."""
    everything: Pixels
    owners: Indices
    """The sample that each picture came from. A sample's best picture is its first."""

    @property
    def best(self) -> Pixels:
        """One picture a sample: for a sound, the loudest window."""
        if len(self.owners) == len(self.labels):
            return self.everything
        return self.everything[np.unique(self.owners, return_index=True)[1]]

    def examples(self, labels: Sequence[str | None]) -> Examples:
        """Return the pictures to train on, given a label or None for each sample."""
        count = sum(label is not None for label in labels)
        return Examples(self.input, self.everything, [labels[i] for i in self.owners], count)


def input_for(split: Split, settings: TrainSettings) -> Input:
    """Choose preprocessing from samples all over a split."""
    indices = range(0, len(split), max(1, len(split) // SAMPLED))
    return choose_input([split.read(index) for index in indices], settings)


def prepare(
    split: Split, preprocessing: Input, settings: Settings, progress: bool = False
) -> Pictures:
    """Read a whole split into memory, at the encoder's size."""
    pictures, owners = [], []
    for index in progress_bar(range(len(split)), "reading", progress):
        for signal in _parts(split.read(index), preprocessing, settings.sound):
            pictures.append(preprocessing.prepare(signal))
            owners.append(index)
    stack = np.array(pictures, np.uint8).reshape(-1, *preprocessing.shape)
    return Pictures(preprocessing, split.labels, stack, np.array(owners, np.int64))


def encode_split(
    split: Split, encoder: Encoder, settings: Settings, progress: bool = False
) -> Floats:
    """Return one vector a sample. The pictures are not kept: a backbone's are large."""
    indices = progress_bar(range(len(split)), f"encoding on {encoder.hardware}", progress)
    signals = (_parts(split.read(index), encoder.input, settings.sound)[0] for index in indices)
    batches = batches_ahead(map(encoder.input.prepare, signals), BATCH)
    return np.concatenate([encoder.encode(np.array(batch)) for batch in batches])


def thumbnail(split: Split, settings: Settings, index: int) -> Pixels:
    """Return a small picture of a sample, for people."""
    if not isinstance(signal := split.read(index), Sound):
        return ImageInput(min(max(signal.shape[:2]), THUMBNAIL), 3).prepare(signal)
    ear = default_input("sound", settings.train)
    return ear.prepare(_parts(signal, ear, settings.sound)[0])[::-1]


def _parts(signal: Signal, preprocessing: Input, settings: SoundSettings) -> Sequence[Signal]:
    if isinstance(preprocessing, ImageInput) or not isinstance(signal, Sound):
        return [signal]
    return loudest_windows(signal, preprocessing.window, settings)
