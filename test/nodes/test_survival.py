"""A node stays up, and gets its frames, whatever the machine and the network do."""

import os
import signal

import pytest

from support.inputs import PERIOD, START

pytest.importorskip("lpart_msgs.msg", reason="needs ROS 2 (rclpy) and lpart_msgs")

import rclpy.logging
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image

from lpart_ros.nodes import log, transport
from support.probe import frame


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
