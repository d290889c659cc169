"""Pictures to vectors. Importing this package, `inputs` or `protocol` does not load torch."""

from __future__ import annotations

from pathlib import Path

from lpart_ros.encoders.protocol import Encoder
from lpart_ros.errors import SettingError
from lpart_ros.settings import Settings

__all__ = ["Encoder", "load_encoder"]


def load_encoder(settings: Settings, kind: str) -> Encoder:
    """Load the encoder that the settings name, for a stream of this kind: image or sound."""
    remedy = "make one with `lpart train SOURCE --out FILE`, and set encoder to FILE"
    path = Path(settings.encoder).expanduser()
    if not settings.encoder:
        raise SettingError(f"no encoder is set; {remedy}")
    if not path.is_file():
        raise SettingError(f"the encoder {path} is not a file; {remedy}")

    from lpart_ros.encoders.devices import choose_device
    from lpart_ros.encoders.vae import Vae

    encoder = Vae.load(path, choose_device(settings.device))
    if encoder.input.kind != kind:
        raise SettingError(f"{path} encodes {encoder.input.kind} input, not {kind}; {remedy}")
    return encoder
