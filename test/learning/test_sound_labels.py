"""Which sound a label lands on."""

import numpy as np
import pytest

from lpart_ros.learning import Label, Refused, Seen, Taught
from lpart_ros.sensors.stamps import SECOND
from support.driver import Driver
from support.inputs import START, silence, tone


def hear(driver, name, rate=8000):
    events = driver.play(np.concatenate([tone(name, rate), silence(rate)]), rate)
    return {event.prediction.label if event.prediction.certain else None for event in events}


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


def test_a_label_for_a_sound_that_was_cut_off_is_refused():
    driver = Driver("sound")
    hear(driver, "low")
    driver.play(tone("high", 8000, 0.1))
    driver.label(Label("clap"))
    assert driver.wait(2)[0].error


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
