"""The ARLET paper's baseline: the same encoder with a dense layer, trained in one pass."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from lpart_ros.arrays import Pixels
from lpart_ros.encoders.augmentation import augment
from lpart_ros.encoders.devices import choose_device
from lpart_ros.encoders.inputs import Input
from lpart_ros.encoders.networks import Autoencoder, as_images
from lpart_ros.memory import Prediction
from lpart_ros.settings import Settings


class Classifier:
    """Takes a cross-entropy step for each batch of the stream, on that batch's labels.

    With `rehearse`, the step is on a draw from all the labels so far, as our ARLET's is.
    """

    def __init__(
        self,
        preprocessing: Input,
        classes: Sequence[str],
        settings: Settings,
        seed: int,
        rehearse: bool,
    ) -> None:
        self._input, self._classes, self._rehearse = preprocessing, list(classes), rehearse
        self._size = settings.train.batch_size
        # The latent means serve as logits.
        network = Autoencoder(preprocessing.shape, settings.train.channels, len(classes), seed)
        self._network = network.to(choose_device(settings.device))
        self._optimiser = torch.optim.Adam(
            network.encoder.parameters(), settings.train.learning_rate
        )
        self._generator = torch.Generator().manual_seed(seed)
        self._kept: list[tuple[Pixels, int]] = []

    def __len__(self) -> int:
        """Return 0: it has no nodes."""
        return 0

    def learn_many(self, pictures: Pixels, labels: Sequence[str | None]) -> None:
        """Learn a stream."""
        for start in range(0, len(pictures), self._size):
            rows = enumerate(labels[start : start + self._size], start)
            batch = [(pictures[row], self._classes.index(y)) for row, y in rows if y is not None]
            if self._rehearse:
                self._kept += batch
                draw = torch.randperm(len(self._kept), generator=self._generator)
                batch = [self._kept[i] for i in draw[: self._size // 2]]
            if batch:
                self._step(batch)

    def predict_many(self, pictures: Pixels) -> Sequence[Prediction]:
        """Name each picture."""
        return [Prediction(self._classes[i]) for i in self._network.means(pictures).argmax(1)]

    def _step(self, batch: list[tuple[Pixels, int]]) -> None:
        pictures, classes = zip(*batch, strict=True)
        images = as_images(np.array(pictures), self._network.device)
        if self._rehearse:
            images = augment(images, self._input, self._generator)
        logits = self._network.encoder(images)[:, : len(self._classes)]
        self._optimiser.zero_grad()
        functional.cross_entropy(logits, torch.tensor(classes, device=logits.device)).backward()
        self._optimiser.step()
