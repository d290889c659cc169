"""Streams one sensor and its labels from a ROS 1 or ROS 2 bag."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rosbags.highlevel import AnyReader, AnyReaderError

from lpart_ros.bags.messages import KINDS, LABEL, LABEL_TOPICS, LEARNERS, Message, typestore
from lpart_ros.errors import InputError, one_line

log = logging.getLogger(__name__)


class Bag:
    """A bag's sensor topic and label topics. Either is found when there is only one choice."""

    def __init__(self, path: str | Path, topic: str = "", label_topic: str = "") -> None:
        self.path = Path(path).expanduser()
        if not self.path.exists():
            raise InputError(f"there is no bag at {self.path}")
        with self._open() as reader:
            types = {connection.topic: connection.msgtype for connection in reader.connections}
            self.topic = self._choose(types, KINDS, topic, "image or sound")
            self.type = types[self.topic]
            self.kind = KINDS[self.type]
            if label_topic:
                self.label_topics = [self._choose(types, LABEL_TOPICS, label_topic, "label")]
            else:
                self.label_topics = self._find_labels(types)
            self.label_count = sum(reader.topics[topic].msgcount for topic in self.label_topics)
            self._length = reader.topics[self.topic].msgcount + self.label_count

    def __len__(self) -> int:
        """Return the number of messages on the chosen topics."""
        return self._length

    def __iter__(self) -> Iterator[Message]:
        """Yield the chosen topics' messages in the order of recording."""
        with self._open() as reader:
            topics = [self.topic, *self.label_topics]
            chosen = [c for c in reader.connections if c.topic in topics]
            damaged = 0
            for connection, time, data in reader.messages(chosen):
                try:
                    content = reader.deserialize(data, connection.msgtype)
                except (AnyReaderError, ValueError):
                    damaged += 1
                    continue
                yield Message(time, connection.msgtype, content)
        if damaged:
            log.warning("passed over %d damaged messages in %s", damaged, self.path)

    @contextmanager
    def _open(self) -> Iterator[AnyReader]:
        try:
            with AnyReader([self.path], default_typestore=typestore()) as reader:
                yield reader
        except InputError:
            raise
        except Exception as error:  # Each storage and compression library has its own errors.
            raise InputError(f"{self.path} cannot be read as a bag: {one_line(error)}") from None

    def _choose(
        self, types: Mapping[str, str], wanted: Mapping[str, str], name: str, what: str
    ) -> str:
        candidates = sorted(topic for topic, kind in types.items() if kind in wanted)
        chosen = [topic for topic in candidates if not name or topic.strip("/") == name.strip("/")]
        if len(chosen) == 1:
            return chosen[0]
        if not candidates:
            held = ", ".join(f"{topic} ({kind})" for topic, kind in sorted(types.items()))
            kinds = " or ".join(wanted)
            raise InputError(f"{self.path} has no {kinds} topic; it holds {held or 'nothing'}")
        problem = f"no {what} topic {name}" if name else f"several {what} topics"
        raise InputError(f"{self.path} has {problem}; name one of {', '.join(candidates)}")

    def _find_labels(self, types: Mapping[str, str]) -> list[str]:
        """Return one node's label topics. Labels for the other kind of learner are not these."""
        others = {name for kind, name in LEARNERS.items() if kind != self.kind}
        nodes: dict[str, list[str]] = {}
        for topic, kind in sorted(types.items()):
            node, _, name = topic.rpartition("/")
            is_label = kind in LABEL_TOPICS and (
                name.endswith(("label", "labels")) or kind == LABEL
            )
            if is_label and node.rpartition("/")[2] not in others:
                nodes.setdefault(node, []).append(topic)
        found = [topic for topics in nodes.values() for topic in topics]
        if len(nodes) > 1:
            raise InputError(
                f"{self.path} has labels for several nodes; name one of {', '.join(found)} as the "
                "label topic"
            )
        return found
