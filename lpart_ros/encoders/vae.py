"""A trained VAE on pictures."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lpart_ros.arrays import Floats, Pixels
from lpart_ros.encoders.devices import describe_device
from lpart_ros.encoders.inputs import Input, describe_input, restore_input
from lpart_ros.encoders.networks import Autoencoder
from lpart_ros.encoders.protocol import Encoder, Outputs
from lpart_ros.encoders.storage import PLAIN, write_encoder
from lpart_ros.errors import SettingError

RANGE_EXAMPLES = 10_000


def check_converged(latents: Floats) -> None:
    """Refuse what a network gives once its training has diverged."""
    if not np.isfinite(latents).all():
        raise SettingError("training diverged; lower train.learning_rate")


def fingerprint(recipe: Any, network: nn.Module) -> str:
    """Return a hash of plain data and a network's weights."""
    digest = hashlib.sha256(json.dumps(recipe, sort_keys=True).encode())
    for _, weights in sorted(network.state_dict().items()):
        digest.update(weights.cpu().numpy().tobytes())
    return digest.hexdigest()[:16]


@dataclass(frozen=True)
class LatentRange:
    """Maps the first dimensions of a latent to 0..1.

    All share one span, so a dimension that carries nothing is not blown up into noise.
    """

    centre: tuple[float, ...]
    span: float

    @classmethod
    def around(cls, latents: Floats) -> LatentRange:
        """Return a range that holds these latents, with a tenth to spare for others."""
        check_converged(latents)
        low, high = np.quantile(latents, [0.001, 0.999], axis=0)
        return cls(tuple(((low + high) / 2).tolist()), max(1.1 * float((high - low).max()), 1e-3))

    @classmethod
    def restore(cls, centre: list[float], span: float) -> LatentRange:
        """Return the range that was stored as JSON."""
        return cls(tuple(centre), span)

    def normalise(self, latents: Floats) -> Floats:
        """Return the vectors that a memory sees."""
        offsets = latents[:, : len(self.centre)] - np.array(self.centre, np.float32)
        return np.clip(offsets / np.float32(self.span) + 0.5, 0, 1)


@dataclass(frozen=True)
class Vae(Encoder):
    """An `Encoder` whose vector is the class part of the latent mean, μ_d, from 0 to 1."""

    input: Input
    network: Autoencoder
    range: LatentRange
    labels: int = 0

    @classmethod
    def around(
        cls,
        pictures: Pixels,
        preprocessing: Input,
        network: Autoencoder,
        labels: int,
        length: int | None = None,
    ) -> Vae:
        """Fix the range of a network's first `length` dimensions from its training pictures."""
        latents = network.means(pictures[:: 1 + len(pictures) // RANGE_EXAMPLES])
        return cls(preprocessing, network, LatentRange.around(latents[:, :length]), labels)

    @cached_property
    def identity(self) -> str:  # type: ignore[override]
        """A hash of everything that decides a vector."""
        return fingerprint([describe_input(self.input), vars(self.range)], self.network.encoder)

    @cached_property
    def hardware(self) -> str:  # type: ignore[override]
        """Where it runs, in words."""
        return describe_device(self.network.device)

    def run(self, pictures: Pixels) -> Outputs:
        """Return one row for each picture of a batch."""
        return [self.range.normalise(self._means(pictures))]

    @cached_property
    def _means(self) -> Callable[[Pixels], Floats]:
        return self.network.quick_means()

    @torch.no_grad()
    def decode(self, vectors: Floats) -> Pixels:
        """Return the picture that each vector stands for. Dimensions that it lacks are 0."""
        latents = torch.zeros(len(vectors), self.network.latent_size)
        known = (vectors - 0.5) * self.range.span + np.array(self.range.centre)
        latents[:, : vectors.shape[1]] = torch.from_numpy(known)
        images = self.network.decoder(latents.to(self.network.device)).sigmoid()
        return np.asarray((255 * images).permute(0, 2, 3, 1).round().cpu().numpy(), np.uint8)

    def save(self, path: Path) -> None:
        """Write the weights, the preprocessing and the range to one file."""
        description = {
            "format": PLAIN,
            "input": describe_input(self.input),
            "channels": self.network.channels,
            "latent_size": self.network.latent_size,
            "range": vars(self.range),
            "labels": self.labels,
        }
        write_encoder(path, description, self.network)

    @classmethod
    def restore(cls, description: dict[str, Any], weights: dict[str, Tensor], device: str) -> Vae:
        """Undo `save`."""
        preprocessing = restore_input(description["input"], for_backbone=False)
        sizes = description["channels"], description["latent_size"]
        network = Autoencoder(preprocessing.shape, *sizes)
        network.load_state_dict(weights)
        span = LatentRange.restore(**description["range"])
        return cls(preprocessing, network.to(device), span, description["labels"])
