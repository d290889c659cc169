"""The papers' protocol: stream the training split once, then score the test split."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from lpart_ros.encoders import load_encoder
from lpart_ros.errors import SettingError
from lpart_ros.evaluation.metrics import Score
from lpart_ros.evaluation.parallel import Workers
from lpart_ros.evaluation.report_data import ReportData, follow
from lpart_ros.evaluation.splits import Model, PreparedSplits, Splits, second_memory
from lpart_ros.memory import build_memory
from lpart_ros.progress import progress_bar
from lpart_ros.settings import ARLET, ORDERS, Settings
from lpart_ros.sources.datasets import Dataset
from lpart_ros.sources.datasets.pictures import thumbnail
from lpart_ros.sources.datasets.streams import Stream, draw_stream


@dataclass(frozen=True)
class Plan:
    """How a data set is streamed."""

    rate: float
    seeds: Sequence[int]
    order: str = ORDERS[0]
    encoder_labels: str | None = None
    """`all`, `stream` or `none`. None does as the preset's paper did."""

    def stream(self, truths: Sequence[str], seed: int) -> Stream:
        """Return one trial's stream."""
        return draw_stream(truths, self.rate, seed, self.order)


def evaluate_dataset(
    dataset: Dataset, settings: Settings, plan: Plan, workers: Workers, watch: bool = False
) -> tuple[list[Score], ReportData | None]:
    """Return one score a seed and, with `watch`, the first trial's data for a report."""
    dataset = dataset.with_test()
    data = _read(dataset, settings, plan)
    trials = [
        partial(_trial, data, settings, plan, seed, watch and not index, workers.is_serial)
        for index, seed in enumerate(plan.seeds)
    ]
    scores, (report_data, *_) = zip(*workers.map(trials, progress=True), strict=True)
    picture = partial(thumbnail, dataset.test, settings)
    return list(scores), report_data and replace(report_data, picture=picture)


def _read(dataset: Dataset, settings: Settings, plan: Plan) -> PreparedSplits | Splits:
    """Return what the trials share: vectors, or pictures if each trial trains its own encoder."""
    is_arlet = settings.encoder == ARLET
    fixed = load_encoder(settings, dataset.kind) if settings.encoder not in ("", ARLET) else None
    if plan.encoder_labels and (fixed or (is_arlet and plan.encoder_labels != "stream")):
        whose = "a given encoder's" if fixed else "ARLET's"
        raise SettingError(f"{whose} labels cannot be chosen; leave out --encoder-labels")
    if fixed:
        return PreparedSplits.read(dataset, fixed, settings, progress=True)
    splits = Splits.read(dataset, settings, progress=True)
    seen = plan.encoder_labels or ("all" if settings.train.loss == "pair" else "stream")
    if is_arlet or seen == "stream":
        return splits
    labels = [truth if seen == "all" else None for truth in splits.train.labels]
    return splits.encoded(splits.fit(labels, settings, plan.seeds[0], progress=True))


def _trial(
    data: PreparedSplits | Splits,
    settings: Settings,
    plan: Plan,
    seed: int,
    watch: bool,
    progress: bool,
) -> tuple[Score, ReportData | None]:
    if isinstance(data, PreparedSplits):
        return _stream(data, build_memory(settings), plan.stream(data.train_labels, seed), watch)
    stream = plan.stream(data.train.labels, seed)
    if settings.encoder == ARLET:
        return _arlet_trial(data, settings, stream, seed, watch, progress)
    encoder = data.fit(stream.labels_by_index(), settings, seed, progress)
    return _stream(data.encoded(encoder), build_memory(settings), stream, watch)


def _arlet_trial(
    splits: Splits, settings: Settings, stream: Stream, seed: int, watch: bool, progress: bool
) -> tuple[Score, ReportData | None]:
    from lpart_ros.encoders.arlet import Arlet

    arlet, prepared = Arlet(splits.train.input, settings, seed), splits.pictures()
    if watch and settings.arlet.passes == 1:
        return _stream(prepared, arlet, stream, watch)
    for part in progress_bar(stream.parts(100), f"streaming on {arlet.hardware}", progress):
        arlet.learn_many(prepared.train[part.order], part.labels)
    if settings.arlet.passes == 1:
        return prepared.score(arlet, stream), None
    frozen = splits.encoded(arlet.freeze(prepared.train))
    return _stream(frozen, second_memory(settings), stream, watch)


def _stream(
    prepared: PreparedSplits, model: Model, stream: Stream, watch: bool
) -> tuple[Score, ReportData | None]:
    if not watch:
        return prepared.trial(model, stream), None
    report_data = follow(prepared, model, stream)
    return prepared.score(model, stream), report_data
