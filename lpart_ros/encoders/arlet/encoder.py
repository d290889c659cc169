"""The encoder that is trained from the stream, under a GLART memory that follows it."""

from __future__ import annotations

import copy
import itertools
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch

from lpart_ros.arrays import Floats, Pixels, Tree
from lpart_ros.encoders.arlet.batch import VariedBatch
from lpart_ros.encoders.arlet.trainer import SPAN, ArletTrainer, TrainingBatch
from lpart_ros.encoders.devices import choose_device, describe_device
from lpart_ros.encoders.inputs import Examples, Input
from lpart_ros.encoders.networks import Autoencoder
from lpart_ros.encoders.protocol import Encoder, Outputs
from lpart_ros.encoders.training import batches, class_numbers, step_count
from lpart_ros.encoders.vae import Vae, check_converged
from lpart_ros.errors import SettingError
from lpart_ros.memory import Glart, Prediction
from lpart_ros.progress import progress_bar
from lpart_ros.settings import ARLET, Settings

SEPARATING_STEPS = 20
"""The steps that follow a label on another class's node, even if the view is still."""

INITIAL_GAIN = 2.0
"""Untrained, the encoder must already send unlike things to different nodes: a single cluster gives
the losses nothing to work on, and the first labels would all land on it."""


@dataclass(frozen=True, eq=False)
class _Kept:
    """A label with its pictures."""

    id: str
    label: str
    pictures: Pixels


