"""An encoder that is known by its spec, and is loaded only if it has to encode."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from lpart_ros.arrays import Pixels
from lpart_ros.encoders import load_encoder
from lpart_ros.encoders.inputs import Signal, default_input, restore_input
from lpart_ros.encoders.protocol import Embedding, Encoder, EncoderSpec, Outputs
from lpart_ros.errors import InputError, SettingError
from lpart_ros.sensors.images import Size
from lpart_ros.settings import Settings


class LazyEncoder(Encoder):
    """Lets two states be merged on a computer that lacks their encoder's file."""

    def __init__(self, spec: EncoderSpec, settings: Settings) -> None:
        self._settings, self.identity, self.patch = settings, spec.identity, spec.patch
        self.name, self.revision, self.version = spec.model, spec.revision, spec.version
        self.input = default_input(spec.kind, settings.train)
        if spec.model:
            self.input = restore_input(spec.input, for_backbone=True)

    def embed(self, signals: Sequence[Signal], size: Size | None = None) -> list[Embedding]:
        """Load the encoder, and embed with it."""
        return self._encoder.embed(signals, size)

    def run(self, pictures: Pixels) -> Outputs:
        """Load the encoder, and run it."""
        return self._encoder.run(pictures)

    @cached_property
    def _encoder(self) -> Encoder:
        try:
            encoder = load_encoder(self._settings, self.input.kind)
        except InputError as error:  # Callers would take it for one damaged label, and go on.
            raise SettingError(str(error)) from None
        if encoder.identity != self.identity:
            raise SettingError(
                f"the encoder {self._settings.encoder} is {encoder.identity} here, and not "
                f"{self.identity}; first rebuild the states with `lpart state relearn`"
            )
        return encoder
