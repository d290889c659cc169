"""The ARLET paper's experiments, one trial a function. Only the stream's labels are ever seen."""

from __future__ import annotations

from dataclasses import asdict, replace

import numpy as np

from lpart_ros.arrays import Indices
from lpart_ros.datasets.streams import Stream, draw_stream
from lpart_ros.encoders.vae import Vae
from lpart_ros.evaluation.baselines import MovingMean, NearestMean
from lpart_ros.evaluation.classifier import Classifier
from lpart_ros.evaluation.papers.runner import Result
from lpart_ros.evaluation.papers.study import Study
from lpart_ros.evaluation.splits import Bench, Model
from lpart_ros.learning.arlet import Arlet
from lpart_ros.learning.assembly import fit_encoder
from lpart_ros.memory import Glart

ABLATIONS = {
    "no L_f": "arlet.elbo_weight",
    "no L_inter": "arlet.inter_weight",
    "no L_intra": "arlet.intra_weight",
    "no rehearsal": "train.label_weight",
}
GALLERY = 2000


def classifiers(study: Study, rate: float, seed: int) -> Result:
    """Table 1: the classifier, as in the paper and with our rehearsal."""
    bench, stream = study.splits("arlet").pictures(), _stream(study, rate, seed)
    return {
        name: asdict(bench.trial(_classifier(study, seed, rehearse), stream))
        for name, rehearse in (("classifier", False), ("classifier-rehearsing", True))
    }


def vae_glart(study: Study, rate: float, seed: int) -> Result:
    """Table 1: one epoch trains the VAE, and a second pass clusters."""
    settings, stream = study.settings("glart", **{"train.min_steps": 1}), _stream(study, rate, seed)
    examples = study.splits("arlet").train.examples(stream.labels_by_index())
    encoder = fit_encoder(examples, settings, seed)
    return _second_pass(study, "vae-glart", encoder, stream, f"{rate}_{seed}")


def arlet(study: Study, rate: float, seed: int, without: str = "") -> Result:
    """Table 1: ARLET after its one pass, and after the paper's second pass."""
    splits, stream = study.splits("arlet"), _stream(study, rate, seed)
    model = Arlet(
        splits.train.input, study.settings("arlet", **({without: 0} if without else {})), seed
    )
    one_pass = asdict(splits.pictures().trial(model, stream))
    encoder, tag = model.freeze(splits.train.best), f"{rate}_{seed}{without}"
    return {"arlet-one-pass": one_pass, **_second_pass(study, "arlet", encoder, stream, tag)}


def order(study: Study, name: str, rate: float, seed: int) -> Result:
    """Beyond the paper: the stream in another order, tested on the way."""
    splits, stream = study.splits("arlet"), _stream(study, rate, seed, name)
    bench = splits.pictures()
    picks = _some_tests(bench)
    bench = replace(
        bench, test=bench.test[picks], test_labels=[bench.test_labels[i] for i in picks]
    )
    model = Arlet(splits.train.input, study.settings("arlet"), seed)
    models: dict[str, Model] = {
        "arlet-one-pass": model,
        "arlet-nearest-mean": MovingMean(model),
        "classifier": _classifier(study, seed, rehearse=False),
    }
    return bench.follow(models, stream)


def _stream(study: Study, rate: float, seed: int, order: str = "shuffled") -> Stream:
    return draw_stream(study.splits("arlet").train.labels, rate, seed, order)


def _some_tests(bench: Bench) -> Indices:
    return np.random.default_rng(0).permutation(len(bench.test))[:GALLERY]


def _classifier(study: Study, seed: int, rehearse: bool) -> Classifier:
    train = study.splits("arlet").train
    return Classifier(
        train.input, sorted(set(train.labels)), study.settings("arlet"), seed, rehearse
    )


def _second_pass(study: Study, name: str, encoder: Vae, stream: Stream, tag: str) -> Result:
    """Cluster with the encoder frozen. Keep what Figures 2 and 3 show."""
    splits = study.splits("arlet")
    bench, memory = splits.encoded(encoder), Glart(**vars(study.settings("glart").glart))
    score = bench.trial(memory, stream)
    picks = _some_tests(bench)
    labels = np.array(bench.test_labels)[picks]
    shown = picks[np.unique(labels, return_index=True)[1]]
    study.save_arrays(
        f"{name}_{tag}",
        vectors=bench.test[picks],
        labels=labels,
        pictures=splits.test.best[shown],
        reconstructions=encoder.decode(memory.winners(bench.test[shown]).means),
    )
    return {name: asdict(score), f"{name}-nearest-mean": asdict(bench.trial(NearestMean(), stream))}
