"""The learners, and the publishers that they meet on real robots."""

from array import array
from pathlib import Path

import numpy as np
import pytest

from lpart_ros.messages.types import MGONZS, ROS_DRIVERS
from lpart_ros.sensors.stamps import SECOND, nanoseconds
from lpart_ros.state.folders import MEMORY
from lpart_ros.state.snapshot import read_snapshot
from support import formats
from support.inputs import PERIOD, START, silence, tone
from support.packages import with_package
from support.processes import Process
from support.recording import record

pytest.importorskip("lpart_msgs.msg", reason="needs ROS 2 (rclpy) and lpart_msgs")

from lpart_msgs.msg import Audio
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image
from std_srvs.srv import Trigger

from lpart_ros.nodes.messages import header
from support.probe import chunk, frame


@pytest.mark.parametrize("driver", ["mp3", "unstated", "stated late", "mgonzs"])
def test_audio_common_is_heard_as_our_own_sound_is(
    start, probe, namespace, tone_encoder, tmp_path, request, driver
):
    family, definitions = ("mgonzs", MGONZS) if driver == "mgonzs" else ("drivers", ROS_DRIVERS)
    env = with_package(
        "audio_common_msgs", definitions, request.config.cache.mkdir(f"audio_common_{family}")
    )
    node = start("sound_learner", env, encoder=tone_encoder)
    microphone = probe.attach("sound_learner").publisher(Audio, "audio")
    for number, name in enumerate(["low", "high"]):
        sound = np.r_[tone(name, 16000, 0.5), silence(16000)]
        probe.repeat(
            microphone, chunk(sound, 16000, START + number * 10 * SECOND), probe.predictions
        )
        assert not probe.teach(name).error
    probe.node.destroy_publisher(microphone)

    if driver == "mgonzs":
        pieces = np.split(np.c_[sound, -sound], 24)
        entries = [("/audio", formats.audio_stamped(piece, 8, stamp=0)) for piece in pieces]
    else:
        name = {"mp3": "mp3", "unstated": "S16LE"}.get(driver, "F32BE")
        entries = [
            ("/audio", m) for m in formats.audio_data(formats.sound_bytes(sound, name), 2000)
        ]
        entries += [("/audio_info", formats.audio_info(name))] * (driver == "stated late")
    bag = record(tmp_path / "bag", [(t, START + n, m) for n, (t, m) in enumerate(entries)])
    reliability = "BEST_EFFORT" if driver == "mgonzs" else "RELIABLE"
    script = Path(formats.__file__).with_name("publish_bag.py")
    probe.predictions.clear()
    period = 1000 / 16000 if driver == "unstated" else 0.01  # Its byte rate shows its format.
    publisher = Process("python", script, bag, namespace, reliability, period, env=env)
    try:
        probe.until(lambda: sum(answer.certain for answer in probe.predictions) > 5)
    finally:
        publisher.stop()
    assert {answer.label for answer in probe.predictions if answer.certain} == {"high"}
    assert ("assumed to be S16LE at 16000 Hz" in node.output) == (driver == "unstated")
    assert "refused a message" not in node.output


def test_a_camera_may_start_late_and_restart_as_another_kind(start, probe, colour_encoder):
    node = start("camera_learner", encoder=colour_encoder)
    probe.attach("camera_learner")
    probe.node.create_publisher(CompressedImage, "front/compressed", 1)
    node.wait_for("nobody publishes there; the image topics in sight are: /test")
    assert "/front/compressed" in node.output

    jpeg = formats.compressed(np.full((9, 7, 3), (230, 20, 20), np.uint8), "jpeg")
    sizes = iter([1080, 31, 1080])
    for number, qos in enumerate([10, qos_profile_sensor_data, 10, qos_profile_sensor_data]):
        stamp = START + number * PERIOD
        if number == 3:
            message = CompressedImage(header=header(stamp), format="jpeg", data=jpeg.data)
        else:
            message = frame("red", stamp, next(sizes))
        camera = probe.publisher(type(message), "image", qos)
        assert probe.show(camera, message).certain == (number > 0)
        assert not probe.teach("mug").error
        probe.node.destroy_publisher(camera)


