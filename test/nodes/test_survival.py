"""A node stays up, and gets its frames, whatever the machine and the network do."""

import os
import signal
import time

import pytest

from lpart_ros.sensors.stamps import nanoseconds
from support.inputs import PERIOD, START

pytest.importorskip("lpart_msgs.msg", reason="needs ROS 2 (rclpy) and lpart_msgs")

import rclpy.logging
from lpart_msgs.msg import Event, View
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import String

from lpart_ros.nodes import log, transport
from support.probe import frame
from support.processes import wait_until


def test_large_frames_arrive_and_losses_are_advised_on_once(start, probe, colour_encoder, tmp_path):
    """The node has nowhere to write its log: root ignores permissions, so HOME is a file."""
    (home := tmp_path / "home").touch()
    env = os.environ | {"HOME": str(home), "ROS_HOME": "", "ROS_LOG_DIR": ""}
    node = start("camera_learner", env, encoder=colour_encoder, state_dir="temporary")
    camera = probe.attach("camera_learner").publisher(Image, "image", qos_profile_sensor_data)
    probe.show(camera, frame("red", START))
    assert "no log file is written" in node.output

    def send_while_stopped(frames):
        node.popen.send_signal(signal.SIGSTOP)
        os.waitpid(node.popen.pid, os.WUNTRACED)
        for message in frames:
            camera.publish(message)
        node.popen.send_signal(signal.SIGCONT)

    with open("/proc/sys/net/core/rmem_max") as limit:  # noqa: PTH123
        side = min(int((int(limit.read()) / 3) ** 0.5), 960)  # 960² pixels are a 720p frame's.
    send_while_stopped([large := frame("red", START + PERIOD, side)])
    probe.until(lambda: probe.predictions[-1].header == large.header)

    for first in (2, 1000):
        send_while_stopped(frame("red", START + (first + n) * PERIOD) for n in range(400))
        probe.show(camera, frame("red", START + (first + 400) * PERIOD))
    status = probe.status("camera_learner", lambda status: int(status["lost"]) > 500)
    assert "are lost on the way" in status["message"]
    assert node.output.count(f"{transport.profile_variable()}=") == 1


@pytest.mark.parametrize(
    ("environment", "added"),
    [
        ({"ROS_DISTRO": "jazzy"}, {transport.OLD_VARIABLE: "fastdds_udp.xml"}),
        ({"ROS_DISTRO": "kilted"}, {transport.NEW_VARIABLE: "fastdds_udp.xml"}),
        ({"ROS_LOCALHOST_ONLY": "1"}, {transport.OLD_VARIABLE: "fastdds_loopback.xml"}),
        *(({name: "the user's"}, {}) for name in transport.USER_VARIABLES),
    ],
)
def test_the_profile_suits_the_distribution_unless_there_is_one(monkeypatch, environment, added):
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", changed := dict(environment))
        transport.use_large_socket()
    paths = {name: transport.FOLDER / file for name, file in added.items()}
    assert changed == environment | {name: str(path) for name, path in paths.items()}
    assert all(path.exists() for path in paths.values())


@pytest.mark.parametrize("text", ["plain", "100%s {0}", "not UTF-8: \udcff", "a\0b", "é" * 10_000])
def test_any_warning_can_be_written_twice(text, capfd, monkeypatch):
    monkeypatch.setattr(log, "THROTTLE", 0)
    warnings = log.WarningLog(rclpy.logging.get_logger("test"))
    warnings.warn(f"{text}, end")
    warnings.warn(f"{text}, end")
    assert capfd.readouterr().err.count(", end\n") == 2


def test_bad_times_and_bursts_of_labels(start, probe, colour_encoder):
    """The node is on simulated time, and nobody publishes any."""
    node = start("camera_learner", encoder=colour_encoder, use_sim_time=True, label_window=5)
    camera = probe.attach("camera_learner").publisher(Image, "image", qos_profile_sensor_data)
    events = probe.collect(Event, "camera_learner/event")

    def stream(colour, until, stamp=0):
        def step():
            camera.publish(frame(colour, stamp))
            probe.spin(0.05)

        wait_until(until, "the stream's end", step)

    def for_seconds(seconds):
        end = time.monotonic() + seconds
        return lambda: time.monotonic() > end

    stream("red", lambda: probe.predictions)
    assert not probe.teach("mug").error
    stream("red", lambda: events)
    assert "no time has come on /clock" in probe.status("camera_learner")["message"]
    stream("blue", lambda: "stamps do not advance" in node.output and len(events) > 1, START)
    assert [(event.label, event.began) for event in events] == [("mug", True), ("mug", False)]

    views = probe.collect(View, "camera_learner/view")
    stream("blue", lambda: views, START)
    shown, count = nanoseconds(views[-1].prediction.header.stamp), len(probe.predictions)
    stream("red", lambda: len(probe.predictions) > count + 2, START)
    assert "clock stands still" in probe.teach("sky", START).error
    assert not probe.teach("sky", shown).error
    stream("blue", lambda: events[-1].label == "sky", START)

    node.popen.send_signal(signal.SIGSTOP)
    stream("green", for_seconds(0.5))
    probe.plain.publish(String(data="pen"))
    stream("green", for_seconds(0.5))
    stream("blue", for_seconds(1.5))
    node.popen.send_signal(signal.SIGCONT)
    stream("blue", lambda: probe.taught[-1].label == "pen")
    assert not probe.taught[-1].error
    stream("green", lambda: events[-1].label == "pen")

    teacher = probe.publisher(String, "camera_learner/label", 5000)
    probe.repeat(teacher, String(), probe.taught)
    node.popen.send_signal(signal.SIGSTOP)
    for _ in range(1500):
        teacher.publish(String(data="cup"))
    teacher.publish(String(data="last"))
    node.popen.send_signal(signal.SIGCONT)
    stream("green", lambda: probe.taught[-1].label == "last")
    assert sum(answer.label == "cup" for answer in probe.taught) == 1500
