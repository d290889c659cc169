"""A bag's camera messages as frames that can be decoded alone."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import Any

from lpart_ros.errors import InputError, one_line
from lpart_ros.messages.types import COMPRESSED_IMAGE, IMAGE, Message
from lpart_ros.sensors.images import FrameReader
from lpart_ros.settings import ImageSettings


def read_frames(
    messages: Iterable[Message], settings: ImageSettings, faults: Counter[str]
) -> Iterator[Message]:
    """Pass the messages through a `FrameReader`, and count the causes of its refusals.

    Video with B-frames leaves the decoder late. Its frames take their packets' times in turn, and
    the labels between them keep their places.
    """
    reader = FrameReader(settings)
    times: deque[int] = deque()
    others: deque[Message] = deque()

    def release(frames: list[Any]) -> Iterator[Message]:
        while len(times) > len(frames) + reader.delay:
            times.popleft()
        for frame in frames:
            time = times.popleft()
            while others and others[0].time < time:
                yield others.popleft()
            yield Message(time, COMPRESSED_IMAGE if hasattr(frame, "format") else IMAGE, frame)
        while others and not times:
            yield others.popleft()

    for message in messages:
        frames = []
        if message.is_sensed:
            times.append(message.time)
            try:
                frames = reader.read(message.content)
            except InputError as error:
                faults[one_line(error)] += 1
        else:
            others.append(message)
        yield from release(frames)
    try:
        frames = reader.flush()
    except InputError as error:
        frames = []
        faults[one_line(error)] += 1
    yield from release(frames)
    yield from others
