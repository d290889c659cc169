"""Boxes in frames: a detector's, which are named, and a teacher's."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from lpart_ros.errors import InputError
from lpart_ros.learner import Learner
from lpart_ros.recognition.pictures.recognition import PictureRecognition
from lpart_ros.sensors.images import Region, size_of
from lpart_ros.sensors.stamps import frame_of, stamp_of
from lpart_ros.stream.box_mapping import BoxMapper
from lpart_ros.stream.feeds import Observation
from lpart_ros.stream.outcomes import Named, Refused, Thing
from lpart_ros.stream.sampler import Sampler

MAX_BOXES = 100
MAX_SIDE = 1e6
MAX_WAITING = 30
ISAAC_TOPICS = ("detections_output", "detectnet/detections")


@dataclass(frozen=True)
class Detections:
    """The boxes of one frame, each with the detector's best class. A stamp of 0 is the newest."""

    stamp: int
    boxes: list[tuple[Region, str]]
    fault: str = ""
    frame_id: str = ""
    topic: str = ""

    @classmethod
    def from_message(cls, message: Any, topic: str = "") -> Detections:
        """Read a `vision_msgs` Detection2DArray or a `yolo_msgs` DetectionArray."""
        if (count := len(message.detections)) > MAX_BOXES:
            return cls(0, [], f"a frame has {count} boxes; the limit is {MAX_BOXES}")
        found = [_box_and_class(detection) for detection in message.detections]
        if not all(abs(value) < MAX_SIDE for place, _ in found for value in place):
            return cls(0, [], "a box has a NaN, or a size that no frame has")
        if found and all(0 < max(place[:4]) <= 1 for place, _ in found):
            return cls(0, [], "the boxes are fractions of the frame; give them in pixels")
        boxes = [(Region.around(*place), name) for place, name in found]
        return cls(stamp_of(message), boxes, frame_id=frame_of(message), topic=topic)

    def is_isaac(self, camera: str) -> bool:
        """Return whether these boxes, for a camera with this frame id, seem to be Isaac ROS's.

        Its YOLOv8 is known under any topic name: it numbers its classes, and drops the frame id.
        """
        is_numbered = all(name.isdigit() for _, name in self.boxes)
        is_yolov8 = is_numbered and bool(camera) and not self.frame_id
        return is_yolov8 or self.topic.endswith(ISAAC_TOPICS)


def _box_and_class(detection: Any) -> tuple[tuple[float, ...], str]:
    """Return a box's centre, size and angle, and its best class."""
    box, centre = detection.bbox, detection.bbox.center
    if hasattr(detection, "class_name"):
        size, name = (box.size.x, box.size.y), detection.class_name
    else:
        guesses = (result.hypothesis for result in detection.results)
        best = max(guesses, key=lambda guess: guess.score, default=None)
        size, name = (box.size_x, box.size_y), best.class_id if best else ""
    return (centre.position.x, centre.position.y, *size, centre.theta), name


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
    detections: Detections,
    observation: Observation,
    mapper: BoxMapper,
    sampler: Sampler,
    learner: Learner,
) -> Iterator[Named | Refused]:
    """Yield the names of the boxes that lie in a frame, and then learn them."""
    size = size_of(frame := observation.whole())
    is_isaac = detections.is_isaac(observation.frame_id)
    mapped = mapper.map([box for box, _ in detections.boxes], size, is_isaac)
    if mapped.warning:
        yield Refused(mapped.warning)
    boxes = [
        (box.within(size), detected)
        for box, (_, detected) in zip(mapped.regions, detections.boxes, strict=True)
        if box.meets(size)
    ]
    regions, samples = [box for box, _ in boxes], []
    if isinstance(recognition := learner.catch_up(), PictureRecognition):
        answers = recognition.name_boxes(frame, regions)
    else:
        samples = sampler.cut(observation, frame, regions)
        answers = [learner.predict(sample) for sample in samples]
    things = [
        Thing(box, answer, detected) for answer, (box, detected) in zip(answers, boxes, strict=True)
    ]
    yield Named(observation.stamp, observation.frame_id, size, things, observation.time)
    for sample in samples if mapped.is_trusted else ():
        learner.learn(sample)
