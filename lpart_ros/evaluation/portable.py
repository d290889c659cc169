"""An encoder that can go to another process, which its runtime cannot."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from lpart_ros.encoders import Encoder, open_encoder
from lpart_ros.errors import InputError
from lpart_ros.settings import Settings


@dataclass
class PortableEncoder:
    """Pickles a trained encoder as its file, and a backbone as its name. Each is loaded once."""

    encoder: Encoder | None
    settings: Settings
    _packed: tuple[str, str | bytes] = field(default=("", ""), repr=False)

    def get(self) -> Encoder:
        """Return the encoder."""
        return self.encoder or _unpack(*self._packed, self.settings)

    def __reduce__(self) -> tuple[Any, ...]:
        encoder = self.get()
        return PortableEncoder, (None, self.settings, (encoder.identity, _pack(encoder)))


def _pack(encoder: Any) -> str | bytes:
    if encoder.name:
        return str(encoder.name)
    with tempfile.TemporaryDirectory() as folder:
        encoder.save(path := Path(folder, "encoder"))
        return path.read_bytes()


@lru_cache(maxsize=1)
def _unpack(identity: str, packed: str | bytes, settings: Settings) -> Encoder:
    if isinstance(packed, bytes):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "encoder")).write_bytes(packed)
            return open_encoder(str(path), settings)
    if (backbone := open_encoder(packed, settings)).identity != identity:
        raise InputError(f"its {packed} has other weights than the client's; copy those there")
    return backbone