class Arlet(Encoder):
    """An `Encoder` that takes a gradient step for each batch of samples.

    The step runs in a thread of its own while the next batch arrives, and takes effect when that
    batch is full. So predictions go on meanwhile, and the result does not depend on timing. Then
    the nodes move with the encoder, and some labels, in turn, are taught again from their pictures.
    """

    def __init__(self, preprocessing: Input, settings: Settings, seed: int = 0) -> None:
        if settings.memory != "glart":
            raise SettingError(
                "ARLET trains on GLART's clusters; set memory to glart, or write a fixed encoder "
                "with `lpart train --preset arlet`"
            )
        train, device = settings.train, choose_device(settings.device)
        self.input, self.name = preprocessing, ARLET
        sizes = *preprocessing.shape, train.channels, train.latent_size
        self.identity = "-".join([ARLET, *map(str, sizes)])
        self.hardware = describe_device(device)
        self.memory = Glart(**vars(settings.glart))
        self.network = Autoencoder(self.input.shape, train.channels, train.latent_size, seed)
        self.network.encoder.amplify(INITIAL_GAIN)
        self._new_trainer = partial(
            ArletTrainer, self.network.to(device), self.input, settings, seed
        )
        self._trainer, self._means = self._new_trainer(), self.network.quick_means()
        self._size = train.batch_size
        self._batch = VariedBatch(self._size)
        self._samples = 0
        self._owed = 0
        self._kept: deque[_Kept] = deque()
        self._rng = np.random.default_rng(seed)
        self._thread = ThreadPoolExecutor(1)
        self._running: tuple[Future[tuple[Floats, Floats]], list[_Kept]] | None = None

    @property
    def labels(self) -> int:  # type: ignore[override]
        """How many labels it has been taught."""
        return len(self._kept)

    def run(self, pictures: Pixels) -> Outputs:
        """Return one row for each picture, as the encoder stands now."""
        return [self._means(pictures) / SPAN]

    def learn(self, picture: Pixels, vector: Floats) -> None:
        """Learn a sample that was just encoded."""
        self.memory.learn_one(vector)
        self._batch.add(picture, vector)
        self._samples += 1
        if self._samples % self._size == 0:
            self._turn()

    def teach(self, pictures: Pixels, label: str, label_id: str) -> None:
        """Name pictures. They are encoded anew, since a late label's vectors are out of date."""
        kept = _Kept(label_id, label, pictures)
        self._count(kept, self.encode(pictures))
        self._kept.appendleft(kept)
        nodes = list(self.memory.density.counted[label_id][1])
        if (self.memory.density.taught[nodes] > 0).sum(1).max() > 1:
            self._owed = SEPARATING_STEPS

    def learn_many(self, pictures: Pixels, labels: Sequence[str | None]) -> None:
        """Learn a stream as a node would, but encode what comes between two steps all at once."""
        start = 0
        while start < len(pictures):
            vectors = self.encode(pictures[start : start + self._size - self._samples % self._size])
            for row, vector in enumerate(vectors, start):
                self.learn(pictures[row], vector)
                if label := labels[row]:
                    self.teach(pictures[row : row + 1], label, f"stream {self.labels}")
            start += len(vectors)

    def predict_many(self, pictures: Pixels) -> Sequence[Prediction]:
        """Answer for pictures, and change nothing."""
        return self.memory.predict_many(self.encode(pictures))

    def __len__(self) -> int:
        """Return the number of nodes."""
        return len(self.memory)

    def freeze(self, pictures: Pixels) -> Vae:
        """Return a copy that no longer moves, with its range taken from these pictures."""
        return Vae.around(pictures, self.input, copy.deepcopy(self.network), self.labels)

    def correct(self, label_of: Callable[[str, str], str | None]) -> None:
        """Give each kept label, by its id and name, another name, or None to drop it."""
        self._adopt()
        named = ((kept, label_of(kept.id, kept.label)) for kept in self._kept)
        self._kept = deque(replace(kept, label=label) for kept, label in named if label)

    def export(self) -> Tree:
        """Return a copy of the weights in use and of the taught pictures."""
        return {
            "weights": {
                name: t.cpu().numpy().copy() for name, t in self.network.state_dict().items()
            },
            "kept": [[kept.id, kept.label, kept.pictures] for kept in self._kept],
            "steps": self._trainer.steps,
        }

    def restore(self, tree: Tree) -> None:
        """Go on from what `export` returned. A step or batch that was under way is lost."""
        self.network.load_state_dict({name: torch.tensor(w) for name, w in tree["weights"].items()})
        self._kept = deque(_Kept(*kept) for kept in tree["kept"])
        self._trainer, self._running, self._owed = self._new_trainer(), None, 0
        self._trainer.steps, self._batch = tree["steps"], VariedBatch(self._size)

    def _turn(self) -> None:
        pictures, vectors = self._batch.take()
        clusters = self.memory.winners(vectors)
        self._adopt()
        if not len(pictures) and not self._owed:
            return
        self._owed = max(self._owed - 1, 0)
        rehearsed = self._next_labels()
        taught = np.concatenate([pictures[:0], *(kept.pictures for kept in rehearsed)])
        classes = class_numbers([kept.label for kept in rehearsed for _ in kept.pictures])
        lesson = TrainingBatch(pictures, vectors, clusters, taught, classes)
        self._running = self._thread.submit(self._trainer.step, lesson), rehearsed

    def _adopt(self) -> None:
        """Put the last step into effect."""
        if self._running is None:
            return
        (step, rehearsed), self._running = self._running, None
        before, after = step.result()
        check_converged(after)
        self.network.load_state_dict(self._trainer.average.state_dict())
        self.memory.move(before, after)
        ends = list(itertools.accumulate(len(kept.pictures) for kept in rehearsed))
        for kept, vectors in zip(rehearsed, np.split(after, ends), strict=False):
            self.memory.density.uncount(kept.id)
            self._count(kept, vectors)

    def _next_labels(self) -> list[_Kept]:
        """Return the labels that have waited longest, up to half a batch of pictures."""
        chosen: list[_Kept] = []
        while self._kept and sum(len(kept.pictures) for kept in chosen) < self._size // 2:
            chosen.append(self._kept.popleft())
        for kept in chosen:  # Each goes back to a random late place, so that it meets other labels.
            self._kept.insert(self._rng.integers(len(self._kept) // 2, len(self._kept) + 1), kept)
        return chosen

    def _count(self, kept: _Kept, vectors: Floats) -> None:
        for vector in vectors:
            self.memory.teach(vector, kept.label, kept.id)


def train_arlet(examples: Examples, settings: Settings, seed: int, progress: bool = False) -> Vae:
    """Make the first pass of the paper's protocol, and return the encoder, frozen."""
    arlet, train = Arlet(examples.input, settings, seed), settings.train
    count = len(examples.pictures)
    order = batches(np.arange(count), train.batch_size, np.random.default_rng(seed))
    waiting = list(examples.labels)
    for _ in progress_bar(
        range(step_count(count, train)), f"training on {arlet.hardware}", progress, delay=0
    ):
        rows, labels = next(order), []
        for row in rows:  # A small set comes round again, but each label is given once.
            labels.append(waiting[row])
            waiting[row] = None
        arlet.learn_many(examples.pictures[rows], labels)
    return replace(arlet.freeze(examples.pictures), labels=examples.label_count)
