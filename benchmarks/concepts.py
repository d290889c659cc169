"""Sets the concept graph beside label-only baselines, on the same features and labels.

It also switches each part of the graph off, teaches the classes one after another, and answers
the learner's questions. The best baseline is chosen on the test split, and may refit in batch.
"""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

from lpart_ros.arrays import unit
from lpart_ros.cli import options
from lpart_ros.encoders import load_encoder
from lpart_ros.evaluation.splits import PreparedSplits
from lpart_ros.memory import ConceptGraph
from lpart_ros.recognition.records import Sample
from lpart_ros.sources.datasets import open_dataset
from lpart_ros.sources.datasets.streams import Stream, draw_stream
from lpart_ros.stream.outcomes import Seen
from lpart_ros.stream.questions import QuestionSelector

ABLATIONS = {
    "no diffusion": {"diffusion": 0},
    "no time links": {"time_weight": 0},
    "no metric": {"learn_metric": False},
    "no balance": {"balance": 0},
}
ASKING = 3000  # The most samples of a stream with questions.


def baselines(prepared: PreparedSplits, stream: Stream) -> Iterator[tuple[str, float]]:
    """Yield each baseline's accuracy, on the features as they are and centred at unit length."""
    known = stream.labelled_only()
    x, y, classes = prepared.train[known.order], known.labels, len(set(known.labels))
    centred = unit(x - x.mean(0)), unit(prepared.test - x.mean(0))
    for suffix, (train, test) in {"": (x, prepared.test), ", unit": centred}.items():
        models = {"1-NN": KNeighborsClassifier(1), "logistic": LogisticRegression(C=100)}
        if len(y) > classes:
            models["class mean"] = NearestCentroid()
            models["LDA"] = LinearDiscriminantAnalysis("lsqr", 0.5, np.ones(classes) / classes)
        for name, model in models.items():
            yield name + suffix, model.fit(train, y).score(test, prepared.test_labels)


def dealt(prepared: PreparedSplits, each: int, seed: int, in_order: bool) -> Stream:
    """Return one class after another, with so many labels each. `in_order` keeps files' order."""
    rng, truths = np.random.default_rng(seed), np.array(prepared.train_labels)
    runs = [np.flatnonzero(truths == name) for name in rng.permutation(np.unique(truths))]
    named = {index for run in runs for index in rng.choice(run, each, replace=False)}
    order = np.concatenate(runs if in_order else [rng.permutation(run) for run in runs])
    return Stream(order, [prepared.train_labels[i] if i in named else None for i in order])


def answering(prepared: PreparedSplits, stream: Stream, questions: int) -> float:
    """Return the accuracy when a stream's only labels are the answers to so many questions."""
    memory, asker = ConceptGraph(), QuestionSelector((len(stream.order) - 1) // questions)
    for stamp, index in enumerate(stream.order):
        sample = Sample(str(index), "", stamp, "", prepared.train[index], "", np.zeros(0, np.uint8))
        seen = Seen(sample, memory.predict_one(sample.vector))
        asker.see(seen, lambda one: memory.influence(one.vector))
        memory.learn_one(sample.vector, stamp=0)
        for question in asker.reach(stamp) if questions else ():
            asked = question.sample
            memory.teach(asked.vector, prepared.train_labels[int(asked.id)], asked.id)
            questions -= 1
    return prepared.score(memory, stream).accuracy


def compare(prepared: PreparedSplits, stream: Stream) -> dict[str, float]:
    """Return the figures of one stream."""
    memory = ConceptGraph()
    score = prepared.trial(memory, stream)
    answers = memory.predict_many(prepared.test)
    confidence = np.array([answer.confidence for answer in answers])
    excess = confidence - (np.array([answer.label for answer in answers]) == prepared.test_labels)
    figures = {
        "graph": score.accuracy,
        "calibration error": abs(np.bincount((9.99 * confidence).astype(int), excess)).sum()
        / len(excess),
        "certain": score.certain,
        "right when certain": score.certain_accuracy or 0,
        "labels only": prepared.trial(ConceptGraph(), stream.labelled_only()).accuracy,
    }
    for name, changes in ABLATIONS.items():
        figures[name] = prepared.trial(ConceptGraph(**changes), stream).accuracy
    return figures | {f"baseline {name}": value for name, value in baselines(prepared, stream)}


def orders(prepared: PreparedSplits, labels: int, seed: int) -> dict[str, float]:
    """Return the accuracy class by class and shuffled, with the same labels."""
    stream = dealt(prepared, labels // len(set(prepared.train_labels)), seed, in_order=False)
    streams = {"class by class": stream, "shuffled": stream.reshuffled(seed)}
    return {name: prepared.trial(ConceptGraph(), one).accuracy for name, one in streams.items()}


def asking(prepared: PreparedSplits, labels: int, seed: int) -> dict[str, float]:
    """Return the accuracy of random labels, and of half as many answers."""
    picks = np.random.default_rng(seed).permutation(len(prepared.train))[:ASKING]
    short = replace(
        prepared,
        train=prepared.train[picks],
        train_labels=[prepared.train_labels[i] for i in picks],
    )
    stream = draw_stream(short.train_labels, labels / len(picks), seed)
    return {
        "at random": short.trial(ConceptGraph(), stream).accuracy,
        "half as many answers": answering(short, stream, labels // 2),
    }


def main() -> None:
    """Print the mean figures for each number of labels."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="a data set, as for `lpart eval`")
    parser.add_argument("--root", default="")
    parser.add_argument("--labels", type=int, nargs="+", default=[30], metavar="COUNT")
    parser.add_argument("--video", action="store_true", help="each class's files are one video")
    parser.add_argument("--trials", type=int, default=5)
    options.add_settings(parser)
    args = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")
    settings, dataset = options.read_settings(args), open_dataset(args.source, args.root)
    prepared = PreparedSplits.read(
        dataset, load_encoder(settings, dataset.kind), settings, progress=True
    )
    truths = prepared.train_labels

    def trial(labels: int, seed: int) -> dict[str, float]:
        if args.video:
            return compare(
                prepared, dealt(prepared, labels // len(set(truths)), seed, in_order=True)
            )
        figures = compare(prepared, draw_stream(truths, labels / len(truths), seed))
        return figures | orders(prepared, labels, seed) | asking(prepared, labels, seed)

    for labels in args.labels:
        runs = [trial(labels, seed) for seed in range(args.trials)]
        means = {name: np.mean([run[name] for run in runs]) for name in runs[0]}
        best = max((name for name in means if name.startswith("baseline")), key=means.__getitem__)
        print(f"{dataset.name}, {labels} labels, {args.trials} trials")
        for name in [best, *(name for name in means if not name.startswith("baseline"))]:
            print(f"  {name:28} {means[name]:.1%}", flush=True)


if __name__ == "__main__":
    main()
