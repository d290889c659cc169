"""Times in a bag's tables do not depend on the sensor's clock."""

from contextlib import closing

import numpy as np
import pytest

from lpart_ros.console.annotator import BagAnnotator
from lpart_ros.messages.types import audio_message, frame_message
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sources.bags import Bag
from lpart_ros.sources.bags.clock import Clock
from lpart_ros.sources.bags.playing import play
from lpart_ros.stream.outcomes import Event, Taught
from support.clocks import BAD_CLOCKS, at
from support.driver import Driver
from support.inputs import START, flat, silence, tone
from support.recording import record

CLOCKS = BAD_CLOCKS | {
    "good": int,
    "zero": lambda _: 0,
    "a day ahead": lambda time: time + 86_400 * SECOND,
    "looped": lambda time: START + (time - START) % (3 * SECOND),
}


def film(clock):
    colours = (["blue"] * 20 + ["red"] * 15) * 3
    return [
        ("/camera", at(number), frame_message(flat(colour), clock(at(number))).content)
        for number, colour in enumerate(colours)
    ]


def tape(clock):
    sound = np.tile(np.r_[silence(8000, 2), tone("high", 8000, 1.5)], 3).astype(np.float32)
    return [
        ("/audio", at(n), audio_message(chunk[:, None], 8000, clock(at(n)), "", 0).content)
        for n, chunk in enumerate(np.split(sound, 105))
    ]


@pytest.mark.parametrize("name", CLOCKS)
@pytest.mark.parametrize(
    ("sensor", "expected"), [(film, [5.6, 9, 10.4]), (tape, [5.75, 9.25, 10.5])]
)
def test_labels_and_events_keep_their_times_in_the_bag(tmp_path, name, sensor, expected):
    (labels := tmp_path / "labels.csv").write_text("5.6,6.9,bell")
    bag = Bag(record(tmp_path / "bag", sensor(CLOCKS[name])), label_file=str(labels))
    clock, times = Clock(bag.start), []
    for outcome in play(bag, Driver(bag.kind).pipeline, clock):
        if isinstance(outcome, Taught):
            times.append(clock.time(outcome.time))
        elif isinstance(outcome, Event) and (sighting := clock.sighting(outcome)):
            times += [sighting.first, sighting.last]
    assert [time / SECOND for time in times] == expected


@pytest.mark.parametrize("name", ["good", "a day ahead", "frozen", "looped"])
def test_the_labelling_page_shows_sounds_at_their_times_in_the_bag(tmp_path, name):
    bag = Bag(record(tmp_path / "bag", tape(CLOCKS[name])))
    with closing(BagAnnotator(bag, tmp_path / "labels.csv")) as annotator:
        times = [time / SECOND for time, _ in annotator._pictures()]
    assert (times[0], times[-1]) == pytest.approx((2, 10.25))
