"""A data set as the messages that a camera or microphone, and a teacher, would send."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lpart_ros.arrays import Pixels
from lpart_ros.bags.messages import AUDIO, IMAGE, LABEL, Message, typestore
from lpart_ros.bags.reader import Bag
from lpart_ros.datasets import Split
from lpart_ros.datasets.streams import Stream
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND, time_fields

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
            messages, length, span = [frame_message(signal, start)], FRAME_PERIOD, 0
        if label is not None:
            messages.append(label_message(label, start, span, messages[-1].time + 1000))
        start += length
        yield Scene(split.labels[index], messages, start)


def thinned(bag: Bag, rate: float, seed: int) -> Iterator[Message]:
    """Yield a bag's messages, with labels for at most `rate` of them."""
    limit = round(rate * (len(bag) - bag.label_count)) if rate < 1 else bag.label_count
    kept = iter(np.random.default_rng(seed).permutation(bag.label_count) < limit)
    return (message for message in bag if not message.is_label or next(kept, False))


def _new(message_type: str, **fields: Any) -> Any:
    return typestore().types[message_type](**fields)


def _header(stamp: int) -> Any:
    time = _new("builtin_interfaces/msg/Time", **time_fields(stamp))
    return _new("std_msgs/msg/Header", stamp=time, frame_id=FRAME_ID)


def frame_message(pixels: Pixels, stamp: int) -> Message:
    """Return a frame as an Image."""
    height, width, _ = pixels.shape
    image = _new(
        IMAGE,
        header=_header(stamp),
        height=height,
        width=width,
        encoding="rgb8",
        is_bigendian=0,
        step=3 * width,
        data=pixels.ravel(),
    )
    return Message(stamp, IMAGE, image)


def sound_messages(sound: Sound, start: int) -> tuple[list[Message], int]:
    """Return the messages of a sound and its pause, and how long they last."""
    size = round(CHUNK * sound.rate)
    count = math.ceil((len(sound.samples) + PAUSE * sound.rate) / size)
    chunks = np.pad(sound.samples, (0, count * size - len(sound.samples))).reshape(count, size)
    period = size * SECOND // sound.rate
    messages = []
    for number, chunk in enumerate(chunks):
        stamp = start + number * period
        audio = _new(
            AUDIO, header=_header(stamp), sample_rate=sound.rate, channels=1, samples=chunk
        )
        messages.append(Message(stamp, AUDIO, audio))
    return messages, count * period


def label_message(text: str, stamp: int, duration: int, time: int) -> Message:
    """Return a Label that is sent at `time`."""
    whole = dict.fromkeys(["x_offset", "y_offset", "height", "width"], 0)
    label = _new(
        LABEL,
        header=_header(stamp),
        label=text,
        duration=_new("builtin_interfaces/msg/Duration", **time_fields(duration)),
        region=_new("sensor_msgs/msg/RegionOfInterest", **whole, do_rectify=False),
        sample_id="",
    )
    return Message(time, LABEL, label)
