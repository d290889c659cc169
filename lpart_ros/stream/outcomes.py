"""A label that goes into a pipeline, and what comes out. Stamps and durations are nanoseconds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from lpart_ros.memory import Prediction
from lpart_ros.recognition.pictures.masks import Mask
from lpart_ros.recognition.records import Sample
from lpart_ros.sensors.images import Region, Size
from lpart_ros.sensors.stamps import nanoseconds


@dataclass(frozen=True)
class Label:
    """One act of teaching. With no stamp and no sample id, it names the latest input."""

    text: str
    stamp: int = 0
    duration: int = 0
    region: Region | None = None
    sample_id: str = ""

    @classmethod
    def from_message(cls, message: Any) -> Label:
        """Read a `std_msgs` String or an `lpart_msgs` Label."""
        if hasattr(message, "data"):
            return cls(message.data)
        region = Region.from_message(message.region)
        return cls(
            message.label,
            nanoseconds(message.header.stamp),
            nanoseconds(message.duration),
            region if region.width or region.height else None,
            message.sample_id,
        )


@dataclass(frozen=True)
class Seen:
    """A sample, and what the memory made of it before learning it."""

    sample: Sample
    prediction: Prediction


@dataclass(frozen=True)
class Question:
    """A sample that the learner would like to have named, and its guess."""

    sample: Sample
    guess: Prediction


@dataclass(frozen=True)
class Event:
    """A thing begins, at the stamp of its first sample, or ends, at that of its last."""

    label: str
    began: bool
    stamp: int
    frame_id: str
    confidence: float
    duration: int
    id: int = 0
    """A tracked thing's id."""
    region: Region | None = None
    time: int = field(default=0, compare=False)
    """The stream time of its stamp."""


@dataclass(frozen=True)
class Current:
    """The most prominent answer has changed: it begins or ends as this event says."""

    event: Event


@dataclass(frozen=True)
class Taught:
    """The answer to a label: its id, or why it was refused."""

    label: str
    stamp: int
    frame_id: str = ""
    id: str = ""
    error: str = ""
    duration: int = 0
    """From the first sample that it named to the last."""
    time: int = field(default=0, compare=False)
    """The stream time of its stamp."""


@dataclass(frozen=True)
class Understood:
    """What a label is taken to name: a thing or, with no region, the scene or a sound."""

    id: str
    label: str
    stamp: int
    frame_id: str
    region: Region | None


@dataclass(frozen=True)
class Refused:
    """Why an image or sound message could not be used."""

    error: str


@dataclass(frozen=True)
class Thing:
    """What is in a box, and what a detector took it for."""

    region: Region
    prediction: Prediction
    detected: str = ""
    id: int = 0
    """Its track's id."""
    mask: Mask | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Things:
    """The things in one frame."""

    stamp: int
    frame_id: str
    size: Size
    things: list[Thing]
    time: int = field(default=0, compare=False)
    """The stream time of its stamp."""


class Named(Things):
    """A detector's boxes."""


class Found(Things):
    """What was found with no detector."""


Outcome = Seen | Question | Event | Current | Taught | Understood | Refused | Named | Found
