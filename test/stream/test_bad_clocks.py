"""With a bad clock, events come out as they do with a good one."""

import numpy as np
import pytest

from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream.outcomes import Event, Label, Seen
from lpart_ros.stream.shots import Shot
from support.clocks import BAD_CLOCKS, at
from support.driver import Driver
from support.inputs import PERIOD, START, audio, flat, image, silence, tone

COLOURS = {"r": "red", "g": "green", ".": "blue"}
FRAMES = "....rrrrr.rrr" + "." * 15 + "g" * 12 + ".gg.g" + "g" * 12 + "r" * 13 + ".rr" + "." * 15


def story(driver):
    return [(event.label, event.began, event.duration) for event in driver.of(Event)]


def watch(clock, **settings):
    driver = Driver("image", **settings)
    for name in ("red", "green"):
        driver.memory.teach(flat(name)[0, 0] / 255, name)
    for number, letter in enumerate(FRAMES):
        driver.send(image(flat(COLOURS[letter]), clock(at(number))), at(number))
    return driver


def listen(clock):
    driver = Driver("sound")
    sound = np.tile(np.concatenate([tone("high", 8000, 1.5), silence(8000, 2)]), 3)
    for number, chunk in enumerate(np.split(sound, 105)):
        driver.send(audio(chunk, 8000, clock(at(number))), at(number + 1))
        if number == 30:
            driver.label(Label("bell"))
    return driver


@pytest.mark.parametrize("name", BAD_CLOCKS)
@pytest.mark.parametrize("max_rate", [0, 5])
def test_a_cameras_events_are_the_same_and_carry_its_own_stamps(name, max_rate):
    good, bad = (watch(clock, max_rate=max_rate) for clock in (int, BAD_CLOCKS[name]))
    assert len(story(good)) >= 4
    assert story(bad) == story(good)
    assert [e.stamp for e in bad.of(Event)] == [BAD_CLOCKS[name](e.stamp) for e in good.of(Event)]
    assert len({seen.sample.id for seen in bad.of(Seen)}) == len(good.of(Seen))


@pytest.mark.parametrize("name", BAD_CLOCKS)
def test_a_microphones_events_are_the_same(name):
    good = listen(int)
    assert len(story(good)) == 4
    assert story(listen(BAD_CLOCKS[name])) == story(good)


@pytest.mark.parametrize("name", ["second publisher ahead", "second publisher behind"])
def test_two_clocks_do_not_make_the_tracker_wait_for_a_search_at_each_switch(name):
    driver, last, gaps = Driver("image"), None, []
    for number in range(40):
        driver.send(image(flat("red"), BAD_CLOCKS[name](at(number))), at(number))
        observation, seen = driver.pipeline.latest
        shot = Shot.of(observation, seen.sample, driver.pipeline.decoder, last)
        gaps, last = [*gaps, shot.gap_after(last or shot)], shot
    assert sum(gap > PERIOD for gap in gaps) <= 1


def test_a_looped_bag_ends_what_was_present_when_it_has_gone():
    driver = watch(lambda time: START + (time - START) % (5 * SECOND))
    assert story(driver) == story(watch(int))
