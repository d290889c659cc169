"""Outcomes as ROS messages."""

from __future__ import annotations

from array import array

from builtin_interfaces.msg import Duration, Time
from lpart_msgs import msg
from lpart_msgs.msg import Score
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from lpart_ros.arrays import Floats
from lpart_ros.learning import Event, Question, Seen, Taught
from lpart_ros.sensors.images import encode_file
from lpart_ros.sensors.stamps import time_fields


def header(stamp: int, frame_id: str = "") -> Header:
    """Return a header for a stamp in nanoseconds."""
    return Header(stamp=Time(**time_fields(stamp)), frame_id=frame_id)


def prediction_message(seen: Seen) -> msg.Prediction:
    """Return what `~/prediction` carries."""
    answer = seen.prediction
    scores = [Score(label=label, score=score) for label, score in answer.scores.items()]
    fields = vars(answer) | {"label": answer.label or "", "scores": scores}
    return msg.Prediction(header=header(seen.sample.stamp, seen.sample.frame_id), **fields)


def question_message(question: Question) -> msg.Question:
    """Return what `~/question` carries."""
    sample, guess = question.sample, question.guess
    stamped = header(sample.stamp, sample.frame_id)
    # A spectrogram has its low bands first, and is read with them at the bottom.
    png = encode_file(sample.picture[::-1] if sample.sound else sample.picture, ".png")
    message = msg.Question(
        header=stamped,
        sample_id=sample.id,
        guess=guess.label or "",
        confidence=guess.confidence,
        image=CompressedImage(header=stamped, format="png", data=array("B", png)),
    )
    if sample.sound:
        message.audio = audio_message(stamped, sample.sound.rate, sample.sound.samples[:, None])
    return message


def audio_message(stamped: Header, rate: int, samples: Floats) -> msg.Audio:
    """Return sound, with one column a channel, as a message."""
    data = array("f", samples.tobytes())
    return msg.Audio(header=stamped, sample_rate=rate, channels=samples.shape[1], samples=data)


def event_message(event: Event) -> msg.Event:
    """Return what `~/event` carries."""
    return msg.Event(
        header=header(event.stamp, event.frame_id),
        label=event.label,
        began=event.began,
        confidence=event.confidence,
        duration=Duration(**time_fields(event.duration)),
    )


def current_message(event: Event) -> msg.Current:
    """Return what `~/current` carries after an event."""
    present = {"label": event.label, "confidence": event.confidence} if event.began else {}
    return msg.Current(header=header(event.stamp, event.frame_id), **present)


def taught_message(taught: Taught) -> msg.Taught:
    """Return what `~/taught` carries."""
    stamped = header(taught.stamp, taught.frame_id)
    return msg.Taught(header=stamped, id=taught.id, label=taught.label, error=taught.error)
