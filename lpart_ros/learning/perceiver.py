"""Observations to samples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from lpart_ros.arrays import Floats, Pixels
from lpart_ros.encoders import Encoder
from lpart_ros.encoders.backbones import Backbone
from lpart_ros.encoders.inputs import Input, Signal, SoundInput
from lpart_ros.errors import InputError
from lpart_ros.learning.records import Percept, Sample
from lpart_ros.sensors.images import FrameDecoder, Region, Size, size_of
from lpart_ros.sensors.sound import Sound
from lpart_ros.settings import Settings
from lpart_ros.stream.camera_feed import CameraFeed
from lpart_ros.stream.feeds import Feed, Observation
from lpart_ros.stream.sound_feed import SoundFeed

CONTEXT = 2.2  # So a box spans about as many patches in its context as a small thing in a tile.
CELL = 7  # Pixels: half a patch.
NOISE = 2.0  # The grey levels by which a camera's noise moves the pixels of a cell, on average.
FAINT = 0.05  # In a dim or flat view, only this share of its contrast is put down to noise.


class Perceiver:
    """Decodes and encodes one source's observations. It knows nothing of labels or memories."""

    def __init__(self, encoder: Encoder, source: str = "") -> None:
        self.encoder = encoder
        self._source = source
        self._view: Percept | None = None

    def perceive(self, observation: Observation) -> tuple[Sample, ...]:
        """Return an observation's samples."""
        if observation.read is None:
            raise InputError(observation.fault)
        signal, place = observation.read(), (observation.stamp, observation.frame_id)
        if isinstance(signal, Sound):
            return (self.encode(signal, *place),)
        if not isinstance(signal, Percept):
            (signal,) = self.watch([self.encoder.input.prepare(signal)])
        return (self._sample(signal, *place),)

    def encode(self, signal: Signal, stamp: int, frame_id: str = "") -> Sample:
        """Return the sample of a frame or of a window of sound, whatever came before it."""
        (percept,) = self.percepts([self.encoder.input.prepare(signal)])
        sound = signal if isinstance(signal, Sound) else None
        return self._sample(replace(percept, sound=sound), stamp, frame_id)

    def cut(
        self,
        observation: Observation,
        frame: Pixels,
        regions: Sequence[Region],
        taught: bool = False,
    ) -> list[Sample]:
        """Return the samples of some boxes, encoded as one batch. `taught` ones have a context."""
        regions = [region.within(size_of(frame)) for region in regions]
        windows = [context_of(region, self.encoder.input.shape[1::-1]) for region in regions]
        percepts = self.look(frame, [*regions, *(windows if taught else [])])
        contexts: Sequence[Percept | None] = (
            percepts[len(regions) :] if taught else [None] * len(regions)
        )
        place = observation.stamp, observation.frame_id
        return [
            self.box(*parts, *place) for parts in zip(percepts, contexts, regions, strict=False)
        ]

    def look(self, frame: Pixels, regions: Sequence[Region]) -> list[Percept]:
        """Encode parts of a frame."""
        return self.percepts([self.encoder.input.prepare(region.cut(frame)) for region in regions])

    def box(
        self,
        percept: Percept,
        context: Percept | None,
        region: Region,
        stamp: int,
        frame_id: str = "",
    ) -> Sample:
        """Return a box's sample. It is a source of its own: the box before is another thing."""
        sample = self._sample(replace(percept, vector=_box_vector(percept)), stamp, frame_id)
        name = f"{sample.id}/{region.x},{region.y}"
        return replace(sample, id=name, source=name, region=region, grid=None, context=context)

    def watch(self, pictures: Sequence[Pixels]) -> list[Percept]:
        """Encode a camera's next pictures. A trunk is not run again on an unchanged view."""
        if not isinstance(self.encoder, Backbone):
            return self.percepts(pictures)
        views = [self._view] if self._view else []
        seen, known, places = [view.picture for view in views], len(views), []
        for picture in pictures:
            if not (seen and is_same_view(picture, seen[-1])):
                seen.append(picture)
            places.append(len(seen) - 1)
        views += self.percepts(seen[known:])
        self._view = views[-1] if views else None
        return [
            Percept(picture, views[place].vector, views[place].grid)
            for picture, place in zip(pictures, places, strict=True)
        ]

    def percepts(self, pictures: Sequence[Pixels]) -> list[Percept]:
        """Encode pictures."""
        if not (pictures and isinstance(self.encoder, Backbone)):
            # One at a time, so that a bag gives to the last bit what a node gives.
            return [Percept(p, self.encoder.encode(p[None])[0], None) for p in pictures]
        vectors, *grids = self.encoder.runtime(np.array(pictures))
        return [
            Percept(picture, vectors[row].copy(), grids[0][row].copy() if grids else None)
            for row, picture in enumerate(pictures)
        ]

    def _sample(self, percept: Percept, stamp: int, frame_id: str) -> Sample:
        return Sample(
            id=f"{self._source}@{stamp}",
            source=self._source,
            stamp=stamp,
            frame_id=frame_id,
            encoder=self.encoder.identity,
            **vars(percept),
        )


def _box_vector(percept: Percept) -> Floats:
    """Return mostly the patches in the middle: a box's corners can sway a trunk's own vector."""
    if percept.grid is None:
        return percept.vector
    down, across = (np.exp(-(np.linspace(-1, 1, n) ** 2) / 0.4) for n in percept.grid.shape[:2])
    middle = np.average(
        percept.grid.reshape(down.size * across.size, -1), 0, np.outer(down, across).ravel()
    )
    return np.asarray(middle + 0.2 * percept.vector, np.float32)


def context_of(region: Region, size: Size) -> Region:
    """Return the window around a box that has a picture's proportions, and room on all sides."""
    scale = CONTEXT * max(region.width / size[0], region.height / size[1])
    return Region.around(*region.centre, scale * size[0], scale * size[1])


def is_same_view(picture: Pixels, other: Pixels) -> bool:
    """Return whether no small part of a picture has changed by more than noise."""
    change = cv2.boxFilter(cv2.absdiff(picture, other), cv2.CV_32F, (CELL, CELL)).max()
    return bool(change <= NOISE and change <= FAINT * cv2.meanStdDev(other)[1].max())


def feed_for(preprocessing: Input, settings: Settings) -> Feed:
    """Return the feed whose observations suit this preprocessing."""
    if isinstance(preprocessing, SoundInput):
        return SoundFeed(preprocessing.window, settings)
    region = Region(**vars(settings.roi))
    return CameraFeed(
        FrameDecoder(preprocessing.shape[1::-1], region if any(vars(region).values()) else None)
    )
