"""Observations to samples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2

from lpart_ros.arrays import Pixels
from lpart_ros.encoders import Embedding, Encoder
from lpart_ros.encoders.inputs import Signal
from lpart_ros.errors import InputError
from lpart_ros.recognition.records import Sample
from lpart_ros.sensors.images import Region, size_of
from lpart_ros.sensors.sound import Sound
from lpart_ros.stream.feeds import Encoded, Observation

CELL = 7  # Pixels: half a patch.
NOISE = 2.0  # The grey levels by which a camera's noise moves the pixels of a cell, on average.
FAINT = 0.05  # In a dim or flat view, only this share of its contrast is put down to noise.


class Sampler:
    """Decodes and encodes one source's observations. It knows nothing of labels or memories."""

    def __init__(self, encoder: Encoder, source: str = "") -> None:
        self.encoder = encoder
        self._source = source
        self._view: Embedding | None = None

    def sample(self, observation: Observation) -> Sample:
        """Return the sample of the source's next observation."""
        if observation.read is None:
            raise InputError(observation.fault)
        content = observation.read()
        if isinstance(content, Sound):
            content = Encoded(self.encoder.embed([content])[0], content)
        elif not isinstance(content, Encoded):
            content = Encoded(self.watch([self.encoder.input.prepare(content)])[0])
        return self._sample(content, observation.stamp, observation.frame_id, observation.time)

    def encode(self, signal: Signal, stamp: int, frame_id: str = "") -> Sample:
        """Return the sample of a frame or of a window of sound, whatever came before it."""
        (embedding,) = self.encoder.embed([signal])
        sound = signal if isinstance(signal, Sound) else None
        return self._sample(Encoded(embedding, sound), stamp, frame_id, stamp)

    def cut(
        self, observation: Observation, frame: Pixels, regions: Sequence[Region]
    ) -> list[Sample]:
        """Return the samples of some boxes. Each is a source of its own: no box follows another."""
        regions, samples = [region.within(size_of(frame)) for region in regions], []
        embeddings = self.encoder.embed([region.cut(frame) for region in regions])
        for region, embedding in zip(regions, embeddings, strict=True):
            sample = self._sample(
                Encoded(embedding), observation.stamp, observation.frame_id, observation.time
            )
            name = f"{sample.id}/{region.x},{region.y}"
            samples.append(replace(sample, id=name, source=name, region=region))
        return samples

    def watch(self, pictures: Sequence[Pixels]) -> list[Embedding]:
        """Encode a camera's next pictures. A backbone is not run again on an unchanged view."""
        if not self.encoder.patch:
            return self.encoder.embed_prepared(pictures)
        views = [self._view] if self._view else []
        seen, known, places = [view.picture for view in views], len(views), []
        for picture in pictures:
            if not (seen and is_same_view(picture, seen[-1])):
                seen.append(picture)
            places.append(len(seen) - 1)
        views += self.encoder.embed_prepared(seen[known:])
        self._view = views[-1] if views else None
        return [
            replace(views[place], picture=picture)
            for picture, place in zip(pictures, places, strict=True)
        ]

    def _sample(self, encoded: Encoded, stamp: int, frame_id: str, time: int) -> Sample:
        return Sample(
            id=f"{self._source}@{time}",
            source=self._source,
            stamp=stamp,
            frame_id=frame_id,
            encoder=self.encoder.identity,
            sound=encoded.sound,
            offset=stamp - time,
            picture=encoded.embedding.picture,
            vector=encoded.embedding.vector,
        )


def is_same_view(picture: Pixels, other: Pixels) -> bool:
    """Return whether no small part of a picture has changed by more than noise."""
    change = cv2.boxFilter(cv2.absdiff(picture, other), cv2.CV_32F, (CELL, CELL)).max()
    return bool(change <= NOISE and change <= FAINT * cv2.meanStdDev(other)[1].max())
