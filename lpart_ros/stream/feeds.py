"""A sensor's messages as observations: stamped frames or windows that are not yet decoded."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from lpart_ros.arrays import Pixels
from lpart_ros.encoders import Embedding
from lpart_ros.encoders.inputs import Signal
from lpart_ros.errors import InputError
from lpart_ros.recognition.media import Frame
from lpart_ros.recognition.records import Sample
from lpart_ros.sensors.images import decode_image
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND

GRACE = SECOND  # How much later than usual a message may be before its stream counts as stopped.
MAX_CHUNK = 2 * SECOND  # Longer chunks are whole clips, and say nothing of when more will come.
NO_FRAME = "that frame is no longer kept whole, or came in a fleet as a vector alone"


class Encoded(NamedTuple):
    """A frame or a window of sound that has been encoded already: ahead of time, or elsewhere."""

    embedding: Embedding
    sound: Sound | None = None


@dataclass(frozen=True)
class Prefetched:
    """An image message that has been encoded ahead of its turn."""

    message: Any
    embedding: Embedding

    @property
    def header(self) -> Any:
        """The message's."""
        return self.message.header


@dataclass(eq=False)
class Observation:
    """A frame, or a window of sound. It holds its raw data until it has samples."""

    start: int
    """The stream time at which it begins. For a frame, that is its `time`."""
    time: int
    """Its stream time, which schedules all work. With a good clock, that is its stamp."""
    frame_id: str
    size: int
    read: Callable[[], Signal | Encoded] | None
    samples: tuple[Sample, ...] = ()
    fault: str = ""
    """Why it has neither data nor samples."""
    message: Any = None
    """A frame's message, while that is kept."""
    frame: Frame | None = None
    """Its scene as a JPEG: after the message has gone, or as a fleet's vector brought it."""
    offset: int = 0
    """Its stamp minus its time."""

    @property
    def stamp(self) -> int:
        """Its stamp on the sensor's own clock, for outputs."""
        return max(self.time + self.offset, 0)

    @property
    def has_frame(self) -> bool:
        """Whether `whole` can give its frame."""
        return self.message is not None or self.frame is not None

    def whole(self) -> Pixels:
        """Return a frame at its own size."""
        if self.message is not None:
            return decode_image(self.message)
        if self.frame is None:
            raise InputError(self.fault or NO_FRAME)
        return self.frame.whole()


class Reading(NamedTuple):
    """A message's stamp, or 0; its frame id; and its image message or its sound."""

    stamp: int
    frame_id: str
    content: Any
    length: int | None = None
    """How long its sound lasts."""


class Feed(Protocol):
    """What differs between a camera and a microphone."""

    noun: str
    """What an observation is called in a message to the user."""
    skips: bool
    """Whether only the newest of the observations that wait is encoded."""
    is_thinned: bool
    """Whether frames are left out before they come here, so that the newest may be stale."""

    @property
    def position(self) -> int:
        """The stream time up to which every observation has been given."""

    @property
    def period(self) -> int:
        """The usual time between observations, or 0 while that is unknown."""

    @property
    def patience(self) -> int:
        """How long after its last message the stream counts as stopped."""

    def open(self, message: Any) -> Reading | None:
        """Return what a message brings, if anything. A refusal leaves the stream as it was."""

    def receive(self, given: Reading, time: int) -> list[Observation]:
        """Take that, with the stream time of its stamp or, if it has none, of its arrival."""

    def flush(self) -> list[Observation]:
        """Return what was held back for input that has not come."""

    def latest(self) -> tuple[int, int] | None:
        """Return the span of stream time that a label with no stamp names."""
