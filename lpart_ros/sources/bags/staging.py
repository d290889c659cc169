"""A data set as the messages that a camera or microphone, and a teacher, would send."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lpart_ros.messages.types import Message, audio_message, frame_message, label_message
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sources.bags.reader import Bag
from lpart_ros.sources.datasets import Split
from lpart_ros.sources.datasets.streams import Stream

FIRST_STAMP = 1_000_000_000 * SECOND
FRAME_PERIOD = SECOND // 30
CHUNK = 0.25  # Seconds of sound in one message.
PAUSE = 1.0  # Seconds of silence after each sound.
FRAME_ID = "replay"


@dataclass(frozen=True)
class Scene:
    """One sample on the stream: its true class, its messages, and when the next one begins."""

    truth: str
    messages: list[Message]
    end: int


def stage(split: Split, stream: Stream, start: int = FIRST_STAMP) -> Iterator[Scene]:
    """Yield the stream's samples. A label follows its frame, or the pause after its sound."""
    for index, label in zip(stream.order.tolist(), stream.labels, strict=True):
        signal = split.read(index)
        if isinstance(signal, Sound):
            messages, length = sound_messages(signal, start)
            span = len(signal.samples) * SECOND // signal.rate
        else:
            messages, length, span = [frame_message(signal, start, FRAME_ID)], FRAME_PERIOD, 0
        if label is not None:
            messages.append(label_message(label, start, span, messages[-1].time + 1000))
        start += length
        yield Scene(split.labels[index], messages, start)


def thinned(bag: Bag, rate: float, seed: int) -> Iterator[Message]:
    """Yield a bag's messages, with labels for at most `rate` of them."""
    limit = round(rate * (len(bag) - bag.label_count)) if rate < 1 else bag.label_count
    kept = iter(np.random.default_rng(seed).permutation(bag.label_count) < limit)
    return (message for message in bag if not message.is_label or next(kept, False))


def sound_messages(sound: Sound, start: int) -> tuple[list[Message], int]:
    """Return the messages of a sound and its pause, and how long they last."""
    size = round(CHUNK * sound.rate)
    count = math.ceil((len(sound.samples) + PAUSE * sound.rate) / size)
    chunks = np.pad(sound.samples, (0, count * size - len(sound.samples))).reshape(count, size)
    period = size * SECOND // sound.rate
    stamps = range(start, start + count * period, period)
    return [
        audio_message(chunk[:, None], sound.rate, stamp, FRAME_ID, stamp)
        for chunk, stamp in zip(chunks, stamps, strict=True)
    ], count * period
