import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.evaluation.find_metrics import FindMetrics
from lpart_ros.memory import Prediction
from lpart_ros.sensors.images import Region
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sources.label_files import Span
from lpart_ros.stream.outcomes import Thing


def box(x):
    return Region(x, 0, 100, 100)


def thing(label, x, certain=True):
    return Thing(box(x), Prediction(label=label, certain=certain))


def row(start, end, label, x=None):
    return Span(round(start * SECOND), round(end * SECOND), label, None if x is None else box(x))


def score(truth, frames, taught=()):
    """The frames are a second apart."""
    metrics = FindMetrics(truth)
    for second, things in enumerate(frames):
        metrics.see(second * SECOND)
        metrics.see(second * SECOND, things)
    for second in taught:
        metrics.taught(second * SECOND, second * SECOND)
    return metrics.result()


def counts(result):
    return result["boxes"], result["right"], result["wrong"]


def test_a_find_is_right_by_its_name_and_its_overlap():
    frames = [
        [thing("Mug", 0), thing("pen", 500, certain=False)],
        [thing("mug", 25)],
        [thing("mug", 70)],
        [thing("pen", 0)],
        [thing("mug", 0)],
    ]
    result = score([row(0, 4, "mug", 0)], frames)
    assert counts(result) == (4, 2, 3)
    assert (result["precision"], result["recall"], result["frames"]) == (0.4, 0.5, 5)
    assert result["median_iou"] == pytest.approx((1 + 0.6) / 2)
    assert {name: counts(one) for name, one in result["classes"].items()} == {
        "mug": (4, 2, 2),
        "pen": (0, 0, 1),
    }


def test_several_of_one_name_are_matched_one_to_one():
    truth = [row(0, 1, "mug", 0), row(0, 1, "mug", 60)]
    assert counts(score(truth, [[thing("mug", 40), thing("mug", 110)]])) == (2, 2, 0)
    assert counts(score(truth, [[thing("mug", 30)]])) == (2, 1, 0)
    assert counts(score(truth[:1], [[thing("mug", 0), thing("mug", 5)]])) == (1, 1, 1)


def test_moments_are_a_sample_of_the_frames():
    truth = [row(0.9, 0.9, "mug", 0), row(1.3, 1.3, "mug", 300), row(3, 3, "nothing")]
    result = score([*truth, row(9, 9, "mug", 0)], [[thing("mug", 0)]] * 5)
    assert (counts(result), result["frames"]) == ((1, 1, 1), 2)


def test_a_row_with_no_box_or_that_was_taught_counts_neither_way():
    truth = [row(0, 2, "mug", 0), row(2, 3, "mug"), row(3, 4, "mug", 0), row(3, 4, "nothing", 300)]
    result = score(truth, [[thing("mug", 0)]] * 4, taught=[0])
    assert (counts(result), result["frames"]) == ((1, 1, 0), 3)


def test_with_no_finds_the_recall_is_zero_and_the_rest_unknown():
    result = score([row(0, 1, "mug", 0)], [[]])
    assert (result["precision"], result["recall"], result["median_iou"]) == (None, 0, None)


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 300)), min_size=1, max_size=8))
def test_the_truth_itself_scores_perfectly_in_any_order(things):
    result = score([row(0, 0, *one) for one in things], [[thing(*one) for one in things[::-1]]])
    assert (result["precision"], result["recall"], result["median_iou"]) == (1, 1, 1)
