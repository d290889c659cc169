"""A bag as examples to train on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from lpart_ros.arrays import Floats, Pixels
from lpart_ros.encoders import Encoder
from lpart_ros.encoders.inputs import Examples, ImageInput, Input, Signal, choose_input
from lpart_ros.errors import InputError
from lpart_ros.learning import Learner, Perceiver, Sample, Seen
from lpart_ros.memory import Lpart, Prediction
from lpart_ros.progress import progress_bar
from lpart_ros.sensors.audio import AudioDecoder
from lpart_ros.sensors.channels import ChannelChooser
from lpart_ros.sensors.images import decode_image
from lpart_ros.settings import Settings
from lpart_ros.sources.bags.playing import play
from lpart_ros.sources.bags.reader import Bag
from lpart_ros.sources.bags.staging import thinned
from lpart_ros.stream.pipeline import Pipeline

SURVEY = 30


def bag_examples(
    bag: Bag, settings: Settings, rate: float, seed: int, progress: bool = False
) -> Examples:
    """Return the pictures that a node would make of a bag, with the labels that it would match."""
    preprocessing = input_for_bag(bag, settings)
    collector = _Collector()
    pipeline = Pipeline(Perceiver(_NoEncoder(preprocessing)), collector, settings)
    messages = thinned(bag, rate, seed)
    for _ in play(progress_bar(messages, "reading", progress, len(bag)), pipeline):
        pass
    _check_heard(bag, len(collector.labels))
    pictures = np.array([sample.picture for sample in collector.labels])
    return Examples(preprocessing, pictures, list(collector.labels.values()), collector.count)


def bag_vectors(bag: Bag, encoder: Encoder, settings: Settings, progress: bool = False) -> Floats:
    """Return the vectors that a node would make of a bag. Its labels are not read."""
    pipeline = Pipeline(Perceiver(encoder), Learner(Lpart(), encoder.identity, False), settings)
    messages = progress_bar(
        thinned(bag, 0, 0), f"encoding on {encoder.hardware}", progress, len(bag)
    )
    vectors = [seen.sample.vector for seen in play(messages, pipeline) if isinstance(seen, Seen)]
    _check_heard(bag, len(vectors))
    return np.array(vectors)


def _check_heard(bag: Bag, samples: int) -> None:
    if not samples:
        raise InputError(f"{bag.topic} holds only silence; lower sound.silence")


def input_for_bag(bag: Bag, settings: Settings) -> Input:
    """Choose preprocessing from a bag's first messages."""
    signals: list[Signal] = []
    fault = "it is empty"
    for message in islice((m for m in bag if not m.is_label), SURVEY):
        try:
            if bag.kind == "image":
                signals.append(decode_image(message.content))
            elif chunk := AudioDecoder(settings.audio).decode(message.content):
                signals.append(chunk.sound(ChannelChooser(settings.channel)))
        except InputError as error:
            fault = str(error)
    if not signals:
        raise InputError(f"{bag.topic} in {bag.path} cannot be used: {fault}")
    chosen = choose_input(signals, settings.train)
    # A recording may begin in the dark, or in front of something grey.
    return replace(chosen, channels=3) if isinstance(chosen, ImageInput) else chosen


@dataclass(frozen=True)
class _NoEncoder:
    """Lets the pipeline cut pictures and match labels before there is an encoder."""

    input: Input
    identity: str = ""
    hardware: str = "cpu"
    labels: int = 0

    def encode(self, pictures: Pixels) -> Floats:
        return np.zeros((len(pictures), 1), np.float32)


class _Collector:
    """Keeps each sample with its label, and learns nothing."""

    learns = False

    def __init__(self) -> None:
        self.labels: dict[Sample, str | None] = {}
        self.count = 0

    def predict(self, sample: Sample) -> Prediction:
        return Prediction()

    def influence(self, sample: Sample) -> float:
        return 0.0

    def learn(self, sample: Sample) -> None:
        self.labels[sample] = None

    def teach(self, samples: Sequence[Sample], text: str) -> str:
        self.labels.update(dict.fromkeys(samples, text))
        self.count += 1
        return str(self.count)
