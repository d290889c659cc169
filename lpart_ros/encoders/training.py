"""Trains the VAE: −ELBO plus the pair loss (LPART, Eq. 2) or contrastive loss (ARLET, Eq. 7)."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from lpart_ros.arrays import Indices
from lpart_ros.encoders import losses
from lpart_ros.encoders.augmentation import augment
from lpart_ros.encoders.inputs import Examples
from lpart_ros.encoders.networks import Autoencoder, as_images
from lpart_ros.encoders.vae import Vae
from lpart_ros.progress import progress_bar
from lpart_ros.settings import TrainSettings


def train_vae(
    examples: Examples,
    settings: TrainSettings,
    device: torch.device,
    seed: int = 0,
    progress: bool = False,
) -> Vae:
    """Fit a VAE. Labels are used when they name at least two classes."""
    pictures, shape = examples.pictures, examples.input.shape
    rng, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    network = Autoencoder(shape, settings.channels, settings.latent_size, seed).to(device)
    classes = class_numbers(examples.labels)
    labelled = np.flatnonzero(classes >= 0) if classes.max() > 0 else np.zeros(0, np.int64)
    uses_pairs = len(labelled) and settings.loss == "pair"
    class_size = settings.class_size if uses_pairs else settings.latent_size

    size = min(settings.batch_size, max(len(pictures), 8))
    everything = batches(np.arange(len(pictures)), size, rng)
    # Scarce labels would hardly ever meet in a batch, so they get half a batch of their own.
    rehearsal = batches(labelled, size // 2 + 1, rng) if 0 < len(labelled) < len(pictures) else None

    def next_loss() -> Tensor:
        rows = next(everything)
        named = next(rehearsal) if rehearsal else rows[: len(labelled) and size]
        targets = inputs = as_images(pictures[rows], device)
        if len(named):
            varied = augment(as_images(pictures[named], device), examples.input, generator)
            inputs = torch.cat([targets, varied]) if rehearsal else varied
        mean, log_variance = network.encoder(inputs).chunk(2, dim=1)
        loss = negative_elbo(network, mean[:size], log_variance[:size], targets, generator)
        if len(named):
            y = torch.as_tensor(classes[named], device=device)
            points = mean[-len(named) :, :class_size]
            pairs = losses.pull_and_push(points, y[:, None] == y, settings.margin)
            loss = loss + settings.label_weight * math.prod(shape) * pairs
        return loss

    optimise(network, next_loss, step_count(len(pictures), settings), settings, progress)
    used = examples.label_count if len(labelled) else 0
    return Vae.around(pictures, examples.input, network, used, class_size)


def optimise(
    network: nn.Module,
    next_loss: Callable[[], Tensor],
    steps: int,
    settings: TrainSettings,
    progress: bool,
) -> None:
    """Run Adam. Its rate rises over the first twentieth, and falls over the last half."""
    optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(20 * (step + 1) / steps, 1, 2 * (1 - step / steps))
    )
    device = next(network.parameters()).device
    for _ in progress_bar(range(steps), f"training on {device.type}", progress, delay=0):
        optimiser.zero_grad()
        next_loss().backward()
        optimiser.step()
        schedule.step()


def draw(mean: Tensor, log_variance: Tensor, generator: torch.Generator) -> Tensor:
    """Return one draw of N(μ, σ²)."""
    noise = torch.randn(mean.shape, generator=generator).to(mean.device)
    return mean + noise * (log_variance / 2).exp()


def negative_elbo(
    network: Autoencoder,
    mean: Tensor,
    log_variance: Tensor,
    targets: Tensor,
    generator: torch.Generator,
) -> Tensor:
    """Reconstruct from one draw of N(μ, σ²), and add that Gaussian's divergence from the prior."""
    logits = network.decoder(draw(mean, log_variance, generator))
    return losses.reconstruction(logits, targets) + losses.divergence(mean, log_variance)


def step_count(examples: int, settings: TrainSettings) -> int:
    """Return how many steps to train for."""
    return max(settings.min_steps, math.ceil(settings.epochs * examples / settings.batch_size))


def class_numbers(labels: Sequence[str | None]) -> Indices:
    """Number the classes from 0. No label is −1."""
    numbers: dict[str | None, int] = {None: -1}
    return np.array([numbers.setdefault(label, len(numbers) - 1) for label in labels], np.int64)


def batches(rows: Indices, size: int, rng: np.random.Generator) -> Iterator[Indices]:
    """Yield full batches for ever, in a new order for each epoch."""
    waiting = rows[:0]
    while True:
        while len(waiting) < size:
            waiting = np.concatenate([waiting, rng.permutation(rows)])
        yield waiting[:size]
        waiting = waiting[size:]