def test_frames_with_no_stamps_get_the_simulated_time(start, probe, colour_encoder):
    start("camera_learner", encoder=colour_encoder, use_sim_time=True)
    camera = probe.attach("camera_learner").publisher(Image, "image")
    clock = probe.publisher(Clock, "/clock")

    def show(colour, seconds):
        def stamp():
            clock.publish(Clock(clock=header(seconds * SECOND).stamp))
            probe.spin(0.05)
            return nanoseconds(
                probe.repeat(camera, frame(colour, 0), probe.predictions).header.stamp
            )

        probe.until(lambda: stamp() == seconds * SECOND)
        return probe.predictions[-1]

    for colour, seconds in (("blue", 1), ("blue", 2), ("blue", 9), ("red", 1), ("green", 2)):
        show(colour, seconds)
    assert not probe.teach("mug", SECOND).error
    assert [show(colour, 3 + n).certain for n, colour in enumerate(["red", "blue"])] == [
        True,
        False,
    ]


def junk_frame(rng, stamp):
    encodings = [*formats.COLOUR_ENCODINGS, "16UC1", "32FC1", "", "é" * 500]
    sides = (int(rng.choice([0, 4, 5, 2**16, 2**32 - 1])) for _ in range(3))
    fields = dict(zip(("height", "width", "step"), sides, strict=True))
    data = array("B", rng.bytes(int(rng.choice([0, 1, 1009]))))
    return Image(header=header(stamp), encoding=str(rng.choice(encodings)), data=data, **fields)


def junk_file(rng, stamp):
    form = str(rng.choice([*formats.COMPRESSED, "32FC1; compressedDepth rvl", "h264"]))
    start = formats.compressed(formats.scene(), "jpeg" if rng.random() < 0.5 else "png").data
    data = start[: rng.integers(60)] + rng.bytes(int(rng.integers(50)))
    return CompressedImage(header=header(stamp), format=form, data=array("B", data))


def junk_sound(rng, stamp):
    message = chunk(np.full(12, rng.choice([np.nan, np.inf, 1e30]), np.float32), 1, stamp)
    message.sample_rate = int(rng.choice([0, 1, 8000, 2**32 - 1]))
    message.channels = int(rng.choice([0, 1, 5, 255]))
    return message


@pytest.mark.parametrize("junk", [junk_frame, junk_file, junk_sound])
def test_junk_is_survived_and_leaves_the_memory_as_it_was(start, probe, request, tmp_path, junk):
    rng, is_sound = np.random.default_rng(0), junk is junk_sound
    name, topic = ("sound_learner", "audio") if is_sound else ("camera_learner", "image")
    encoder = request.getfixturevalue("tone_encoder" if is_sound else "colour_encoder")
    start(name, encoder=encoder, state_dir=tmp_path / "state")
    good = frame("red", START)
    if junk is junk_file:
        good = CompressedImage(format="png", data=formats.compressed(formats.scene(), "png").data)
    if is_sound:
        good = chunk(np.r_[tone("low", 8000), silence(8000)], 8000, START)
    sensor = probe.attach(name).publisher(type(good), topic, 1000)
    probe.repeat(sensor, good, probe.predictions)
    assert not probe.teach("mug").error

    def memory():
        assert probe.call(Trigger, f"{name}/save").success
        return read_snapshot(tmp_path / "state" / MEMORY)["parts"]

    before, answered = memory(), len(probe.predictions)
    for number in range(200):
        data = serialize_message(junk(rng, int(rng.integers(2**31 * SECOND))))
        sensor.publish(data[: rng.integers(4, len(data) - 4)] if number % 5 == 0 else data)
        assert "empty" in probe.teach("").error
    np.testing.assert_equal(memory(), before)
    assert len(probe.predictions) == answered
    assert probe.repeat(sensor, good, probe.predictions).label == "mug"
