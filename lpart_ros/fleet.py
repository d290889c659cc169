"""Samples on their way from an encoder to a learner in another process."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lpart_ros.encoders import Embedding, Encoder, load_encoder
from lpart_ros.encoders.inputs import MAX_RATE, Signal, SoundInput
from lpart_ros.errors import InputError, SettingError
from lpart_ros.learner import open_learner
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
from lpart_ros.recognition.media import (
    MAX_SIDE,
    Frame,
    cut_window,
    decode_sound,
    encode_picture,
    encode_sound,
)
from lpart_ros.recognition.records import Sample
from lpart_ros.sensors.images import Region, decode_file
from lpart_ros.sensors.images.sizes import check_size
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND, frame_of, nanoseconds, stamp_of
from lpart_ros.settings import ARLET, Settings
from lpart_ros.stream.camera_feed import FrameFeed
from lpart_ros.stream.feeds import GRACE, MAX_CHUNK, Encoded, Feed, Observation, Reading
from lpart_ros.stream.outcomes import Refused, Seen
from lpart_ros.stream.pipeline import Pipeline

MAX_MEDIA = 4_000_000  # Bytes.
MAX_HOP = 10 * SECOND
FRAME_INTERVAL = SECOND // 4  # From one vector that brings its frame to the next.
PICTURE_QUALITY = 95
MAX_SAMPLES = 11 * MAX_RATE  # More than the longest window.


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
        learner = open_learner(settings, kind, encoder=shared_encoder(settings, kind))
        self.pipeline = Pipeline(learner, settings, robot)
        self._framed: tuple[int, Sample] | None = None  # The last frame's interval and sample.
        self._extra_second: int | None = None  # A new view brings its frame early, once a second.
        self._robot = robot
        self._run, self._number = secrets.randbits(64), 0
        self._told: tuple[int, tuple[int, int] | None] = 0, None

    def advance(self, now: int | None) -> Iterator[Message | Refused]:
        """Yield what is to be sent. Of silence too the learner must hear, to match its labels."""
        pipeline, feed = self.pipeline, self.pipeline.feed
        for outcome in pipeline.advance(now):
            if isinstance(outcome, Refused):
                yield outcome
            elif isinstance(outcome, Seen) and pipeline.latest:
                sample = outcome.sample
                yield self._message(sample.stamp, sample.time - pipeline.latest[0].start, sample)
        if not feed.skips and self._told != (feed.position, feed.latest()):
            yield self._message(feed.position + pipeline.matcher.clock.offset, 0, None)

    def _message(self, stamp: int, duration: int, sample: Sample | None) -> Message:
        offset, latest = self.pipeline.matcher.clock.offset, self.pipeline.feed.latest()
        self._number, self._told = self._number + 1, (stamp - offset, latest)
        first, last = (time + offset for time in latest) if latest else (0, 0)
        frame = self._frame() if sample else None
        content = new(
            VECTOR,
            header=header(stamp, sample.frame_id if sample else ""),
            robot=self._robot,
            run=self._run,
            number=self._number,
            encoder=self.pipeline.learner.encoder.identity,
            vector=np.asarray(sample.vector if sample else [], np.float32),
            media=np.frombuffer(_media(sample) if sample else b"", np.uint8),
            duration=duration_message(duration),
            first=time_message(first),
            last=time_message(last),
            frame=np.frombuffer(frame.data if frame else b"", np.uint8),
            width=frame.size[0] if frame else 0,
            height=frame.size[1] if frame else 0,
            scene=region_message(frame.scene if frame else None),
        )
        return Message(stamp, VECTOR, content)

    def _frame(self) -> Frame | None:
        """Return the latest sample's frame, if one is due. A new view is what gets named."""
        if not (self.pipeline.has_frames and self.pipeline.latest):
            return None
        observation, seen = self.pipeline.latest
        slot, second = observation.time // FRAME_INTERVAL, observation.time // SECOND
        if self._framed and self._framed[0] == slot:
            if second == self._extra_second or self.pipeline.frames.is_alike(
                seen.sample, self._framed[1]
            ):
                return None
            self._extra_second = second
        self._framed = slot, seen.sample
        return self.pipeline.frames.frame(observation)


def _media(sample: Sample) -> bytes:
    if sample.sound:
        return encode_sound(sample.sound, MAX_RATE)
    return encode_picture(sample.picture, PICTURE_QUALITY)


class Receiver:
    """Reads the vectors of one encoder, and refuses any other's."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        (self._model,) = encoder.embed_prepared([np.zeros(encoder.input.shape, np.uint8)])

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
        if (size := len(message.media) + len(message.frame)) > MAX_MEDIA:
            raise InputError(f"the media have {size} bytes; the limit is {MAX_MEDIA}")
        if not (stamp_of(message) > 0 and 0 <= nanoseconds(message.duration) <= MAX_HOP):
            raise InputError("a vector's stamp or duration is out of range")
        length = None if self.encoder.input.kind == "image" else 0  # Its stamp is a sound's end.
        _frame_of(message)
        return Reading(stamp_of(message), frame_of(message), message, length)

    def observe(self, given: Reading, time: int) -> list[Observation]:
        """Return a message's observation, unless it tells of silence."""
        message = given.content
        if not len(message.vector):
            return []
        start = time - nanoseconds(message.duration)
        size, read = len(message.media) + len(message.frame), partial(self._read, message)
        return [Observation(start, time, given.frame_id, size, read, frame=_frame_of(message))]

    def _read(self, message: Any) -> Encoded:
        preprocessing = self.encoder.input
        signal: Signal
        if isinstance(preprocessing, SoundInput):
            signal = decode_sound(message.media.tobytes(), MAX_SAMPLES)
            signal = cut_window(signal, len(signal.samples) / signal.rate / 2, preprocessing.window)
        else:
            signal = decode_file(message.media)
        vector = np.array(message.vector, np.float32)
        embedding = Embedding(preprocessing.prepare(signal), vector)
        return Encoded(embedding, signal if isinstance(signal, Sound) else None)


def _frame_of(message: Any) -> Frame | None:
    """Return the frame that a vector brings, if any. Only its header is read."""
    if not len(message.frame):
        return None
    size, scene = (message.width, message.height), Region.from_message(message.scene)
    check_size(*size)
    frame = Frame(message.frame.tobytes(), scene.within(size), size)
    if max(frame.picture_size) > MAX_SIDE:
        raise InputError(f"a vector's frame has a side of over {MAX_SIDE} pixels")
    return frame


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
