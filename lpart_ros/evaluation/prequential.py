"""The protocol for a bag, which has no test split: each label first tests, and then teaches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from lpart_ros.arrays import Pixels
from lpart_ros.encoders import Encoder, build_encoder, fit_encoder, load_encoder
from lpart_ros.encoders.devices import use_one_thread
from lpart_ros.errors import InputError
from lpart_ros.evaluation.metrics import Score, rights
from lpart_ros.evaluation.parallel import Workers
from lpart_ros.evaluation.portable import PortableEncoder
from lpart_ros.evaluation.report_data import OURS, Curves, ReportData, baselines
from lpart_ros.learner import Learner
from lpart_ros.memory import Prediction
from lpart_ros.progress import progress_bar
from lpart_ros.recognition.records import Capture, Sample, diverse
from lpart_ros.settings import ARLET, Settings
from lpart_ros.sources.bags import Bag
from lpart_ros.sources.bags.examples import bag_examples
from lpart_ros.sources.bags.playing import play
from lpart_ros.sources.bags.storage import METADATA, bag_files
from lpart_ros.stream.pipeline import Pipeline


class _PrequentialLearner(Learner):
    """A learner that scores every label first, and is then taught some of them."""

    def __init__(
        self, encoder: Encoder, settings: Settings, passes: Iterator[bool], is_watched: bool
    ) -> None:
        super().__init__(encoder, replace(settings, learn=True))
        self._passes = passes
        self._before: WeakKeyDictionary[Sample, tuple[Prediction, int]] = WeakKeyDictionary()
        self._taught_at: WeakKeyDictionary[Sample, int] = WeakKeyDictionary()
        self.predictions: list[Prediction] = []
        self.truths: list[str] = []
        self._pictures: list[Pixels] = []
        self._baselines = baselines() if is_watched else {}
        self._guesses: dict[str, list[Prediction]] = {name: [] for name in self._baselines}
        self.samples = self.given = self.taught = 0

    def predict(self, sample: Sample) -> Prediction:
        self._before[sample] = super().predict(sample), self.taught
        return self._before[sample][0]

    def influence(self, sample: Sample) -> float:
        return 1.0

    def learn(self, sample: Sample) -> None:
        if sample not in self._before:
            self.predict(sample)
        self.samples += 1
        super().learn(sample)

    def teach(
        self,
        samples: Sequence[Sample],
        text: str,
        captures: Sequence[Capture] = (),
        robot: str = "",
    ) -> str:
        for box in (sample for sample in samples if sample not in self._before):
            self.predict(box)
        # What was predicted after another label within this span is no test.
        horizon = min(self._taught_at.get(sample, self.taught) for sample in samples)
        if fair := [sample for sample in samples if self._before[sample][1] <= horizon]:
            (typical,) = diverse(fair, 1)
            self.predictions.append(self._before[typical][0])
            self.truths.append(text)
            for name, baseline in self._baselines.items():
                self._guesses[name] += baseline.predict_many(typical.vector[None])
            if self._baselines:
                self._pictures.append(typical.picture[::-1] if typical.sound else typical.picture)
        self.given += 1
        if not next(self._passes, True):
            return ""
        for sample in samples:
            self._taught_at.setdefault(sample, self.taught)
        self.taught += 1
        for baseline in self._baselines.values():
            vectors = np.array([sample.vector for sample in diverse(samples)])
            baseline.learn_many(vectors, [text] * len(vectors))
        return super().teach(samples, text, captures, robot)

    def report_data(self) -> ReportData:
        """Return what it saw. A curve is the share of the labels so far that were predicted."""
        counts = range(1, len(self.truths) + 1)
        curves: Curves = {
            name: list(zip(counts, rights(guesses, self.truths).cumsum() / counts, strict=True))
            for name, guesses in ({OURS: self.predictions} | self._guesses).items()
        }
        report_data = ReportData.of(self.memory, self.predictions, self.truths, curves)
        return replace(report_data, picture=self._pictures.__getitem__)


@dataclass(frozen=True)
class _Experiment:
    """What a bag's trials share. The bag's files stay where they are."""

    bag: Bag
    sizes: dict[Path, int]
    settings: Settings
    encoder: PortableEncoder | None
    """None: each trial has its own ARLET."""

    def play(
        self, passes: Iterable[bool], seed: int, watch: bool, progress: bool
    ) -> tuple[Score, _PrequentialLearner]:
        """Run one trial, in which the labels that `passes` refuses are not taught."""
        bag, settings = self.bag, self.settings
        if _sizes(bag) != self.sizes:
            raise InputError(f"it lacks the bag {bag.path}, or has another; copy it to that path")
        encoder = self.encoder.get() if self.encoder else build_encoder(settings, bag.kind, seed)
        use_one_thread()
        learner = _PrequentialLearner(encoder, settings, iter(passes), watch)
        pipeline = Pipeline(learner, settings, bag.topic)
        for _ in play(progress_bar(bag, "playing", progress), pipeline):
            pass
        if not learner.truths:
            raise InputError(f"no label in {bag.path} matches a sample, so nothing can be scored")
        counts = {"nodes": len(learner.memory), "encoder_labels": encoder.labels}
        return Score.of(
            learner.predictions, learner.truths, stream_labels=learner.taught, **counts
        ), learner


def evaluate_bag(
    bag: Bag,
    settings: Settings,
    rate: float | None,
    seeds: Sequence[int],
    workers: Workers,
    watch: bool = False,
) -> tuple[list[Score], ReportData | None]:
    """Return one score a seed and, with `watch`, the first trial's data for a report.

    Labels beyond `rate` of the samples are scored but not taught. To count both, the bag is first
    played whole, in this process.
    """
    if not bag.label_count:
        raise InputError(f"{bag.path} has no labels to score; give --label-topic or --label-file")
    experiment = _Experiment(bag, _sizes(bag), settings, _encoder(bag, settings, seeds[0]))
    ((whole, learner),) = Workers().map(
        [partial(experiment.play, (), seeds[0], watch, progress=True)]
    )
    limit = learner.given if rate is None else round(rate * learner.samples)
    trials = {}
    for seed in seeds:
        passes = np.random.default_rng(seed).permutation(learner.given) < limit
        if not passes.all() or (seed != seeds[0] and settings.encoder == ARLET):
            is_watched = watch and seed == seeds[0]
            trials[seed] = partial(_trial, experiment, passes, seed, is_watched, workers.is_serial)
    played = dict(zip(trials, workers.map(list(trials.values()), progress=True), strict=True))
    same = whole, learner.report_data() if watch else None
    scores, (report_data, *_) = zip(*(played.get(seed, same) for seed in seeds), strict=True)
    return list(scores), report_data


def _trial(
    experiment: _Experiment, passes: Iterable[bool], seed: int, watch: bool, progress: bool
) -> tuple[Score, ReportData | None]:
    score, learner = experiment.play(passes, seed, watch, progress)
    return score, learner.report_data() if watch else None


def _encoder(bag: Bag, settings: Settings, seed: int) -> PortableEncoder | None:
    """With no encoder set, train one on the bag without its labels, since they are the test."""
    if settings.encoder == ARLET:
        return None
    if settings.encoder:
        return PortableEncoder(load_encoder(settings, bag.kind), settings)
    unlabelled = bag_examples(bag, settings, 0, seed, progress=True)
    return PortableEncoder(fit_encoder(unlabelled, settings, seed, progress=True), settings)


def _sizes(bag: Bag) -> dict[Path, int]:
    path = bag.path.parent if bag.path.name == METADATA else bag.path
    return {file: file.stat().st_size for file in ([path] if path.is_file() else bag_files(path))}
