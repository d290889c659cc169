"""Writes ROS 2 bags."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from rosbags.interfaces import Connection
from rosbags.rosbag2 import Writer

from lpart_ros.bags.messages import INPUT_TOPICS, LABEL_TOPICS, LEARNERS, Message, typestore
from lpart_ros.errors import InputError

HUMBLE_METADATA: Final = 8  # The newest version that every supported distribution opens.


def write_bag(path: Path, kind: str, messages: Iterable[Message]) -> Counter[str]:
    """Write a stream on a learner's own topics, and return how many messages each got."""
    if path.exists():
        raise InputError(f"{path} exists already; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        partial = Path(scratch) / path.name
        with Writer(partial, version=HUMBLE_METADATA) as writer:
            connections: dict[str, Connection] = {}
            for message in messages:
                if message.type not in connections:
                    connections[message.type] = writer.add_connection(
                        _topic(kind, message), message.type, typestore=typestore()
                    )
                writer.write(connections[message.type], message.time, message.serialise())
                counts[_topic(kind, message)] += 1
        partial.rename(path)
    return counts


def _topic(kind: str, message: Message) -> str:
    if message.is_label:
        return f"/{LEARNERS[kind]}/{LABEL_TOPICS[message.type]}"
    return f"/{INPUT_TOPICS[kind]}"
