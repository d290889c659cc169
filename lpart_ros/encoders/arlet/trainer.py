"""One gradient step of ARLET: Eq. 1 to 6 of its paper."""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from lpart_ros.arrays import Floats, Indices, Pixels
from lpart_ros.encoders import losses
from lpart_ros.encoders.augmentation import augment
from lpart_ros.encoders.inputs import Input
from lpart_ros.encoders.networks import Autoencoder, as_images
from lpart_ros.encoders.training import negative_elbo
from lpart_ros.memory.glart import Clusters
from lpart_ros.settings import Settings

SPAN = 4.0
"""The memory sees latent / SPAN, which is about the scale of a trained VAE's vectors."""


@dataclass(frozen=True)
class TrainingBatch:
    """A batch of the stream with the clusters that it matched, and some taught pictures.

    The batch is empty when the stream has shown too little that is new.
    """

    pictures: Pixels
    vectors: Floats
    clusters: Clusters
    taught: Pixels
    classes: Indices


class ArletTrainer:
    """Trains a network of its own. `average` trails it, and so moves smoothly under the nodes."""

    def __init__(
        self, network: Autoencoder, preprocessing: Input, settings: Settings, seed: int
    ) -> None:
        self._network, self.average = copy.deepcopy(network), copy.deepcopy(network)
        self._input, self._settings = preprocessing, settings
        self._optimiser = torch.optim.Adam(self._network.parameters(), settings.train.learning_rate)
        self._generator = torch.Generator().manual_seed(seed)
        self.steps = 0

    def step(self, lesson: TrainingBatch) -> tuple[Floats, Floats]:
        """Take a step. Return the taught pictures' vectors and some others, before and after."""
        anchors = np.concatenate([lesson.taught, lesson.pictures[::4]])
        before = self.average.means(anchors) / SPAN
        self._optimiser.zero_grad()
        self.loss(lesson).backward()
        self._optimiser.step()
        self.steps += 1
        share = max(1 - self._settings.arlet.inertia, 1 / self.steps**0.5)
        for slow, fast in zip(self.average.parameters(), self._network.parameters(), strict=True):
            slow.detach().lerp_(fast.detach(), share)
        return before, self.average.means(anchors) / SPAN

    def loss(self, lesson: TrainingBatch) -> Tensor:
        """Eq. 6: L_f + λ_inter L_inter + λ_intra L_intra; and Eq. 7 on the taught pictures."""
        s, train, network = self._settings.arlet, self._settings.train, self._network
        images = inputs = as_images(lesson.pictures, network.device)
        if len(lesson.taught):
            varied = augment(as_images(lesson.taught, network.device), self._input, self._generator)
            inputs = torch.cat([images, varied])
        latents = network.encoder(inputs)[:, : network.latent_size]
        y = torch.as_tensor(lesson.classes, device=network.device)
        taught = losses.pull_and_push(latents[len(images) :], y[:, None] == y, train.margin)
        pixels = math.prod(self._input.shape)
        if not len(images):
            return pixels * train.label_weight * taught

        means, variances = _through_clusters(
            latents[: len(images)], lesson.vectors, lesson.clusters
        )
        elbo = negative_elbo(network, means, variances.log(), images, self._generator)
        densities = latents.new_tensor(lesson.clusters.densities)
        named = densities.sum(1) > 0
        shares = densities / densities.sum(1, keepdim=True).clamp(min=1e-30)
        newborn = network.latent_size * (SPAN * self._settings.glart.initial_deviation) ** 2
        inter = losses.inter_cluster(means[named], shares[named], s.inter_threshold, train.margin)
        intra = losses.intra_cluster(variances, shares, s.intra_threshold, limit=newborn)
        metric = s.inter_weight * inter + s.intra_weight * intra + train.label_weight * taught
        return s.elbo_weight * elbo + pixels * metric


def _through_clusters(
    latents: Tensor, vectors: Floats, clusters: Clusters
) -> tuple[Tensor, Tensor]:
    """Return μ_J and σ²_J as functions of the samples that went into them.

    The gradient is that of Eq. 1, in which a sample has the share 1/n of its cluster's mean and
    variance. The memory saw the samples a few steps ago, as `vectors`, so each mean is carried
    along to where its sample is now; gradients taken at the old place make training swing.
    """

    def gradient_of(term: Tensor) -> Tensor:
        return (term - term.detach()) / latents.new_tensor(clusters.counts)[:, None]

    offsets = SPAN * latents.new_tensor(clusters.means - vectors)
    means = latents.detach() + offsets + gradient_of(latents)
    spread = gradient_of((means - latents).square())
    return means, SPAN**2 * latents.new_tensor(clusters.variances) + spread
