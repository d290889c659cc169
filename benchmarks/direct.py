"""Times the path from a message to its prediction through Python, with no ROS."""

from __future__ import annotations

import time
from collections.abc import Callable
from itertools import islice

from footage import LESSON, frames, message
from plain import Plain

from lpart_ros.learner import open_learner
from lpart_ros.sensors.images import Size
from lpart_ros.settings import Settings
from lpart_ros.sources.bags import Message
from lpart_ros.sources.bags.staging import FIRST_STAMP, FRAME_PERIOD
from lpart_ros.stream.outcomes import Label, Seen
from lpart_ros.stream.pipeline import Pipeline

Times = list[tuple[float, float]]
"""For each frame, the seconds until its prediction, and until all its work was done."""


def ours(settings: Settings, size: Size, form: str, count: int) -> Times:
    """Drive a pipeline as a node does."""
    pipeline = Pipeline(open_learner(settings, "image"), settings, "camera")

    def handle(frame: Message, name: str | None) -> float:
        pipeline.receive(frame.content, frame.time)
        if name:
            pipeline.label(Label(name), frame.time)
        (answered,) = [
            time.perf_counter() for o in pipeline.advance(frame.time) if isinstance(o, Seen)
        ]
        return answered

    return _run(handle, size, form, count)


def theirs(plain: Plain, size: Size, form: str, count: int) -> Times:
    """Drive the peer."""

    def handle(frame: Message, name: str | None) -> float:
        plain.predict(frame.content)
        answered = time.perf_counter()
        if name:
            plain.teach(name)
        return answered

    return _run(handle, size, form, count)


def _run(
    handle: Callable[[Message, str | None], float], size: Size, form: str, count: int
) -> Times:
    times = []
    for number, (pixels, name) in enumerate(islice(frames(size), LESSON + count)):
        frame = message(pixels, form, FIRST_STAMP + number * FRAME_PERIOD)
        start = time.perf_counter()
        answered = handle(frame, name if number < LESSON else None)
        times.append((answered - start, time.perf_counter() - start))
    return times[LESSON:]
