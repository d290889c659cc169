"""Streams one sensor and its labels from a ROS 1 or ROS 2 bag."""

from __future__ import annotations

import copy
import heapq
import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from lpart_ros.errors import InputError, one_line
from lpart_ros.files import expand
from lpart_ros.messages.types import (
    AUDIO,
    AUDIO_INFO,
    BYTE_AUDIO,
    COMPRESSED_IMAGE,
    DETECTIONS,
    KINDS,
    LABEL_TOPICS,
    TYPED_AUDIO,
    VIDEO,
    Message,
    audio_message,
    deserialise,
)
from lpart_ros.sensors.audio import AudioDecoder
from lpart_ros.sensors.images.frames import as_image_message
from lpart_ros.sensors.stamps import SECOND, frame_of
from lpart_ros.settings import AudioSettings, ImageSettings
from lpart_ros.sources.bags import topics
from lpart_ros.sources.bags.clock import label_messages
from lpart_ros.sources.bags.frames import read_frames
from lpart_ros.sources.bags.storage import METADATA, bag_files, open_parts, read_parts, unpacked
from lpart_ros.sources.datasets import NAMES
from lpart_ros.sources.label_files import Span, read_spans

PROBE_LENGTH = 10 * SECOND  # Of sound that does not state its format.

log = logging.getLogger(__name__)


def is_bag(source: str) -> bool:
    """Return whether a SOURCE is a bag, not a data set."""
    path = expand(source)
    is_folder = (path / METADATA).exists() or (bag_files(path) and not (path / "train").is_dir())
    return source not in NAMES and bool(path.is_file() or is_folder)


class Bag:
    """A bag's sensor topic and labels. A topic is found when there is only one choice.

    Sound of every family comes out as `lpart_msgs`' Audio, and a camera's messages as frames that
    can be decoded alone.
    """

    def __init__(
        self,
        path: str | Path,
        topic: str = "",
        label_topic: str = "",
        label_file: str = "",
        audio: AudioSettings | None = None,
        find_labels: bool = True,
        detections: str = "",
        image: ImageSettings | None = None,
    ) -> None:
        self.path, self._audio = expand(str(path)), audio or AudioSettings()
        self._image, self._reads_frames = image or ImageSettings(), True
        self._parts = open_parts(self.path)
        self.start, self.end = self._parts[0].start, max(part.end for part in self._parts)
        counts: Counter[str] = Counter()
        types = {}
        for part in self._parts:
            for (name, message_type, _), count in (+part.counts).items():
                counts[name], types[name] = counts[name] + count, message_type
        topic = topic or topics.find_sensor(types, counts)
        self.topic = topics.choose(types, KINDS, topic, "image or sound")
        self.kind = KINDS[types[self.topic]]
        self.type = AUDIO if self.kind == "sound" else types[self.topic]
        self.type = COMPRESSED_IMAGE if self.type in VIDEO else self.type
        self._info = (
            topics.find_info(types, self.topic) if types[self.topic] in BYTE_AUDIO else None
        )
        self.label_topics: list[str] = []
        if label_topic:
            self.label_topics = [topics.choose(types, LABEL_TOPICS, label_topic, "label")]
        elif find_labels and not label_file:
            self.label_topics = topics.find_labels(types, self.kind)
        self._boxes = detections and topics.choose(types, DETECTIONS, detections, "detection")
        self._filed: list[Message] = []
        if label_file:
            spans, sensor = self.read_spans(label_file), self._read([self.topic], Counter())
            if self.type == COMPRESSED_IMAGE:  # B-frames are recorded out of order.
                sensor = read_frames(sensor, self._image, Counter())
            self._filed = label_messages(spans, sensor, self.start)
        self.label_count = sum(counts[name] for name in self.label_topics) + len(self._filed)
        self._length = counts[self.topic] + self.label_count

    def __len__(self) -> int:
        """Return the number of the sensor's messages and the labels."""
        return self._length

    def __iter__(self) -> Iterator[Message]:
        """Yield the sensor's messages and the labels, in the order of recording."""
        faults: Counter[str] = Counter()
        messages = self._read(
            {self.topic, *self.label_topics, self._info or "", self._boxes}, faults
        )
        if self.kind == "sound":
            messages = self._decoded(messages, faults)
        elif self._reads_frames:
            messages = read_frames(messages, self._image, faults)
        count = 0
        for message in heapq.merge(messages, self._filed, key=lambda message: message.time):
            count += message.is_sensed
            yield message
        if faults:
            cause = faults.most_common(1)[0][0]
            if not count:
                raise InputError(f"no message on {self.topic} can be used: {cause}")
            log.warning("passed over %d messages: %s", sum(faults.values()), cause)

    def as_recorded(self) -> Bag:
        """Return it with a camera's messages left as they are, to be sent or written again."""
        bag = copy.copy(self)
        bag._reads_frames = False
        return bag

    def read_spans(self, name: str) -> list[Span]:
        """Read a CSV file of times in this bag."""
        return read_spans(expand(name), self.end - self.start, self.path.absolute().name)

    def _read(self, names: Collection[str], faults: Counter[str]) -> Iterator[Message]:
        for topic, time, data in read_parts(self._parts, names):
            try:
                content = deserialise(
                    data if topic.ros1 else unpacked(data), topic.type, topic.ros1
                )
            except Exception:  # Neither the decompressor nor the generated code has one error.
                faults[f"their bytes are no {topic.type}"] += 1
                continue
            if topic.type in VIDEO:
                yield Message(time, COMPRESSED_IMAGE, as_image_message(content), topic.name)
            else:
                yield Message(time, topic.type, content, topic.name)

    def _decoded(self, messages: Iterable[Message], faults: Counter[str]) -> Iterator[Message]:
        decoder = AudioDecoder(self._audio, PROBE_LENGTH)
        # The first statement of the format may have been recorded seconds after the first sound.
        for info in islice(self._read([self._info or ""], Counter()), 1):
            decoder.decode(info.content)
        decoder.survey((sound.content, sound.time) for sound in self._read([self.topic], Counter()))
        for message in messages:
            if message.type not in (*BYTE_AUDIO, *TYPED_AUDIO, AUDIO_INFO):
                yield message
                continue
            try:
                chunk = decoder.decode(message.content)
            except InputError as error:
                faults[one_line(error)] += 1
                continue
            if chunk:
                frame_id = frame_of(message.content)
                yield audio_message(chunk.samples, chunk.rate, chunk.stamp, frame_id, message.time)
