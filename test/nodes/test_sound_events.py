"""A node reports what a bag gives offline."""

import shutil

import numpy as np
import pytest

from lpart_ros.messages.types import audio_message
from lpart_ros.sensors.stamps import SECOND, stamp_of
from support.inputs import START
from support.recording import record
from support.sounds import RATE, Listener, knock, tap

pytest.importorskip("lpart_msgs.msg", reason="needs ROS 2 (rclpy) and lpart_msgs")

from lpart_msgs.msg import Audio, Current, Event

from support.probe import chunk


def test_a_knock_over_a_tap_gives_the_same_events_live_and_offline(start, probe, lpart, tmp_path):
    robot = Listener(tmp_path / "live")
    for _ in range(2):
        robot.teach(tap, "tap")
        robot.teach(knock, "knock")
    robot.learner.close()
    offline = shutil.copytree(tmp_path / "live", tmp_path / "offline")
    sound = np.r_[tap(robot.rng, 18), np.zeros(2 * RATE)] + robot.rng.normal(0, 5e-4, 20 * RATE)
    hits = knock(robot.rng)
    sound[15 * RATE :][: len(hits)] += hits
    chunks = sound.astype(np.float32).reshape(-1, RATE, 1)
    seconds = {START + number * SECOND: samples for number, samples in enumerate(chunks)}
    rows = [("/ear", t, audio_message(x, RATE, t, "", t).content) for t, x in seconds.items()]
    lines = lpart("run", record(tmp_path / "bag", rows), "--state", offline, "--events", "--json")
    assert [line["label"] for line in lines] == ["tap", "knock", "knock", "tap"]

    start("sound_learner", state_dir=tmp_path / "live")
    events = probe.collect(Event, "sound_learner/event")
    current = probe.collect(Current, "sound_learner/current")
    microphone = probe.attach("sound_learner").publisher(Audio, "audio")
    for second, (stamp, samples) in enumerate(seconds.items()):
        microphone.publish(chunk(samples[:, 0], RATE, stamp))
        probe.until(lambda past=second: len(probe.predictions) >= min(4 * past, 70))
    probe.until(lambda: len(events) == 4 and current[-1:] and not current[-1].label)
    assert [(one.label, stamp_of(one) / SECOND, one.confidence) for one in events] == [
        (line["label"], line["stamp"], pytest.approx(line["confidence"], abs=1e-3))
        for line in lines
    ]
    assert [one.label for one in current[-4:]] == ["tap", "knock", "tap", ""]
