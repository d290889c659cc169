"""Which sound a label lands on."""

import numpy as np
import pytest

from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream.outcomes import Label, Refused, Seen, Taught
from support.driver import Driver
from support.inputs import START, audio, silence, tone


def hear(driver, name, rate=8000):
    events = driver.play(np.concatenate([tone(name, rate), silence(rate)]), rate)
    answers = [outcome.prediction for outcome in events if isinstance(outcome, Seen)]
    return {answer.label if answer.certain else None for answer in answers}


def test_silence_is_neither_predicted_nor_learnt_nor_named():
    driver = Driver("sound")
    assert driver.play(silence(8000, 5)) == []
    assert "no sound" in driver.label(Label("hum"))[0].error
    assert "no sound matches" in driver.label(Label("hum", START + 2 * SECOND))[0].error
    assert len(driver.memory) == 0


@pytest.mark.parametrize("rate", [8000, 22050, 48000])
def test_a_label_names_the_latest_sound_at_any_rate(rate):
    driver = Driver("sound")
    hear(driver, "low")
    hear(driver, "high")
    driver.play(silence(8000, 5))
    assert not driver.label(Label("bell"))[0].error
    assert (hear(driver, "high", rate), hear(driver, "low", rate)) == ({"bell"}, {None})


def test_a_label_during_a_sound_waits_for_it_instead_of_naming_the_one_before():
    driver = Driver("sound")
    hear(driver, "low")
    assert driver.play(tone("high", 8000, 0.1)) == driver.label(Label("clap")) == []
    assert [type(event) for event in driver.play(silence(8000, 0.7))] == [Seen, Taught]
    assert (hear(driver, "high"), hear(driver, "low")) == ({"clap"}, {None})


def test_a_clip_with_nothing_after_it_is_heard_and_can_be_named():
    driver = Driver("sound")
    hear(driver, "low")
    driver.play(tone("high", 8000, 0.1))
    driver.label(Label("clap"))
    assert [type(event) for event in driver.wait(2)] == [Seen, Taught]
    assert (hear(driver, "high"), hear(driver, "low")) == ({"clap"}, {None})


@pytest.mark.parametrize("stamp", [0, START])
def test_clips_with_no_stamps_or_the_same_ones_are_not_joined(stamp):
    driver = Driver("sound")
    for name in ("low", "high"):
        driver.wait(20)
        for number, chunk in enumerate(np.split(tone(name, 8000, 1), 4)):
            driver.send(
                audio(chunk, 8000, stamp and stamp + number * SECOND // 4), driver.now + SECOND // 4
            )
    driver.label(Label("bell"))
    driver.wait(5)
    assert (hear(driver, "high"), hear(driver, "low")) == ({"bell"}, {None})


def test_a_lost_chunk_does_not_shift_the_stamps():
    driver = Driver("sound")
    driver.play(silence(8000))
    driver.wait(0.25)
    driver.play(silence(8000, 0.75))
    hear(driver, "low")
    assert [(seen.sample.stamp - START) / SECOND for seen in driver.of(Seen)] == [2.25, 2.5]


@pytest.mark.parametrize(("offset", "duration"), [(0, 0), (-0.2, 0), (0.3, 0), (0, 0.4)])
def test_a_stamped_label_may_come_before_its_sound(offset, duration):
    driver = Driver("sound")
    hear(driver, "low")
    assert (
        driver.label(Label("bell", driver.now + int(offset * SECOND), int(duration * SECOND))) == []
    )
    for chunk in np.split(np.concatenate([tone("high", 8000), silence(8000)]), 14):
        driver.play(chunk)
    assert [taught.error for taught in driver.of(Taught)] == [""]
    assert (hear(driver, "high"), hear(driver, "low")) == ({"bell"}, {None})


def test_a_bad_chunk_is_refused_and_the_stream_goes_on():
    driver = Driver("sound")
    assert [type(event) for event in driver.play(np.full(800, np.nan, np.float32))] == [Refused]
    assert len(driver.memory) == 0
    assert hear(driver, "low") == {None}


@pytest.mark.parametrize("delay", [0.2, 0.5, 1, 2.5])
def test_a_label_stamped_just_after_a_short_sound_names_all_of_it(delay):
    driver = Driver("sound")
    hear(driver, "low")
    start = driver.now
    driver.play(np.concatenate([tone("high", 8000, 0.6), silence(8000, delay)]))
    driver.label(Label("clap", driver.now))
    driver.play(silence(8000, 2))
    (taught,) = driver.of(Taught)
    assert taught.stamp - start <= 0.25 * SECOND < taught.duration
    assert (hear(driver, "high"), hear(driver, "low")) == ({"clap"}, {None})


def test_sound_with_no_stamps_catches_up_with_the_clock_after_chunks_are_lost():
    driver = Driver("sound")
    for number in range(100):
        chunk = tone("high", 8000, 0.1) if number == 90 else silence(8000, 0.1)
        if number % 3 != 1:
            driver.send(audio(chunk, 8000, 0), START + number * SECOND // 10)
    driver.wait(5)
    assert abs(driver.of(Seen)[0].sample.stamp - START - 9 * SECOND) < 0.6 * SECOND


def test_the_channel_is_chosen():
    both = np.c_[tone("low", 8000, 1), tone("high", 8000, 1)].ravel()
    for channel, name in enumerate(["low", "high"]):
        driver = Driver("sound", channel=channel)
        driver.send(audio(both, 8000, channels=2), START)
        driver.label(Label("it"))
        driver.wait(5)
        driver.send(audio(np.repeat(tone(name, 8000), 2), 8000, driver.now, 2), driver.now)
        driver.wait(5)
        assert driver.of(Seen)[-1].prediction.certain
    assert "channels are 0 to 0" in driver.play(silence(8000))[0].error
