import numpy as np
import pytest
from sklearn.neighbors import NearestCentroid

from lpart_ros.evaluation.baselines import NearestMean
from lpart_ros.evaluation.classifier import Classifier
from lpart_ros.evaluation.metrics import Score, average, forgetting
from lpart_ros.evaluation.splits import Splits
from lpart_ros.memory import Prediction
from lpart_ros.settings import load_preset
from lpart_ros.sources.datasets import open_dataset
from lpart_ros.sources.datasets.streams import draw_stream
from support.inputs import blobs


def test_the_nearest_mean_agrees_with_scikit_learn():
    xs, _, labels = blobs(0, spread=0.3, rate=0.3)
    ours, named = NearestMean(), [label is not None for label in labels]
    ours.learn_many(xs[:100], labels[:100])
    ours.learn_many(xs[100:], labels[100:])
    expected = NearestCentroid().fit(xs[named], list(filter(None, labels))).predict(xs)
    assert [answer.label for answer in ours.predict_many(xs)] == expected.tolist()


@pytest.mark.parametrize("rehearse", [False, True])
def test_the_classifier_learns_from_the_labels_alone(rehearse):
    settings = load_preset("arlet", {"train.batch_size": 16})
    splits = Splits.read(open_dataset("digits"), settings)

    def accuracy(rate):
        model = Classifier(splits.train.input, "0123456789", settings, 0, rehearse)
        return splits.pictures().trial(model, draw_stream(splits.train.labels, rate, 0)).accuracy

    assert accuracy(0) < 0.2 < 0.7 < accuracy(0.5)


def test_a_score_tells_guesses_from_answers():
    answers = [
        Prediction("a", certain=True, scarcity=0),
        Prediction("a"),
        Prediction("b"),
        Prediction(),
    ]
    score = Score.of(answers, "aaaa", nodes=1, encoder_labels=2, stream_labels=3)
    assert (score.accuracy, score.strict_accuracy) == (0.5, 0.25)
    assert (score.certain, score.certain_accuracy) == (0.25, 1)


def test_forgetting_is_the_fall_from_each_classs_best():
    right = np.array([[1, 1, 0, 0], [1, 0, 1, 1]], bool)
    assert forgetting(right, np.array(list("aabb"))) == 0.25


def test_results_are_averaged_field_by_field():
    trials = [
        {"m": {"accuracy": 0.2, "curve": [1, None]}},
        {"m": {"accuracy": 0.4, "curve": [3, 5]}},
    ]
    mean = average(trials)["m"]
    assert (mean["curve"], mean["trials"]) == ([2, 5], 2)
    assert (mean["accuracy"], mean["accuracy_std"]) == pytest.approx((0.3, 0.02**0.5))
