"""The LPART paper's experiments, one trial a function."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

from lpart_ros.evaluation.baselines import NearestMean
from lpart_ros.evaluation.papers.published import NSYNTH_NOTES
from lpart_ros.evaluation.papers.runner import ARRAYS, Result
from lpart_ros.evaluation.papers.study import Study
from lpart_ros.evaluation.splits import Model, PreparedSplits, Splits
from lpart_ros.memory import Fam, Glart, Lpart
from lpart_ros.sources.datasets.streams import Stream, draw_stream

ALL = 1.0
"""The share of the labels that the paper's encoder sees."""


def encoder(splits: Splits, study: Study, share: float) -> Result:
    """Train an encoder on a share of the labels, and keep its vectors for the other trials."""
    # Scarce labels are rehearsed in every step, so one epoch shows them often enough.
    chosen = share == ALL or "train.epochs" in dict(study.options.changes)
    settings = study.settings("lpart", **({} if chosen else {"train.epochs": 1}))
    truths, seed = splits.train.labels, study.options.seed
    labels = truths if share == ALL else _stream(study, truths, share, seed).labels_by_index()
    prepared = splits.encoded(splits.fit(labels, settings, seed))
    return {"encoder_labels": prepared.encoder_labels, ARRAYS: {f"vectors_{share}": vars(prepared)}}


def table(prepared: PreparedSplits, study: Study, share: float, rate: float, seed: int) -> Result:
    """Table 1: each model on one stream. An encoder that saw the stream's labels fixes them."""
    if share == ALL:
        stream = _stream(study, prepared.train_labels, rate, seed)
    else:
        stream = _stream(study, prepared.train_labels, rate, study.options.seed).reshuffled(seed)
    return {
        name: asdict(prepared.trial(*_shown(name, model, stream)))
        for name, model in _models(study).items()
    }


def epochs(prepared: PreparedSplits, study: Study, rate: float, count: int, seed: int) -> Result:
    """Figure 2: the stream comes again and again, with its labels drawn anew each time."""
    models = _models(study)
    fields = (
        "accuracy",
        "strict_accuracy",
        "certain",
        "certain_accuracy",
        "encoder_labels",
        "stream_labels",
    )
    curves: Result = {name: {field: [] for field in fields} for name in models}
    for epoch in range(count):
        stream = _stream(study, prepared.train_labels, rate, seed * count + epoch)
        for name, model in models.items():
            score = prepared.trial(*_shown(name, model, stream))
            for field in fields:
                curves[name][field].append(getattr(score, field))
    return curves


def order(prepared: PreparedSplits, study: Study, name: str, rate: float, seed: int) -> Result:
    """Beyond the paper: the stream in another order, tested on the way."""
    settings = study.settings("lpart")
    stream = _stream(study, prepared.train_labels, rate, seed, name)
    models: dict[str, Model] = {
        "lpart": Lpart(**vars(settings.lpart)),
        "glart": Glart(**vars(settings.glart)),
        "nearest-mean": NearestMean(),
    }
    return prepared.follow(models, stream)


def _stream(
    study: Study, truths: Sequence[str], rate: float, seed: int, order: str = "shuffled"
) -> Stream:
    if study.name == "nsynth":
        rate = min(1, round(rate * NSYNTH_NOTES) / len(truths))
    return draw_stream(truths, rate, seed, order)


def _models(study: Study) -> dict[str, Model]:
    rules = vars(study.settings("lpart").lpart)
    return {
        "fam": Fam(**rules),
        "labelled-only": Lpart(**rules),
        "lpart": Lpart(**rules),
        "nearest-mean": NearestMean(),
    }


def _shown(name: str, model: Model, stream: Stream) -> tuple[Model, Stream]:
    return model, stream if name == "lpart" else stream.labelled_only()
