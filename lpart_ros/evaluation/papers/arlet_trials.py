"""The ARLET paper's experiments, one trial a function. Only the stream's labels are ever seen."""

from __future__ import annotations

from dataclasses import asdict, replace

import numpy as np

from lpart_ros.arrays import Indices
from lpart_ros.encoders.arlet import Arlet
from lpart_ros.encoders.vae import Vae
from lpart_ros.evaluation.baselines import MovingMean, NearestMean
from lpart_ros.evaluation.classifier import Classifier
from lpart_ros.evaluation.papers.runner import ARRAYS, Result
from lpart_ros.evaluation.papers.study import Study
from lpart_ros.evaluation.splits import Model, PreparedSplits, Splits, second_memory
from lpart_ros.memory import Glart
from lpart_ros.sources.datasets.streams import Stream, draw_stream

ABLATIONS = {
    "no L_f": "arlet.elbo_weight",
    "no L_inter": "arlet.inter_weight",
    "no L_intra": "arlet.intra_weight",
    "no rehearsal": "train.label_weight",
}
GALLERY = 2000


def classifiers(splits: Splits, study: Study, rate: float, seed: int) -> Result:
    """Table 1: the classifier, as in the paper and with our rehearsal."""
    prepared, stream = splits.pictures(), draw_stream(splits.train.labels, rate, seed)
    return {
        name: asdict(prepared.trial(_classifier(splits, study, seed, rehearse), stream))
        for name, rehearse in (("classifier", False), ("classifier-rehearsing", True))
    }


def vae_glart(splits: Splits, study: Study, rate: float, seed: int) -> Result:
    """Table 1: one epoch trains the VAE, and a second pass clusters."""
    settings = study.settings("glart", **{"train.min_steps": 1})
    stream = draw_stream(splits.train.labels, rate, seed)
    encoder = splits.fit(stream.labels_by_index(), settings, seed)
    memory = Glart(**vars(settings.glart))
    return _second_pass(splits, "vae-glart", encoder, memory, stream, f"{rate}_{seed}")


def arlet(splits: Splits, study: Study, rate: float, seed: int, without: str = "") -> Result:
    """Table 1: ARLET after its one pass, and after the paper's second pass."""
    settings = study.settings("arlet", **({without: 0} if without else {}))
    stream = draw_stream(splits.train.labels, rate, seed)
    model = Arlet(splits.train.input, settings, seed)
    one_pass = asdict(splits.pictures().trial(model, stream))
    encoder, tag = model.freeze(splits.train.best), f"{rate}_{seed}{without}"
    second = _second_pass(splits, "arlet", encoder, second_memory(settings), stream, tag)
    return {"arlet-one-pass": one_pass, **second}


def order(splits: Splits, study: Study, name: str, rate: float, seed: int) -> Result:
    """Beyond the paper: the stream in another order, tested on the way."""
    prepared, stream = splits.pictures(), draw_stream(splits.train.labels, rate, seed, name)
    picks = _some_tests(prepared)
    prepared = replace(
        prepared, test=prepared.test[picks], test_labels=[prepared.test_labels[i] for i in picks]
    )
    model = Arlet(splits.train.input, study.settings("arlet"), seed)
    models: dict[str, Model] = {
        "arlet-one-pass": model,
        "arlet-nearest-mean": MovingMean(model),
        "classifier": _classifier(splits, study, seed, rehearse=False),
    }
    return prepared.follow(models, stream)


def _some_tests(prepared: PreparedSplits) -> Indices:
    return np.random.default_rng(0).permutation(len(prepared.test))[:GALLERY]


def _classifier(splits: Splits, study: Study, seed: int, rehearse: bool) -> Classifier:
    classes = sorted(set(splits.train.labels))
    return Classifier(splits.train.input, classes, study.settings("arlet"), seed, rehearse)


def _second_pass(
    splits: Splits, name: str, encoder: Vae, memory: Glart, stream: Stream, tag: str
) -> Result:
    """Cluster with the encoder frozen. Keep what Figures 2 and 3 show."""
    prepared = splits.encoded(encoder)
    score = prepared.trial(memory, stream)
    picks = _some_tests(prepared)
    labels = np.array(prepared.test_labels)[picks]
    shown = picks[np.unique(labels, return_index=True)[1]]
    arrays = {
        "vectors": prepared.test[picks],
        "labels": labels,
        "pictures": splits.test.best[shown],
        "reconstructions": encoder.decode(memory.winners(prepared.test[shown]).means),
    }
    return {
        name: asdict(score),
        f"{name}-nearest-mean": asdict(prepared.trial(NearestMean(), stream)),
        ARRAYS: {f"{name}_{tag}": arrays},
    }
