"""Stream time, and where labels land when the sensor's clock is bad."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream.clock import JUMPED, STOPPED, StreamClock
from lpart_ros.stream.outcomes import Label
from support.clocks import BAD_CLOCKS, at
from support.driver import Driver
from support.inputs import START, flat, image


@given(st.lists(st.integers(1, 100 * SECOND), min_size=1), st.sampled_from([0.1, 0.5, 1, 2, 100]))
def test_a_good_clock_is_believed_at_any_speed(steps, speed):
    clock = StreamClock()
    for elapsed in np.cumsum([SECOND // 10] * 30 + steps).tolist():
        assert clock.advance(START + elapsed, round(elapsed / speed)) == START + elapsed
        assert not clock.trouble


def test_photographs_that_arrive_quickly_after_live_frames_have_a_good_clock():
    clock, stamps = StreamClock(), [at(n) for n in (*range(30), *range(50, 200, 20))]
    times = [clock.advance(stamp, at(number)) for number, stamp in enumerate(stamps)]
    assert times[31:] == stamps[31:]
    assert not clock.trouble


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), min_size=1))
def test_time_always_advances(messages):
    clock = StreamClock()
    times = [clock.advance(stamp * SECOND // 3, now * SECOND // 3) for stamp, now in messages]
    assert times == sorted(set(times))


@pytest.mark.parametrize("name", BAD_CLOCKS)
def test_a_bad_clock_is_repaired_and_named(name):
    clock, troubles = StreamClock(), set()
    for number in range(200):
        assert clock.advance(BAD_CLOCKS[name](at(number)), at(number)) == at(number)
        troubles.add(clock.trouble)
    assert troubles == {"", STOPPED if "frozen" in name else JUMPED}
    for number in range(200, 300):
        clock.advance(at(number), at(number))
    assert not clock.trouble


def test_time_advances_when_the_arrival_clock_stands_still_too():
    clock = StreamClock()
    assert [clock.advance(0, START) for _ in range(20)] == [at(number) for number in range(20)]
    assert clock.trouble == STOPPED


@pytest.mark.parametrize("name", BAD_CLOCKS)
@pytest.mark.parametrize("named", [44, 45, 77])
def test_a_stamped_label_lands_on_its_frame_or_is_refused(name, named):
    driver, rng = Driver("image"), np.random.default_rng(0)
    times = [at(number) + int(rng.integers(1000)) for number in range(100)]
    stamps = [BAD_CLOCKS[name](time) for time in times]
    for number, time in enumerate(times):
        driver.send(image(flat("red" if number == named else "blue"), stamps[number]), time)
    (taught,) = driver.label(Label("mug", stamps[named]))
    if stamps.count(stamps[named]) > 1:
        assert "clock stands still" in taught.error
    else:
        assert taught.stamp == stamps[named]
        assert driver.certain("red", "blue") == ["mug", None]
