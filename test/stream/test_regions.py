import csv
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.learning import Label, Named, Refused, Region, Seen
from lpart_ros.messages.types import frame_message, label_message
from lpart_ros.stream import history
from lpart_ros.stream.detections import Detections
from support.driver import Driver
from support.formats import detections
from support.inputs import COLOURS, PERIOD, START, flat, image
from support.recording import record
from support.tabletop import BACKGROUNDS, FIRST, LATER

STRIPES = np.hstack([flat(colour) for colour in COLOURS])
RED, GREEN, BLUE = (Region(8 * number, 0, 8, 8) for number in range(3))


def name(driver, stamp, *regions):
    driver.pipeline.detect(Detections.from_message(detections(stamp, map(astuple, regions))))
    return driver.wait(0)


def names(outcome):
    return [thing.prediction.certain and thing.prediction.label for thing in outcome.things]


def test_boxes_are_taught_and_named_apart_from_scenes():
    driver = Driver("image", **{"detector.resize": "none"})
    driver.send(image(STRIPES), START)
    driver.label(Label("my cup", region=RED))
    driver.frame("green", START + PERIOD)
    driver.label(Label("lawn"))
    (named,) = name(driver, START, RED, GREEN, Region(-4, 2, 10, 99), Region(99, 0, 5, 5))
    assert names(named) == ["my cup", False, "my cup"]
    assert (named.things[2].region, named.things[2].detected) == (Region(0, 2, 6, 6), "cup")
    assert driver.certain("red", "green") == [None, "lawn"]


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


def test_only_the_last_frames_stay_whole(monkeypatch):
    monkeypatch.setattr(history, "MAX_WHOLE", 2 * STRIPES.nbytes)
    driver = Driver("image")
    for number in range(3):
        driver.send(image(STRIPES, START + number * PERIOD), START + number * PERIOD)
    assert "no longer kept whole" in driver.label(Label("cup", START, region=RED))[0].error
    assert not driver.label(Label("cup", START + PERIOD, region=RED))[0].error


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


def test_one_box_each_is_enough_to_name_and_find_things_and_outlasts_a_rebuild(lpart, tmp_path):
    def entries(*frames):
        times = range(START, START + len(frames) * PERIOD, PERIOD)
        return [
            ("/eye", t, frame_message(f, t).content) for f, t in zip(frames, times, strict=True)
        ]

    lesson = [
        ("/l", START + 1, label_message(y, START, 0, 0, box).content) for y, box in FIRST[1].items()
    ]
    state = ["--state", tmp_path / "state"]
    lpart("run", record(tmp_path / "lesson", entries(FIRST[0]) + lesson), *state)
    boxes = [("/boxes", START + 1, detections(START, map(astuple, LATER[1].values())))]
    run = [
        "run",
        record(tmp_path / "later", entries(LATER[0], *BACKGROUNDS) + boxes),
        *state,
        "--frozen",
    ]

    def found():
        lines = lpart(*run, "--find", "--json")
        regions = [
            Region(*(line[side] for side in ("x", "y", "width", "height"))) for line in lines
        ]
        assert {line["stamp"] for line in lines} == {1000}
        return {line["label"]: region.centre for line, region in zip(lines, regions, strict=True)}

    assert [line["label"] for line in lpart(*run, "--detections", "/boxes", "--json")] == list(
        LATER[1]
    )
    assert all(
        box.holds(*centre)
        for box, centre in zip(LATER[1].values(), map(found().get, LATER[1]), strict=True)
    )
    assert {line["label"] for line in lpart(*run, "--json")} == {None}

    lpart("state", "rename", state[1], "ball", "orange")
    lpart("state", "undo", state[1])
    lpart("state", "relearn", state[1], "--preset", "default")
    lpart(*run, "--find", "--out", tmp_path / "found.csv")
    rows = csv.DictReader((tmp_path / "found.csv").read_text("utf-8-sig").splitlines())
    assert sorted(row["label"] for row in rows) == ["board", "orange"]
