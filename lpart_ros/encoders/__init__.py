"""Signals to vectors. Importing this package, `inputs` or `protocol` does not load torch."""

from __future__ import annotations

from pathlib import Path

from lpart_ros.encoders.backbones import DEFAULT_BACKBONES, Backbone, is_hub_name
from lpart_ros.encoders.devices import choose_device
from lpart_ros.encoders.protocol import Embedding, Encoder, EncoderSpec
from lpart_ros.errors import SettingError
from lpart_ros.files import expand
from lpart_ros.settings import PRETRAINED, Settings

__all__ = ["Embedding", "Encoder", "EncoderSpec", "load_encoder", "open_encoder"]

REMEDY = "make one with `lpart train SOURCE --out FILE`, and set encoder to FILE"


def load_encoder(settings: Settings, kind: str) -> Encoder:
    """Load the encoder that the settings name, for a stream of this kind: image or sound."""
    name = DEFAULT_BACKBONES[kind] if settings.encoder == PRETRAINED else settings.encoder
    encoder = open_encoder(name, settings)
    if encoder.input.kind != kind:
        raise SettingError(f"{name} encodes {encoder.input.kind} input, not {kind}; use another")
    return encoder


def open_encoder(name: str, settings: Settings) -> Encoder:
    """Load what `lpart train` wrote, a model's folder or a hub's model, whatever it encodes."""
    path = expand(name)
    if not name:
        raise SettingError(f"no encoder is set; {REMEDY}")
    if path.is_file():
        return _read_vae(path, settings)
    if path.is_dir() or is_hub_name(name):
        return Backbone.load(name, settings)
    raise SettingError(f"the encoder {path} is not a file, a folder or a hub name; {REMEDY}")


def _read_vae(path: Path, settings: Settings) -> Encoder:
    from lpart_ros.encoders.backbone_vae import BackboneVae
    from lpart_ros.encoders.storage import PLAIN, read_encoder
    from lpart_ros.encoders.vae import Vae

    with read_encoder(path) as (description, weights):
        if description["format"] == PLAIN:
            return Vae.restore(description, weights, choose_device(settings.device))
        return BackboneVae.restore(description, weights, settings)
