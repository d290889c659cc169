"""Keeps a camera's recent frames at a good quality, for the labels that come late."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any
from weakref import ref

import numpy as np

from lpart_ros.errors import InputError
from lpart_ros.recognition.media import MAX_SIDE, Frame, encode_picture
from lpart_ros.recognition.records import Capture, Sample, diverse
from lpart_ros.sensors.images import FrameDecoder, Region, decode_image, size_of
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream.feeds import Observation
from lpart_ros.stream.sampler import is_same_view

MAX_WHOLE = 64_000_000  # Bytes of the newest messages.
MAX_OLDER = 192_000_000  # Bytes of older frames: 30 s of JPEGs at 30 frames a second.
SMALL = 200_000  # Bytes. Such a message is kept as it is: its JPEG would not be much smaller.
NEAR = SECOND // 2  # In a fleet, a vector with no frame may use that of one so near to it,
ALIKE = 0.1  # if their squared distance is at most this, for the vector's length.
JPEG = b"\xff\xd8"


def keep_frame(message: Any, decoder: FrameDecoder) -> Frame:
    """Return the scene of an image message. A JPEG that already fits is not compressed again."""
    size = size_of(pixels := decode_image(message))
    scene, is_jpeg = decoder.field(size), hasattr(message, "format") and bytes(message.data[:2])
    if is_jpeg == JPEG and scene == Region(0, 0, *size) and max(size) <= MAX_SIDE:
        as_sent = Frame(bytes(message.data), scene, size)
        if np.array_equal(as_sent.decode(), pixels):  # Some formats swap the colours.
            return as_sent
    return Frame.of(pixels, scene)


class _Queue:
    """Observations with their sizes. One that is needed nowhere else leaves by itself."""

    def __init__(self) -> None:
        self._entries: deque[tuple[ref[Observation], int]] = deque()
        self._bytes = 0

    def __iter__(self) -> Iterator[Observation]:
        return (observation for entry, _ in self._entries if (observation := entry()))

    def add(self, observation: Observation, size: int, budget: int) -> list[Observation]:
        """Append one, and return the oldest for which there is no room."""
        self._entries.append((ref(observation), size))
        self._bytes += size
        evicted = []
        while len(self._entries) > 1 and (self._bytes > budget or not self._entries[0][0]()):
            oldest, size = self._entries.popleft()
            self._bytes -= size
            evicted.append(oldest())
        return [observation for observation in evicted if observation]


class FrameBuffer:
    """The newest frames stay as their messages, and older ones as JPEGs.

    A JPEG is made in another thread, and takes effect at the next frame, whatever the timing. When
    there is no more room, a label keeps only the encoder's small picture.
    """

    def __init__(self, decoder: FrameDecoder | None, is_backbone: bool) -> None:
        """With no decoder, the observations are a fleet's, of which some bring a frame."""
        self._decoder, self._is_backbone = decoder, is_backbone
        self._whole, self._older = _Queue(), _Queue()
        self._worker = ThreadPoolExecutor(1)
        self._compressing: tuple[Observation, Future[Frame]] | None = None
        self._last: tuple[object, Frame] | None = None  # The newest JPEG, and its sample's vector.

    def add(self, observation: Observation, is_needed: bool = True) -> None:
        """Take a frame that was just encoded. If no label can come, old frames are dropped."""
        self._finish_compressing()
        if observation.message is None:
            if observation.frame:
                self._keep(observation, observation.frame)
            return
        for oldest in self._whole.add(observation, observation.size, MAX_WHOLE):
            self._finish_compressing()
            if not (is_needed and self._decoder):
                oldest.message = None
            elif oldest.size <= SMALL:
                self._add_older(oldest, oldest.size)
            elif self._last and self._last[0] is oldest.samples[0].vector:  # The view is still.
                oldest.frame, oldest.message = self._last[1], None
                self._add_older(oldest, 0)
            else:
                job = self._worker.submit(keep_frame, oldest.message, self._decoder)
                self._compressing = oldest, job

    def frame(self, observation: Observation) -> Frame | None:
        """Give an observation its frame at a good quality, if there is one, and return that."""
        if not observation.frame:
            if self._decoder and observation.message is not None:
                observation.frame = keep_frame(observation.message, self._decoder)
            elif not self._decoder:
                return self._neighbours_frame(observation)
        return observation.frame

    def captures(self, named: Mapping[Sample, Observation]) -> list[Capture]:
        """Return the frames of the few samples that a label keeps."""
        return [
            Capture("named", one.stamp, self.frame(named[one]) or self._small(one), one.region)
            for one in diverse(list(named))
        ]

    def is_alike(self, sample: Sample, other: Sample) -> bool:
        """Return whether two samples show the same view. Only a backbone's vectors tell that."""
        distance = np.square(sample.vector - other.vector).sum()
        is_near = self._is_backbone and distance <= ALIKE * np.square(sample.vector).sum()
        return bool(is_near) or is_same_view(sample.picture, other.picture)

    def _neighbours_frame(self, observation: Observation) -> Frame | None:
        near = (o for o in self._older if abs(o.time - observation.time) <= NEAR)
        alike = [o for o in near for one in observation.samples if self.is_alike(one, o.samples[0])]
        best = min(alike, key=lambda other: abs(other.time - observation.time), default=None)
        return best.frame if best else None

    def _small(self, sample: Sample) -> Frame:
        if self._last:
            return replace(self._last[1], data=encode_picture(sample.picture))
        return Frame.of(sample.picture)

    def _finish_compressing(self) -> None:
        if self._compressing:
            (observation, job), self._compressing = self._compressing, None
            observation.message = None
            try:
                self._keep(observation, job.result())
            except InputError as error:
                observation.fault = str(error)

    def _keep(self, observation: Observation, frame: Frame) -> None:
        observation.frame, self._last = frame, (observation.samples[0].vector, frame)
        self._add_older(observation, len(frame.data))

    def _add_older(self, observation: Observation, size: int) -> None:
        for oldest in self._older.add(observation, size, MAX_OLDER):
            oldest.message = oldest.frame = None
