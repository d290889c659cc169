"""The papers' protocol: stream the training split once, then score the test split."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lpart_ros.arrays import Floats
from lpart_ros.datasets import Dataset
from lpart_ros.datasets.pictures import Pictures, input_for, prepare
from lpart_ros.datasets.streams import Stream, draw_stream
from lpart_ros.encoders import Encoder, fit_encoder, load_encoder
from lpart_ros.encoders.inputs import Input
from lpart_ros.errors import InputError
from lpart_ros.evaluation.metrics import Score
from lpart_ros.memory import Memory, build_memory
from lpart_ros.settings import Settings


@dataclass(frozen=True)
class Splits:
    """Both splits of a data set as pictures."""

    train: Pictures
    test: Pictures

    @classmethod
    def read(
        cls, dataset: Dataset, settings: Settings, preprocessing: Input | None, progress: bool
    ) -> Splits:
        """Read a data set, with the given preprocessing or the one that suits it."""
        if not len(dataset.test):
            raise InputError(f"{dataset.name} has nothing to score; add test/<class>/<file>")
        chosen = preprocessing or input_for(dataset.train, settings.train)
        return cls(*(prepare(s, chosen, settings, progress) for s in (dataset.train, dataset.test)))


@dataclass(frozen=True)
class Features:
    """Both splits as one encoder's vectors."""

    train: Floats
    test: Floats
    test_labels: Sequence[str]
    encoder_labels: int

    @classmethod
    def encode(cls, splits: Splits, encoder: Encoder) -> Features:
        """Encode one picture a sample."""
        train, test = encoder.encode(splits.train.best), encoder.encode(splits.test.best)
        return cls(train, test, splits.test.labels, encoder.labels)

    def trial(self, memory: Memory, stream: Stream) -> Score:
        """Show the stream to a memory, and score it on the test split, which it never learns."""
        memory.learn_many(self.train[stream.order], stream.labels)
        return Score.of(
            memory.predict_many(self.test),
            self.test_labels,
            nodes=len(memory),
            encoder_labels=self.encoder_labels,
            stream_labels=stream.label_count,
        )


def evaluate_dataset(
    dataset: Dataset, settings: Settings, rate: float, seeds: Sequence[int], progress: bool = False
) -> Iterator[Score]:
    """Yield one score a seed. With no encoder set, one is trained as its paper did.

    The pair loss sees all the training labels, once for all trials. The contrastive loss sees only
    the stream's, so each trial has its own encoder.
    """
    encoder = load_encoder(settings, dataset.kind) if settings.encoder else None
    splits = Splits.read(dataset, settings, encoder.input if encoder else None, progress)
    if encoder is None and settings.train.loss == "pair":
        encoder = fit_encoder(
            splits.train.examples(splits.train.labels), settings, seeds[0], progress
        )
    shared = Features.encode(splits, encoder) if encoder else None
    for seed in seeds:
        stream = draw_stream(splits.train.labels, rate, seed)
        features = shared
        if features is None:
            examples = splits.train.examples(stream.labels_by_index())
            features = Features.encode(splits, fit_encoder(examples, settings, seed, progress))
        yield features.trial(build_memory(settings), stream)
