"""Observations to samples."""

from __future__ import annotations

from lpart_ros.arrays import Floats, Grid, Pixels
from lpart_ros.encoders import Encoder
from lpart_ros.encoders.inputs import Input, SoundInput
from lpart_ros.encoders.trunks import Trunk
from lpart_ros.errors import InputError
from lpart_ros.learning.feeds import CameraFeed, Feed, Observation, SoundFeed
from lpart_ros.learning.records import Sample
from lpart_ros.sensors.sound import Sound
from lpart_ros.settings import Settings


class Perceiver:
    """Decodes and encodes one source's observations. It knows nothing of labels or memories."""

    def __init__(self, encoder: Encoder, source: str = "") -> None:
        self.encoder = encoder
        self._source = source

    def perceive(self, observation: Observation) -> tuple[Sample, ...]:
        """Return an observation's samples."""
        if observation.read is None:
            raise InputError(observation.fault)
        signal = observation.read()
        picture = self.encoder.input.prepare(signal)
        vector, grid = self._encode(picture)
        sample = Sample(
            id=f"{self._source}@{observation.stamp}",
            source=self._source,
            stamp=observation.stamp,
            frame_id=observation.frame_id,
            vector=vector,
            encoder=self.encoder.identity,
            picture=picture,
            sound=signal if isinstance(signal, Sound) else None,
            grid=grid,
        )
        return (sample,)

    def _encode(self, picture: Pixels) -> tuple[Floats, Grid | None]:
        if isinstance(self.encoder, Trunk):
            return self.encoder.encode_patches(picture)
        return self.encoder.encode(picture[None])[0], None


def feed_for(preprocessing: Input, settings: Settings) -> Feed:
    """Return the feed whose observations suit this preprocessing."""
    if isinstance(preprocessing, SoundInput):
        return SoundFeed(preprocessing.window, settings.sound)
    return CameraFeed()
