"""Outcomes as ROS messages."""

from __future__ import annotations

from array import array
from functools import cache
from importlib import import_module
from typing import Any

from builtin_interfaces.msg import Time
from lpart_msgs import msg
from sensor_msgs.msg import CompressedImage, RegionOfInterest
from std_msgs.msg import Header

from lpart_ros.arrays import Floats, Pixels
from lpart_ros.sensors.images import Region, encode_file
from lpart_ros.sensors.stamps import time_fields
from lpart_ros.stream.outcomes import Event, Question


@cache
def message_class(name: str) -> Any:
    """Return the class of a type such as `std_msgs/msg/String`."""
    module, _, class_name = name.replace("/", ".").rpartition(".")
    return getattr(import_module(module), class_name)


def header(stamp: int, frame_id: str = "") -> Header:
    """Return a header for a stamp in nanoseconds."""
    return Header(stamp=Time(**time_fields(stamp)), frame_id=frame_id)


def picture_message(picture: Pixels, is_sound: bool) -> CompressedImage:
    """Return an encoder's picture as a PNG. A spectrogram has its low bands at the bottom."""
    png = encode_file(picture[::-1] if is_sound else picture, ".png")
    return CompressedImage(format="png", data=array("B", png))


def roi_message(region: Region | None) -> RegionOfInterest:
    """Return a region, which is empty for None."""
    box = region or Region(0, 0, 0, 0)
    return RegionOfInterest(x_offset=box.x, y_offset=box.y, width=box.width, height=box.height)


def question_message(question: Question) -> msg.Question:
    """Return what `~/question` carries."""
    sample, guess = question.sample, question.guess
    stamped = header(sample.stamp, sample.frame_id)
    message = msg.Question(
        header=stamped,
        sample_id=sample.id,
        guess=guess.label or "",
        confidence=guess.confidence,
        image=picture_message(sample.picture, bool(sample.sound)),
    )
    message.image.header = stamped
    if sample.sound:
        message.audio = audio_message(stamped, sample.sound.rate, sample.sound.samples[:, None])
    return message


def audio_message(stamped: Header, rate: int, samples: Floats) -> msg.Audio:
    """Return sound, with one column a channel, as a message."""
    data = array("f", samples.tobytes())
    return msg.Audio(header=stamped, sample_rate=rate, channels=samples.shape[1], samples=data)


def current_message(event: Event, latest: Event | None) -> msg.Current:
    """Return what `~/current` carries after an event, given the latest beginning with no end."""
    present = {"label": latest.label, "confidence": latest.confidence} if latest else {}
    return msg.Current(header=header(event.stamp, event.frame_id), **present)
