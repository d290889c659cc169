"""Boxes in frames: a detector's, which are named, and a teacher's."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lpart_ros.errors import InputError
from lpart_ros.learning.learner import Pupil
from lpart_ros.learning.perceiver import Perceiver
from lpart_ros.learning.records import Named, Sample, Thing
from lpart_ros.sensors.images import Region, size_of
from lpart_ros.sensors.stamps import stamp_of
from lpart_ros.stream.feeds import Observation

MAX_BOXES = 100
MAX_SIDE = 1e6
MAX_WAITING = 30
FRAMES_PER_LABEL = 3


@dataclass(frozen=True)
class Detections:
    """The boxes of one frame, each with the detector's best class. A stamp of 0 is the newest."""

    stamp: int
    boxes: list[tuple[Region, str]]
    fault: str = ""

    @classmethod
    def from_message(cls, message: Any) -> Detections:
        """Read a `vision_msgs` Detection2DArray."""
        if (count := len(message.detections)) > MAX_BOXES:
            return cls(0, [], f"a frame has {count} boxes; the limit is {MAX_BOXES}")
        boxes = []
        for detection in message.detections:
            box, centre = detection.bbox, detection.bbox.center
            place = centre.position.x, centre.position.y, box.size_x, box.size_y, centre.theta
            guesses = (result.hypothesis for result in detection.results)
            best = max(guesses, key=lambda guess: guess.score, default=None)
            if not all(abs(value) < MAX_SIDE for value in place):
                return cls(0, [], "a box has a NaN, or a size that no frame has")
            boxes.append((Region.around(*place), best.class_id if best else ""))
        return cls(stamp_of(message), boxes)


class DetectionSynchronizer:
    """Boxes may come before their frame. Of those that are due together, the newest count."""

    def __init__(self) -> None:
        self._waiting: deque[Detections] = deque(maxlen=MAX_WAITING)

    def add(self, detections: Detections) -> None:
        """Take a detector's message."""
        self._waiting.append(detections)

    def take(
        self, position: int, history: Iterable[Observation]
    ) -> tuple[Detections, Observation] | None:
        """Return the boxes that are due when the stream is at a stamp, with their frame."""
        if not (due := [waiting for waiting in self._waiting if waiting.stamp <= position]):
            if len(self._waiting) < MAX_WAITING:
                return None
            due = [self._waiting[0]]
        self._waiting = deque((w for w in self._waiting if w not in due), MAX_WAITING)
        if due[-1].fault:
            raise InputError(due[-1].fault)
        for observation in history:
            if due[-1].stamp in (0, observation.stamp):
                return due[-1], observation
        raise InputError("no frame has the stamp of the detections; copy the frame's header")


def name_boxes(
    detections: Detections, observation: Observation, perceiver: Perceiver, pupil: Pupil
) -> Iterator[Named]:
    """Yield the names of the boxes that lie in a frame, and then learn them."""
    size = size_of(frame := observation.whole())
    boxes = [(box.within(size), detected) for box, detected in detections.boxes if box.meets(size)]
    samples = perceiver.cut(observation, frame, [box for box, _ in boxes])
    things = [
        Thing(box, pupil.predict(sample), detected)
        for sample, (box, detected) in zip(samples, boxes, strict=True)
    ]
    yield Named(observation.stamp, observation.frame_id, size, things)
    for sample in samples:
        pupil.learn(sample)


def learn_box(
    box: Region, observations: Sequence[Observation], perceiver: Perceiver, pupil: Pupil
) -> list[Sample]:
    """Learn and return a label's box, in a few of its frames that are still whole."""
    kept = [o for o in observations if o.message or o.shown] or observations[:1]
    chosen = kept[:: -(-len(kept) // FRAMES_PER_LABEL)]
    samples = [s for o in chosen for s in perceiver.cut(o, o.whole(), [box], taught=True)]
    for sample in samples:
        pupil.learn(sample)
    return samples
