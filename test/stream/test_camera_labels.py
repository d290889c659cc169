"""Which frame a label lands on."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.sensors.images import Region
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream.outcomes import Label, Refused, Seen, Taught
from support.driver import Driver
from support.inputs import PERIOD, START, flat, image


def at(number):
    return START + round(number * PERIOD)


def film(colours, first=0, **settings):
    driver = Driver("image", **settings)
    for number, colour in enumerate(colours, first):
        driver.frame(colour, at(number))
    return driver


def test_a_frame_is_predicted_before_it_is_taught():
    driver = film(["red"])
    (taught,) = driver.label(Label(" mug\n"))
    driver.frame("red", at(1))
    assert (taught.label, taught.stamp, taught.frame_id, taught.error) == (
        "mug",
        at(0),
        "sensor",
        "",
    )
    assert [event.prediction.label for event in driver.of(Seen)] == [None, "mug"]


def test_each_label_has_its_own_id_and_a_rerun_repeats_them():
    def ids():
        driver = film(["red"])
        return [driver.label(Label("mug"))[0].id for _ in range(3)]

    assert len(set(ids())) == 3
    assert ids() == ids()


def test_a_label_may_be_30_seconds_late_but_no_more():
    driver = film(["green"] * 20 + ["red"] + ["blue"] * 300)
    assert driver.label(Label("mug", at(20)))[0].stamp == at(20)
    assert driver.certain("red", "green", "blue") == ["mug", None, None]
    assert "late" in driver.label(Label("pen", at(0)))[0].error


def test_a_label_for_the_frame_that_was_just_forgotten_is_not_put_on_the_next():
    driver = film(["red"] + ["blue"] * 312)
    assert "late" in driver.label(Label("mug", at(0)))[0].error
    assert driver.label(Label("pen", at(1)))[0].stamp == at(1)


@pytest.mark.parametrize("earlier", [0, 1, 5])
def test_a_label_may_come_before_its_frame(earlier):
    driver = film(["blue"] * earlier)
    assert driver.label(Label("mug", at(earlier))) == []
    seen, taught = driver.frame("red", at(earlier))
    assert (seen.prediction.label, taught.stamp) == (None, at(earlier))
    assert driver.certain("red", "blue") == ["mug", None]


@pytest.mark.parametrize(("moment", "frame"), [(2.4, 2), (2.6, 3), (5.4, 4), (18.6, 20), (-1.4, 0)])
def test_a_label_takes_the_nearest_frame_within_one_and_a_half_periods(moment, frame):
    driver = film(["red"] * 5)
    driver.frame("blue", at(20))
    assert driver.label(Label("mug", at(moment)))[0].stamp == at(frame)


@pytest.mark.parametrize("moment", [5.6, 12, 18.4, -1.6, -5000])
def test_a_label_that_matches_nothing_is_refused(moment):
    driver = film(["red"] * 5)
    driver.frame("blue", at(20))
    (answer,) = driver.label(Label("mug", at(moment)))
    assert "no frame matches" in answer.error
    assert not answer.id
    assert driver.certain("red", "blue") == [None, None]


def test_a_label_is_answered_when_the_camera_has_stopped():
    driver = film(["red"] * 5)
    assert driver.label(Label("near", at(4.2))) == driver.label(Label("far", at(50))) == []
    assert [(t.label, t.stamp, t.error) for t in driver.wait(2)] == [("near", at(4), "")]
    assert "no frame matches" in driver.wait(30)[0].error
    assert "no frame from the last 30 s" in driver.label(Label("stale"))[0].error


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        (Label("  "), "empty"),
        (Label("mug", at(10_000)), "ahead"),
        (Label("mug", duration=-1), "duration"),
        (Label("mug", region=Region(50, 0, 2, 2)), "region"),
        (Label("mug", sample_id="unknown"), "id"),
    ],
)
def test_a_bad_label_is_refused_at_once(label, cause):
    driver = film(["red"])
    assert cause in driver.label(label)[0].error
    assert driver.certain("red") == [None]


def test_a_label_with_no_frame_yet_is_refused():
    assert "no frame" in film([]).label(Label("mug"))[0].error


def test_a_label_can_name_a_sample_by_its_id():
    driver = film(["red", "blue"])
    assert driver.label(Label("mug", sample_id=driver.of(Seen)[0].sample.id))[0].stamp == at(0)


def test_only_the_newest_frame_is_encoded_and_a_label_still_finds_a_skipped_one():
    driver = film([])
    for number, colour in enumerate(["green", "red", "blue"]):
        driver.pipeline.receive(image(flat(colour), at(number)), at(number))
    assert [event.sample.stamp for event in driver.wait(0)] == [at(2)]
    assert driver.encoder.encoded == 1
    assert [type(event) for event in driver.label(Label("mug", at(1)))] == [Taught]
    assert driver.certain("green", "red", "blue") == [None, "mug", None]


def test_skipped_frames_are_kept_within_the_budget():
    driver = film(["red"] * 10, max_rate=1, frame_budget=3.5 * flat("red").nbytes / 1e6)
    errors = [driver.label(Label("mug", at(number)))[0].error for number in range(10)]
    assert ["frame_budget" in error for error in errors] == [False] + [True] * 6 + [False] * 3


def test_max_rate_goes_by_the_stamps():
    assert [e.sample.stamp for e in film(["red"] * 12, max_rate=2).of(Seen)] == [
        at(0),
        at(5),
        at(10),
    ]


def test_a_span_is_one_label_on_a_few_diverse_frames():
    driver = film(["blue"])
    assert driver.label(Label("mug", at(1), duration=399 * PERIOD)) == []
    for number, colour in enumerate(["red"] * 399 + ["green", "blue"], 1):
        driver.frame(colour, at(number))
    (taught,) = driver.of(Taught)
    assert driver.certain("red", "green", "blue") == ["mug", "mug", None]
    assert list(driver.memory.density.counted) == [taught.id]


def test_frames_with_no_stamp_are_stamped_on_arrival():
    driver = film([])
    driver.send(image(flat("red"), 0), at(0))
    driver.send(image(flat("blue"), 0), at(1))
    assert driver.label(Label("pen"))[0].stamp == at(1)
    assert driver.certain("red", "blue") == [None, "pen"]


def test_a_bad_frame_is_refused_and_its_label_goes_nowhere_else():
    driver = film(["red"])
    (refused,) = driver.send(image(flat("blue"), at(1), data=b"cut"), at(1))
    assert isinstance(refused, Refused)
    assert "3 bytes" in driver.label(Label("mug"))[0].error
    assert (len(driver.memory), driver.certain("red")) == (1, [None])


def test_with_learning_off_nothing_changes():
    driver = film(["red", "blue"], learn=False)
    assert "learning is off" in driver.label(Label("mug"))[0].error
    assert (len(driver.of(Seen)), len(driver.memory)) == (2, 0)


@given(seed=st.integers(0, 9999))
def test_labels_land_on_their_own_frames_however_they_are_delayed(seed):
    rng = np.random.default_rng(seed)
    stamps = (START + np.cumsum(rng.integers(SECOND // 100, SECOND // 5, 60))).tolist()
    arrivals = [(stamp, 0, stamp) for stamp in stamps]
    named = rng.choice(stamps, 10).tolist()
    arrivals += [(stamp + int(rng.uniform(-5, 25) * SECOND), 1, stamp) for stamp in named]
    driver = Driver("image", max_rate=int(rng.integers(0, 4)))
    for now, is_label, stamp in sorted(arrivals):
        driver.now = now
        driver.label(Label(str(stamp), stamp)) if is_label else driver.frame("red", stamp)
    answers = sorted((taught.label, taught.stamp, taught.error) for taught in driver.of(Taught))
    assert answers == sorted((str(stamp), stamp, "") for stamp in named)


def test_a_label_just_before_the_first_frame_waits_to_learn_the_period():
    driver = film(["red"])
    assert driver.label(Label("mug", at(-0.05))) == []
    assert driver.frame("blue", at(1))[-1].stamp == at(0)


def test_after_the_clock_jumps_back_labels_name_the_new_frames():
    driver = film(["blue"] * 100)
    for number in range(30):
        driver.send(image(flat("red"), at(number)), at(100 + number))
    driver.label(Label("mug", at(5), duration=SECOND))
    assert driver.label(Label("pen", at(30))) == []
    driver.send(image(flat("green"), at(30)), at(130))
    assert driver.certain("red", "green", "blue") == ["mug", "pen", None]


def test_one_wild_stamp_erases_nothing():
    driver = film(["red", "blue"])
    driver.send(image(flat("green"), at(10**6)), at(2))
    driver.frame("blue", at(3))
    assert driver.label(Label("mug", at(0)))[0].stamp == at(0)


def test_labels_wait_for_a_stream_that_plays_slowly():
    driver = film(["blue"])
    driver.label(Label("mug", at(1), duration=99 * PERIOD))
    driver.label(Label("pen", at(300)))
    for number, colour in enumerate(["red"] * 99 + ["green"] + ["blue"] * 200, 1):
        driver.send(image(flat(colour), at(number)), at(3 * number))
    assert [(taught.stamp, taught.error) for taught in driver.of(Taught)] == [
        (at(1), ""),
        (at(300), ""),
    ]
    assert driver.certain("red", "green") == ["mug", "mug"]


@pytest.mark.parametrize("lead", [-10 * SECOND, -START // 2, 40 * SECOND, 10**9 * SECOND])
def test_a_label_may_be_stamped_by_the_cameras_clock_or_by_the_robots(lead):
    driver = film([])
    for number, colour in enumerate(["green", "red", "green", "blue", "green"]):
        driver.send(image(flat(colour), at(number) + lead), at(number))
    driver.label(Label("mug", at(1) + lead))
    driver.label(Label("pen", at(3.1)))
    assert driver.certain("red", "blue", "green") == ["mug", "pen", None]


def test_frames_with_no_stamp_follow_a_simulated_clock_that_loops():
    driver = film([])
    for colour in ("blue", "red"):
        for number in range(20):
            driver.send(image(flat(colour), 0), at(number))
    driver.label(Label("mug", at(5), duration=SECOND))
    assert driver.certain("red", "blue") == ["mug", None]


def test_a_long_span_keeps_no_more_frames_than_a_short_one_and_covers_all_of_it():
    driver = film(["blue"], label_window=1)
    driver.label(Label("mug", at(1), duration=2999 * PERIOD))
    for number in range(1, 3000):
        driver.frame("green" if 400 <= number < 420 else "red", at(number))
    assert len(list(driver.pipeline.matcher.history)) < 300
    (taught,) = driver.frame("red", at(3000))[-1:]
    assert (taught.stamp, taught.duration) == (at(1), 2999 * PERIOD)
    assert driver.certain("red", "green", "blue") == ["mug", "mug", None]


def test_a_flood_of_labels_is_refused_until_it_stops():
    driver = film(["red"])
    errors = [driver.label(Label("mug"))[0].error for _ in range(1100)]
    assert errors == [""] * 1000 + ["labels come too fast; the limit is 100 a second"] * 100
    driver.wait(0.1)
    assert not driver.label(Label("mug"))[0].error


@pytest.mark.parametrize("stamp", [1, at(10**6)])
def test_a_bad_frame_does_not_move_the_clock(stamp):
    driver = film(["blue", "red"])
    driver.label(Label("mug", at(1), duration=PERIOD))
    assert [type(o) for o in driver.send(image(flat("red"), stamp, "junk"), at(1))] == [Refused]
    driver.frame("green", at(2))
    driver.label(Label("pen", at(0)))
    assert driver.certain("red", "green", "blue") == ["mug", "mug", "pen"]
