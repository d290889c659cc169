"""Trains the VAE: −ELBO plus the pair loss (LPART, Eq. 2) or contrastive loss (ARLET, Eq. 7)."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from lpart_ros.arrays import Indices
from lpart_ros.encoders import losses
from lpart_ros.encoders.augmentation import augment
from lpart_ros.encoders.cuda import CudaGraph
from lpart_ros.encoders.devices import CPU
from lpart_ros.encoders.inputs import Examples
from lpart_ros.encoders.networks import Autoencoder, as_images
from lpart_ros.encoders.vae import Vae
from lpart_ros.progress import progress_bar
from lpart_ros.settings import TrainSettings

Batch = tuple[NDArray[Any], ...]


def train_vae(
    examples: Examples,
    settings: TrainSettings,
    device: str,
    seed: int = 0,
    progress: bool = False,
) -> Vae:
    """Fit a VAE. Labels are used when they name at least two classes."""
    pictures, shape = examples.pictures, examples.input.shape
    rng, generator = np.random.default_rng(seed), _generator(device, seed)
    network = Autoencoder(shape, settings.channels, settings.latent_size, seed).to(device)
    classes = class_numbers(examples.labels)
    labelled = np.flatnonzero(classes >= 0) if classes.max() > 0 else np.zeros(0, np.int64)
    uses_pairs = len(labelled) and settings.loss == "pair"
    class_size = settings.class_size if uses_pairs else settings.latent_size

    size = min(settings.batch_size, max(len(pictures), 8))
    everything = batches(np.arange(len(pictures)), size, rng)
    # Scarce labels would hardly ever meet in a batch, so they get half a batch of their own.
    rehearsal = batches(labelled, size // 2 + 1, rng) if 0 < len(labelled) < len(pictures) else None

    def next_batch() -> Batch:
        rows = next(everything)
        named = next(rehearsal) if rehearsal else rows[: len(labelled) and size]
        return pictures[rows], pictures[named], classes[named]

    def loss_of(batch: Tensor, named: Tensor, y: Tensor) -> Tensor:
        targets = inputs = as_images(batch, device)
        if len(named):
            varied = augment(as_images(named, device), examples.input, generator)
            inputs = torch.cat([targets, varied]) if rehearsal else varied
        with _mixed_precision(device):
            outputs = network.encoder(inputs)
        mean, log_variance = outputs.float().chunk(2, dim=1)
        with _mixed_precision(device):
            loss = negative_elbo(network, mean[:size], log_variance[:size], targets, generator)
        if len(named):
            points = mean[-len(named) :, :class_size]
            pairs = losses.pull_and_push(points, y[:, None] == y, settings.margin)
            loss = loss + settings.label_weight * math.prod(shape) * pairs
        return loss

    optimise(network, next_batch, loss_of, step_count(len(pictures), settings), settings, progress)
    used = examples.label_count if len(labelled) else 0
    return Vae.around(pictures, examples.input, network, used, class_size)


def optimise(
    network: nn.Module,
    next_batch: Callable[[], Batch],
    loss_of: Callable[..., Tensor],
    steps: int,
    settings: TrainSettings,
    progress: bool,
) -> None:
    """Run Adam. Its rate rises over the first twentieth, and falls over the last half.

    On a GPU a whole step is one CUDA graph, so the rate comes in with the batch.
    """
    device = str(next(network.parameters()).device)
    on_gpu = device != CPU
    rate = torch.zeros((), device=device)
    optimiser = torch.optim.Adam(network.parameters(), rate, fused=on_gpu, capturable=on_gpu)

    def step(new_rate: Tensor, *batch: Tensor) -> list[Tensor]:
        rate.copy_(new_rate)
        optimiser.zero_grad()
        loss_of(*batch).backward()
        optimiser.step()
        return []

    def on_cpu(*arrays: NDArray[Any]) -> object:
        return step(*map(torch.from_numpy, arrays))

    run = CudaGraph(step, device) if on_gpu else on_cpu
    for number in progress_bar(range(steps), f"training on {device}", progress, delay=0):
        share = min(20 * (number + 1) / steps, 1, 2 * (1 - number / steps))
        run(np.array(share * settings.learning_rate, np.float32), *next_batch())


def _generator(device: str, seed: int) -> torch.Generator:
    """On a GPU, that is the device's own, whose draws a CUDA graph renews."""
    if device == CPU:
        return torch.Generator().manual_seed(seed)
    index = torch.empty(0, device=device).device.index
    return torch.cuda.default_generators[index].manual_seed(seed)


def _mixed_precision(device: str) -> AbstractContextManager[object]:
    """Use bfloat16, which needs no scaling of the loss, where the GPU has it."""
    if device == CPU or torch.cuda.get_device_capability(device) < (8, 0):
        return nullcontext()
    return torch.autocast("cuda", torch.bfloat16, cache_enabled=False)


def draw(mean: Tensor, log_variance: Tensor, generator: torch.Generator) -> Tensor:
    """Return one draw of N(μ, σ²)."""
    noise = torch.randn(mean.shape, generator=generator, device=generator.device).to(mean.device)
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
