"""Writes ROS 2 bags."""

from __future__ import annotations

import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from rosbags.interfaces import Connection
from rosbags.rosbag2 import Writer

from lpart_ros.errors import InputError, UnwritableError
from lpart_ros.messages.reports import REPORTS
from lpart_ros.messages.types import INPUT_TOPICS, LABEL_TOPICS, LEARNERS, Message, typestore

LEARNER_TOPICS = LABEL_TOPICS | {message_type: name for name, message_type in REPORTS.values()}
HUMBLE_METADATA: Final = 8  # The newest version that every supported distribution opens.


def check_new(path: Path) -> None:
    """Refuse to overwrite anything."""
    if path.exists():
        raise InputError(f"{path} exists already; choose another name")


def write_bag(path: Path, kind: str, messages: Iterable[Message]) -> str:
    """Write a stream on a learner's own topics, and say how many messages each got."""
    check_new(path)
    try:
        counts = _write(path, kind, messages)
    except sqlite3.OperationalError as error:
        raise UnwritableError(f"{path} cannot be written ({error}); is the disk full?") from None
    return f"{path}: " + (", ".join(f"{n} on {topic}" for topic, n in counts.items()) or "empty")


def _write(path: Path, kind: str, messages: Iterable[Message]) -> Counter[str]:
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
    if message.type in LEARNER_TOPICS:
        return f"/{LEARNERS[kind]}/{LEARNER_TOPICS[message.type]}"
    return f"/{INPUT_TOPICS[kind]}"
