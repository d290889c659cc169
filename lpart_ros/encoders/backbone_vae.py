"""A small VAE on a backbone's vectors. It needs no labels, and suits LPART's and GLART's rules."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lpart_ros.arrays import Floats, Pixels
from lpart_ros.encoders import losses
from lpart_ros.encoders.backbones import Backbone
from lpart_ros.encoders.inputs import Input, describe_input, restore_input
from lpart_ros.encoders.networks import HIDDEN
from lpart_ros.encoders.protocol import Encoder, Outputs
from lpart_ros.encoders.storage import OVER_BACKBONE, write_encoder
from lpart_ros.encoders.training import batches, draw, optimise, step_count
from lpart_ros.encoders.vae import LatentRange, fingerprint
from lpart_ros.errors import InputError
from lpart_ros.settings import Settings, TrainSettings

NOISE = 2.0  # The decoder's variance, for inputs of variance 1. What varies less is left out.


class DenseAutoencoder(nn.Module):
    """One hidden layer each way. It is so small that it always runs on the CPU."""

    centre: Tensor
    scale: Tensor

    def __init__(self, length: int, latent_size: int, seed: int = 0) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(length))
        self.register_buffer("scale", torch.ones(()))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.encoder = _dense(length, 2 * latent_size)
            self.decoder = _dense(latent_size, length)

    def standardise(self, vectors: Floats | Tensor) -> Tensor:
        """Return the network's input."""
        return (torch.as_tensor(vectors) - self.centre) / self.scale

    @torch.no_grad()
    def means(self, vectors: Floats) -> Floats:
        """Return the latent mean of each of the backbone's vectors."""
        return np.asarray(self.encoder(self.standardise(vectors)).chunk(2, dim=1)[0].numpy())


def _dense(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, outputs))


@dataclass(frozen=True)
class BackboneVae(Encoder):
    """An `Encoder` whose vector is the latent mean, from 0 to 1."""

    backbone: Encoder
    network: DenseAutoencoder
    range: LatentRange
    labels: int = 0

    @classmethod
    def fit(
        cls, backbone: Encoder, vectors: Floats, settings: TrainSettings, seed: int, progress: bool
    ) -> BackboneVae:
        """Train on vectors that the backbone gave."""
        network = DenseAutoencoder(vectors.shape[1], settings.latent_size, seed)
        network.centre[:] = torch.from_numpy(vectors.mean(0))
        network.scale.fill_(float(np.sqrt(vectors.var(0).mean())) + 1e-6)
        order = batches(np.arange(len(vectors)), settings.batch_size, np.random.default_rng(seed))
        generator = torch.Generator().manual_seed(seed)

        def negative_elbo(batch: Tensor) -> Tensor:
            inputs = network.standardise(batch)
            mean, log_variance = network.encoder(inputs).chunk(2, dim=1)
            errors: Tensor = network.decoder(draw(mean, log_variance, generator)) - inputs
            misfit = errors.square().sum(1).mean() / (2 * NOISE)
            return misfit + losses.divergence(mean, log_variance)

        steps = step_count(len(vectors), settings)
        optimise(network, lambda: (vectors[next(order)],), negative_elbo, steps, settings, progress)
        return cls(backbone, network, LatentRange.around(network.means(vectors)))

    @cached_property
    def input(self) -> Input:  # type: ignore[override]
        """The backbone's."""
        return self.backbone.input

    @cached_property
    def hardware(self) -> str:  # type: ignore[override]
        """Where the backbone runs."""
        return self.backbone.hardware

    @cached_property
    def identity(self) -> str:  # type: ignore[override]
        """A hash of everything that decides a vector."""
        return fingerprint([self.backbone.identity, vars(self.range)], self.network)

    def run(self, pictures: Pixels) -> Outputs:
        """Return one row for each picture of a batch."""
        return [self.range.normalise(self.network.means(self.backbone.encode(pictures)))]

    def save(self, path: Path) -> None:
        """Write the VAE. The backbone is only named."""
        description = {
            "format": OVER_BACKBONE,
            "trunk": {"name": self.backbone.name, "identity": self.backbone.identity},
            "input": describe_input(self.input),
            "range": vars(self.range),
        }
        write_encoder(path, description, self.network)

    @classmethod
    def restore(
        cls, description: dict[str, Any], weights: dict[str, Tensor], settings: Settings
    ) -> BackboneVae:
        """Undo `save`."""
        span, name = LatentRange.restore(**description["range"]), description["trunk"]["name"]
        network = DenseAutoencoder(len(weights["centre"]), len(span.centre))
        network.load_state_dict(weights)
        backbone = Backbone.load(
            name, settings, restore_input(description["input"], for_backbone=True)
        )
        if backbone.identity != description["trunk"]["identity"]:
            raise InputError(f"{name} has changed since this encoder was trained; train it again")
        return cls(backbone, network, span)
