"""Signals to vectors. Importing this package, `inputs` or `protocol` does not load torch."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from lpart_ros.encoders.backbones import DEFAULT_BACKBONES, Backbone, is_hub_name
from lpart_ros.encoders.devices import choose_device
from lpart_ros.encoders.inputs import Examples, default_input
from lpart_ros.encoders.protocol import Embedding, Encoder, EncoderSpec
from lpart_ros.errors import SettingError
from lpart_ros.files import expand
from lpart_ros.settings import ARLET, PRETRAINED, Settings

if TYPE_CHECKING:
    from lpart_ros.encoders.vae import Vae

__all__ = [
    "Embedding",
    "Encoder",
    "EncoderSpec",
    "build_encoder",
    "fit_encoder",
    "load_encoder",
    "open_encoder",
]

REMEDY = "make one with `lpart train SOURCE --out FILE`, and set encoder to FILE"


def build_encoder(settings: Settings, kind: str, seed: int = 0) -> Encoder:
    """Return a learner's encoder: an untrained ARLET, or the fixed one that the settings name."""
    if settings.encoder != ARLET:
        return load_encoder(settings, kind)
    from lpart_ros.encoders.arlet import Arlet

    return Arlet(default_input(kind, settings.train), settings, seed)


def fit_encoder(examples: Examples, settings: Settings, seed: int, progress: bool = False) -> Vae:
    """Train the VAE or, for ARLET, stream the examples and freeze what it has become."""
    from lpart_ros.encoders.arlet import train_arlet
    from lpart_ros.encoders.training import train_vae

    if settings.encoder == ARLET:
        return train_arlet(examples, settings, seed, progress)
    return train_vae(examples, settings.train, choose_device(settings.device), seed, progress)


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
