from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.sensors.images import Region
from lpart_ros.stream.detections import Detections
from lpart_ros.stream.outcomes import Label, Named, Refused, Seen
from support.driver import Driver
from support.formats import detections
from support.inputs import COLOURS, PERIOD, START, flat, image

STRIPES = np.hstack([flat(colour) for colour in COLOURS])
RED, GREEN, BLUE = (Region(8 * number, 0, 8, 8) for number in range(3))


def name(driver, stamp, *regions):
    driver.pipeline.detect(Detections.from_message(detections(stamp, map(astuple, regions))))
    return driver.wait(0)


def names(outcome):
    return [thing.prediction.certain and thing.prediction.label for thing in outcome.things]


def test_with_no_patches_boxes_and_scenes_share_one_memory():
    driver = Driver("image", **{"detector.resize": "none"})
    driver.send(image(STRIPES), START)
    driver.label(Label("my cup", region=RED))
    driver.frame("green", START + PERIOD)
    driver.label(Label("lawn"))
    (named,) = name(driver, START, RED, GREEN, Region(-4, 2, 10, 99), Region(99, 0, 5, 5))
    assert names(named) == ["my cup", "lawn", "my cup"]
    assert (named.things[2].region, named.things[2].detected) == (Region(0, 2, 6, 6), "cup")
    assert driver.certain("red", "green") == ["my cup", "lawn"]


def test_boxes_wait_for_their_frame():
    driver = Driver("image")
    driver.frame("red", START)
    assert name(driver, START + PERIOD, BLUE) == []
    assert [type(o) for o in driver.send(image(STRIPES, START + PERIOD), START)] == [Seen, Named]


@pytest.mark.parametrize(
    ("stamp", "regions", "cause"),
    [
        (START - 1, [RED], "copy the frame's header"),
        (START, [RED] * 101, "the limit is 100"),
        (START, [Region(np.nan, 0, 1, 1)], "NaN"),
    ],
)
def test_bad_boxes_are_refused(stamp, regions, cause):
    driver = Driver("image")
    driver.send(image(STRIPES), START)
    assert cause in name(driver, stamp, *regions)[0].error


def test_a_fixed_region_is_all_that_counts_as_the_scene():
    driver = Driver("image", **{"roi.x": 16})
    driver.send(image(STRIPES), START)
    driver.label(Label("sky"))
    assert driver.certain("blue", "red") == ["sky", None]
    (refused,) = driver.frame("red", START + PERIOD)
    assert isinstance(refused, Refused)
    assert "no pixel in the 8×8 frame" in refused.error


@given(st.builds(Region, *[st.integers(-30, 30)] * 4))
def test_any_region_is_taught_or_refused(region):
    driver = Driver("image")
    driver.send(image(STRIPES), START)
    assert bool(driver.label(Label("it", region=region))[0].id) == region.meets((24, 8))
