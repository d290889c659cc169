"""A bag as examples to train on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from lpart_ros.arrays import Floats, Pixels
from lpart_ros.encoders import Encoder
from lpart_ros.encoders.inputs import Examples, ImageInput, Input, Signal, choose_input
from lpart_ros.encoders.protocol import Outputs
from lpart_ros.errors import InputError
from lpart_ros.learner import Learner
from lpart_ros.progress import progress_bar
from lpart_ros.recognition.records import Capture, Sample
from lpart_ros.sensors.audio import AudioDecoder
from lpart_ros.sensors.channels import ChannelChooser
from lpart_ros.sensors.images import decode_image
from lpart_ros.settings import Settings
from lpart_ros.sources.bags.playing import play
from lpart_ros.sources.bags.reader import Bag
from lpart_ros.sources.bags.staging import thinned
from lpart_ros.stream.outcomes import Seen
from lpart_ros.stream.pipeline import Pipeline

FIRST_MESSAGES = 30


def bag_examples(
    bag: Bag, settings: Settings, rate: float, seed: int, progress: bool = False
) -> Examples:
    """Return the pictures that a node would make of a bag, with the labels that it would match."""
    preprocessing = input_for_bag(bag, settings)
    collector = _Collector(preprocessing, settings)
    pipeline = Pipeline(collector, settings)
    messages = thinned(bag, rate, seed)
    for _ in play(progress_bar(messages, "reading", progress, len(bag)), pipeline):
        pass
    _check_heard(bag, len(collector.samples))
    pictures = np.array([sample.picture for sample in collector.samples])
    return Examples(preprocessing, pictures, list(collector.samples.values()), collector.count)


def bag_vectors(bag: Bag, encoder: Encoder, settings: Settings, progress: bool = False) -> Floats:
    """Return the vectors that a node would make of a bag. Its labels are not read."""
    pipeline = Pipeline(Learner(encoder, replace(settings, learn=False)), settings)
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
    for message in islice((m for m in bag if not m.is_label), FIRST_MESSAGES):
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


class _NoEncoder(Encoder):
    """Lets the pipeline cut pictures and match labels before there is an encoder."""

    def __init__(self, preprocessing: Input) -> None:
        self.input, self.identity = preprocessing, ""

    def run(self, pictures: Pixels) -> Outputs:
        return [np.zeros((len(pictures), 1), np.float32)]


class _Collector(Learner):
    """Keeps each sample with its label, and learns nothing."""

    def __init__(self, preprocessing: Input, settings: Settings) -> None:
        super().__init__(_NoEncoder(preprocessing), replace(settings, learn=False, memory="lpart"))
        self.samples: dict[Sample, str | None] = {}
        self.count = 0

    def learn(self, sample: Sample) -> None:
        self.samples[sample] = None

    def teach(
        self,
        samples: Sequence[Sample],
        text: str,
        captures: Sequence[Capture] = (),
        robot: str = "",
    ) -> str:
        self.samples.update(dict.fromkeys(samples, text))
        self.count += 1
        return str(self.count)
