"""A data set in the form that a model takes, and one trial of a model on it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from lpart_ros.encoders import Encoder, fit_encoder
from lpart_ros.errors import InputError
from lpart_ros.evaluation.metrics import Score, forgetting
from lpart_ros.memory import Glart, Prediction
from lpart_ros.settings import GlartSettings, Settings
from lpart_ros.sources.datasets import Dataset, Split
from lpart_ros.sources.datasets.pictures import Pictures, encode_split, input_for, prepare
from lpart_ros.sources.datasets.streams import Stream

if TYPE_CHECKING:
    from lpart_ros.encoders.vae import Vae

CHECKPOINTS = 10


class Model(Protocol):
    """A memory on vectors, or something that learns end to end from pictures."""

    def __len__(self) -> int:
        """Return the number of nodes."""

    def learn_many(self, inputs: Any, labels: Sequence[str | None], /) -> None:
        """Learn a stream."""

    def predict_many(self, inputs: Any, /) -> Sequence[Prediction]:
        """Answer, and change nothing."""


@dataclass(frozen=True)
class PreparedSplits:
    """Both splits as vectors or as pictures, one a sample."""

    train: NDArray[Any]
    train_labels: Sequence[str]
    test: NDArray[Any]
    test_labels: Sequence[str]
    encoder_labels: int | None
    """How many labels the vectors' encoder saw. None: pictures, so it sees the stream's."""

    @classmethod
    def read(
        cls, dataset: Dataset, encoder: Encoder, settings: Settings, progress: bool = False
    ) -> PreparedSplits:
        """Read a data set through a fixed encoder."""
        train, test = (encode_split(s, encoder, settings, progress) for s in _both(dataset))
        return cls(train, dataset.train.labels, test, dataset.test.labels, encoder.labels)

    def trial(self, model: Model, stream: Stream) -> Score:
        """Show the stream to a model, and score it on the test split, which it never learns."""
        model.learn_many(self.train[stream.order], stream.labels)
        return self.score(model, stream)

    def score(self, model: Model, stream: Stream) -> Score:
        """Score a model that has been shown the stream."""
        predictions = model.predict_many(self.test)
        return Score.of(predictions, self.test_labels, nodes=len(model), **self._labels(stream))

    def follow(self, models: Mapping[str, Model], stream: Stream) -> dict[str, Any]:
        """Run a trial of models side by side, and test them on the way."""
        truths = np.array(self.test_labels)
        rights: dict[str, list[NDArray[np.bool_]]] = {name: [] for name in models}
        for part in stream.parts(CHECKPOINTS):
            for name, model in models.items():
                model.learn_many(self.train[part.order], part.labels)
                rights[name].append(
                    np.array([p.label for p in model.predict_many(self.test)]) == truths
                )
        first = truths == self.train_labels[stream.order[0]]
        return {
            name: {
                "accuracy": right[-1].mean(),
                "forgetting": forgetting(np.array(right), truths),
                "curve": [row.mean() for row in right],
                "first_class_curve": [row[first].sum() / max(first.sum(), 1) for row in right],
                "tested": len(truths),
                **self._labels(stream),
            }
            for name, right in rights.items()
        }

    def _labels(self, stream: Stream) -> dict[str, int]:
        count = stream.label_count
        seen = count if self.encoder_labels is None else self.encoder_labels
        return {"encoder_labels": seen, "stream_labels": count}


@dataclass(frozen=True)
class Splits:
    """Both splits of a data set as pictures."""

    train: Pictures
    test: Pictures

    @classmethod
    def read(cls, dataset: Dataset, settings: Settings, progress: bool = False) -> Splits:
        """Read a data set, with the preprocessing that suits it."""
        splits = _both(dataset)
        chosen = input_for(dataset.train, settings.train)
        return cls(*(prepare(s, chosen, settings, progress) for s in splits))

    def fit(
        self, labels: Sequence[str | None], settings: Settings, seed: int, progress: bool = False
    ) -> Vae:
        """Train an encoder, given a label or None for each training sample."""
        return fit_encoder(self.train.examples(labels), settings, seed, progress)

    def pictures(self) -> PreparedSplits:
        """Return the splits for a model that learns end to end."""
        return PreparedSplits(
            self.train.best, self.train.labels, self.test.best, self.test.labels, None
        )

    def encoded(self, encoder: Encoder) -> PreparedSplits:
        """Return the splits for a memory on this encoder."""
        train, test = encoder.encode(self.train.best), encoder.encode(self.test.best)
        return PreparedSplits(train, self.train.labels, test, self.test.labels, encoder.labels)


def second_memory(settings: Settings) -> Glart:
    """Return the memory of a second pass. The encoder has stopped, so no node is kept young."""
    return Glart(**vars(settings.glart) | {"max_count": GlartSettings.max_count})


def _both(dataset: Dataset) -> tuple[Split, Split]:
    if not len(dataset.test):
        raise InputError(f"{dataset.name} has nothing to score; add test/<class>/<file>")
    return dataset.train, dataset.test
