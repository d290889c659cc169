"""The robot asks."""

from itertools import pairwise

import numpy as np

from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream.outcomes import Label, Question, Taught
from support.driver import Driver
from support.inputs import PERIOD, START, silence, tone


def watch(driver, colours, seconds):
    for number in range(10 * seconds):
        driver.frame(colours[number % len(colours)], driver.now + PERIOD)
    return driver.of(Question)


def test_questions_come_at_a_bounded_rate():
    colours = np.random.default_rng(0).integers(256, size=(200, 3))
    driver = Driver("image", question_interval=2)
    times = []
    for number, colour in enumerate(colours):
        outcomes = driver.frame(tuple(colour), START + number * PERIOD)
        times += [driver.now for outcome in outcomes if isinstance(outcome, Question)]
    assert len(times) == 9
    assert all(after - before >= 2 * SECOND for before, after in pairwise(times))


def test_what_is_known_or_was_asked_is_not_asked():
    driver = Driver("image", question_interval=1)
    watch(driver, ["red"], 1)
    driver.label(Label("tomato"))
    (question,) = watch(driver, ["red", "green"], 10)
    assert question.sample.picture[0, 0].tolist() == [20, 230, 20]
    assert (question.guess.label, question.guess.certain) == ("tomato", False)


def test_an_answer_may_come_long_after_the_label_window():
    driver = Driver("image", question_interval=1, label_window=1)
    (question,) = watch(driver, ["green"], 2)
    watch(driver, ["red"], 60)
    driver.wait(3600)
    driver.label(Label("lawn", sample_id=question.sample.id))
    driver.label(Label("ghost", sample_id="nobody"))
    answered, refused = driver.of(Taught)
    assert (answered.error, answered.stamp) == ("", question.sample.stamp)
    assert "no open question" in refused.error
    assert driver.certain("green", "red") == ["lawn", None]


def test_a_sound_is_asked_about_in_the_silence_after_it():
    driver = Driver("sound", question_interval=3)
    driver.play(tone("low", 8000))
    for _ in range(4):
        driver.play(silence(8000))
    (question,) = driver.of(Question)
    assert abs(question.sample.sound.samples).max() > 0.2


def test_a_learner_that_cannot_learn_or_is_told_not_to_asks_nothing():
    assert not watch(Driver("image", question_interval=1, learn=False), ["red"], 5)
    assert not watch(Driver("image", question_interval=0), ["red"], 5)
