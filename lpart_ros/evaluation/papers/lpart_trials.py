"""The LPART paper's experiments, one trial a function."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache

from lpart_ros.datasets.streams import Stream, draw_stream
from lpart_ros.evaluation.baselines import NearestMean
from lpart_ros.evaluation.papers.published import NSYNTH_NOTES
from lpart_ros.evaluation.papers.runner import Result
from lpart_ros.evaluation.papers.study import Study
from lpart_ros.evaluation.splits import Bench, Model
from lpart_ros.learning.assembly import fit_encoder
from lpart_ros.memory import Fam, Glart, Lpart

ALL = 1.0
"""The share of the labels that the paper's encoder sees."""


def encoder(study: Study, share: float) -> Result:
    """Train an encoder on a share of the labels, and keep its vectors for the other trials."""
    # Scarce labels are rehearsed in every step, so one epoch shows them often enough.
    chosen = share == ALL or "train.epochs" in dict(study.options.changes)
    settings = study.settings("lpart", **({} if chosen else {"train.epochs": 1}))
    splits, seed = study.splits("lpart"), study.options.seed
    truths = splits.train.labels
    labels = truths if share == ALL else _stream(study, truths, share, seed).labels_by_index()
    trained = fit_encoder(splits.train.examples(labels), settings, seed)
    study.save_arrays(f"vectors_{share}", **vars(splits.encoded(trained)))
    return {"encoder_labels": trained.labels}


def table(study: Study, share: float, rate: float, seed: int) -> Result:
    """Table 1: each model on one stream. An encoder that saw the stream's labels fixes them."""
    bench = load_bench(study, share)
    if share == ALL:
        stream = _stream(study, bench.train_labels, rate, seed)
    else:
        stream = _stream(study, bench.train_labels, rate, study.options.seed).reshuffled(seed)
    return {
        name: asdict(bench.trial(*_shown(name, model, stream)))
        for name, model in _models(study).items()
    }


def epochs(study: Study, rate: float, count: int, seed: int) -> Result:
    """Figure 2: the stream comes again and again, with its labels drawn anew each time."""
    bench, models = load_bench(study, ALL), _models(study)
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
        stream = _stream(study, bench.train_labels, rate, seed * count + epoch)
        for name, model in models.items():
            score = bench.trial(*_shown(name, model, stream))
            for field in fields:
                curves[name][field].append(getattr(score, field))
    return curves


def order(study: Study, name: str, rate: float, seed: int) -> Result:
    """Beyond the paper: the stream in another order, tested on the way."""
    bench, settings = load_bench(study, ALL), study.settings("lpart")
    stream = _stream(study, bench.train_labels, rate, seed, name)
    models: dict[str, Model] = {
        "lpart": Lpart(**vars(settings.lpart)),
        "glart": Glart(**vars(settings.glart)),
        "nearest-mean": NearestMean(),
    }
    return bench.follow(models, stream)


@lru_cache(maxsize=1)
def load_bench(study: Study, share: float) -> Bench:
    """Return the vectors that `encoder` kept."""
    arrays = study.load_arrays(f"vectors_{share}")
    return Bench(**{name: a if a.ndim == 2 else a.tolist() for name, a in arrays.items()})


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
