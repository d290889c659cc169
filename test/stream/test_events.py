import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream.outcomes import Event, Label
from support.driver import Driver
from support.inputs import PERIOD, START, flat, silence, tone

COLOURS = {"r": "red", "g": "green", ".": "blue"}


def watch(frames, **settings):
    """Show a frame for each letter, ten a second, to a learner that knows red and green."""
    driver = Driver("image", **settings)
    for name in ("red", "green"):
        driver.memory.teach(flat(name)[0, 0] / 255, name)
    for number, letter in enumerate(frames):
        driver.frame(COLOURS[letter], START + number * PERIOD)
    return driver


def story(driver):
    return " ".join(
        f"{'-+'[e.began]}{e.label}@{(e.stamp - START) // PERIOD}" for e in driver.of(Event)
    )


@pytest.mark.parametrize(
    ("frames", "events"),
    [
        ("..rrrrrr..........", "+red@2 -red@7"),
        ("..rrrrrr.........", "+red@2"),
        ("..rr..g..r...r....", ""),
        ("rr.rrgrr...rr.grr..........", "+red@0 -red@16"),
        ("rrrrgggg", "+red@0 -red@3 +green@4"),
        ("rrrrgrgrgrgrgr", "+red@0"),
        ("rrrr..........rrrr", "+red@0 -red@3 +red@14"),
    ],
)
def test_flicker_is_ignored_and_each_thing_begins_and_ends_once(frames, events):
    assert story(watch(frames)) == events


def test_a_low_rate_does_not_end_what_is_still_there():
    assert story(watch("r" * 100, max_rate=0.5)) == "+red@0"


def test_the_answer_expires_when_the_camera_stops():
    driver = watch("rrrrr")
    assert driver.wait(0.5) == []
    assert driver.wait(1) == [Event("red", False, START + 4 * PERIOD, "sensor", 1, 4 * PERIOD)]


@pytest.mark.parametrize("seconds", [0.05, 0.4, 3])
def test_a_sound_of_any_length_is_one_event(seconds):
    driver = Driver("sound")
    ring = np.concatenate([tone("high", 8000, seconds), silence(8000, 4 - seconds)])
    driver.play(ring)
    driver.label(Label("bell"))
    driver.play(np.tile(ring, 2) if seconds < 3 else ring)
    assert [event.began for event in driver.of(Event)] == [True, False] * (2 if seconds < 3 else 1)
    assert driver.of(Event)[1].duration / SECOND == pytest.approx(seconds, abs=0.25)


@given(st.text("rg.", max_size=80))
def test_beginnings_and_ends_alternate(frames):
    driver = watch(frames)
    driver.wait(5)
    events = driver.of(Event)
    for begin, end in zip(events[::2], events[1::2], strict=True):
        assert (begin.began, end.began, begin.label) == (True, False, end.label)
        assert end.stamp - begin.stamp == end.duration >= 2 * PERIOD
