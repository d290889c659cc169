"""Samples on their way from an encoder to a learner in another process."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lpart_ros.encoders import Encoder, load_encoder
from lpart_ros.errors import InputError, SettingError
from lpart_ros.learning import Perceiver, Refused, Sample, Seen
from lpart_ros.learning.assembly import build_learner
from lpart_ros.learning.records import Percept
from lpart_ros.memory.checks import check_vectors
from lpart_ros.messages.types import (
    VECTOR,
    Message,
    duration_message,
    header,
    new,
    region_message,
    time_message,
)
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND, frame_of, nanoseconds, stamp_of
from lpart_ros.settings import ARLET, Settings
from lpart_ros.state import media
from lpart_ros.stream.camera_feed import FrameFeed
from lpart_ros.stream.feeds import GRACE, MAX_CHUNK, Feed, Observation, Reading
from lpart_ros.stream.pipeline import Pipeline

MAX_MEDIA = 4_000_000  # Bytes.
MAX_HOP = 10 * SECOND


def shared_encoder(settings: Settings, kind: str) -> Encoder:
    """Load an encoder that other processes can have too."""
    if settings.encoder == ARLET:
        raise SettingError(
            "ARLET's encoder changes as it learns, and cannot be shared; choose another"
        )
    return load_encoder(settings, kind)


class Sender:
    """A pipeline that learns nothing, and gives its samples as messages."""

    def __init__(self, settings: Settings, kind: str, robot: str) -> None:
        settings = replace(settings, learn=False, label_window=0.1, frame_budget=0.0)
        parts = build_learner(settings, kind, robot, shared_encoder(settings, kind))
        self.pipeline = Pipeline(*parts, settings)
        self._robot, self._sends_patches = robot, settings.spot
        self._run, self._number = secrets.randbits(64), 0
        self._told: tuple[int, tuple[int, int] | None] = 0, None

    def advance(self, now: int | None) -> Iterator[Message | Refused]:
        """Yield what is to be sent. Of silence too the learner must hear, to match its labels."""
        pipeline, feed = self.pipeline, self.pipeline.feed
        for outcome in pipeline.advance(now):
            if isinstance(outcome, Refused):
                yield outcome
            elif isinstance(outcome, Seen) and pipeline.latest:
                yield self._message(outcome.sample.stamp, pipeline.latest[0].start, outcome.sample)
        if not feed.skips and self._told != (feed.position, feed.latest()):
            yield self._message(feed.position, feed.position, None)

    def _message(self, stamp: int, start: int, sample: Sample | None) -> Message:
        self._number, self._told = self._number + 1, (stamp, self.pipeline.feed.latest())
        first, last = self._told[1] or (0, 0)
        grid = sample.grid if sample and self._sends_patches else None
        content = new(
            VECTOR,
            header=header(stamp, sample.frame_id if sample else ""),
            robot=self._robot,
            run=self._run,
            number=self._number,
            encoder=self.pipeline.perceiver.encoder.identity,
            vector=np.asarray(sample.vector if sample else [], np.float32),
            patches=np.asarray([] if grid is None else grid, "<f2").ravel().view(np.uint8),
            media=np.frombuffer(media.pack(sample) if sample else b"", np.uint8),
            duration=duration_message(stamp - start),
            first=time_message(first),
            last=time_message(last),
            frame=np.zeros(0, np.uint8),
            width=0,
            height=0,
            scene=region_message(None),
        )
        return Message(stamp, VECTOR, content)


class Receiver:
    """Reads the vectors of one encoder, and refuses any other's."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        (self._model,) = Perceiver(encoder).percepts([np.zeros(encoder.input.shape, np.uint8)])

    def feed(self) -> Feed:
        """Return the feed for one more robot."""
        return (_Frames if self.encoder.input.kind == "image" else _Sounds)(self)

    def open(self, message: Any) -> Reading:
        """Check all of a message that is quick to check."""
        if message.encoder != self.encoder.identity:
            raise InputError(
                f"the vectors are from the encoder {message.encoder[:40]!r}, not "
                f"{self.encoder.identity}; give both nodes the same preset, encoder and kind"
            )
        if len(message.vector) or self.encoder.input.kind == "image":
            check_vectors(message.vector, 1, len(self._model.vector))
        room = 0 if self._model.grid is None else 2 * self._model.grid.size
        if len(message.patches) not in (0, room):
            raise InputError(f"the patches have {len(message.patches)} bytes, not {room}")
        if len(message.media) > MAX_MEDIA:
            raise InputError(f"the media have {len(message.media)} bytes; the limit is {MAX_MEDIA}")
        if not (stamp_of(message) > 0 and 0 <= nanoseconds(message.duration) <= MAX_HOP):
            raise InputError("a vector's stamp or duration is out of range")
        length = None if self.encoder.input.kind == "image" else 0  # Its stamp is a sound's end.
        return Reading(stamp_of(message), frame_of(message), message, length)

    def observe(self, given: Reading, time: int) -> list[Observation]:
        """Return a message's observation, unless it tells of silence."""
        message = given.content
        if not len(message.vector):
            return []
        start = time - nanoseconds(message.duration)
        size, read = len(message.patches) + len(message.media), partial(self._read, message)
        return [Observation(start, time, given.frame_id, size, read)]

    def _read(self, message: Any) -> Percept:
        grid = None
        if len(message.patches) and self._model.grid is not None:
            grid = message.patches.view("<f2").reshape(self._model.grid.shape).copy()
            if not np.isfinite(grid).all():
                raise InputError("a patch holds a NaN or an infinity")
        signal = media.unpack(message.media.tobytes(), self.encoder.input)
        sound = signal if isinstance(signal, Sound) else None
        vector = np.array(message.vector, np.float32)
        return Percept(self.encoder.input.prepare(signal), vector, grid, sound)


class _Frames(FrameFeed):
    is_thinned = True

    def __init__(self, receiver: Receiver) -> None:
        super().__init__()
        self.open, self._observe = receiver.open, receiver.observe

    def receive(self, given: Reading, time: int) -> list[Observation]:
        self._times.append(time)
        return self._observe(given, time)


class _Sounds:
    """Mirrors the `SoundFeed` on the robot."""

    noun = "sound"
    skips = is_thinned = False

    def __init__(self, receiver: Receiver) -> None:
        self.open, self._observe = receiver.open, receiver.observe
        self.position = self.period = 0
        self.patience = GRACE + MAX_CHUNK
        self._latest: tuple[int, int] | None = None

    def receive(self, given: Reading, time: int) -> list[Observation]:
        first, last = nanoseconds(given.content.first), nanoseconds(given.content.last)
        offset = given.stamp - time
        self.position, self._latest = time, (first - offset, last - offset) if last else None
        self.period = nanoseconds(given.content.duration) or self.period
        self.patience = GRACE + max(MAX_CHUNK, self.period)
        return self._observe(given, time)

    def flush(self) -> list[Observation]:
        return []

    def latest(self) -> tuple[int, int] | None:
        return self._latest
