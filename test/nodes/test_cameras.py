"""A camera that sends video, and a detector that sends the wrong type."""

import pytest

from lpart_ros.messages.types import COMPRESSED_IMAGE, VIDEO, Message
from lpart_ros.sensors.stamps import nanoseconds
from support.inputs import PERIOD, START, flat
from support.recording import record
from support.video import encode, packet

pytest.importorskip("lpart_msgs.msg", reason="needs ROS 2 (rclpy) and lpart_msgs")

from sensor_msgs.msg import CompressedImage
from std_msgs.msg import String


def test_video_is_decoded_though_frames_are_skipped(start, probe, colour_encoder, tmp_path):
    node = start("camera_learner", encoder=colour_encoder, max_rate=2.0)
    camera = probe.attach("camera_learner").publisher(CompressedImage, "image", 100)
    probe.node.create_publisher(String, "camera_learner/detections", 1)
    node.wait_for("carries std_msgs/msg/String, which is ignored")
    colours = ["blue"] * 11 + ["red"] * 3 + ["blue"] * 4 + ["red"] * 3
    sent = [
        Message(0, COMPRESSED_IMAGE, packet(*p, "h264")).serialise()
        for p in encode([flat(colour, 64) for colour in colours], "h264")
    ]

    def play(messages, last):
        for message in messages:
            camera.publish(message)
        stamp = START + last * PERIOD
        probe.until(lambda: stamp in [nanoseconds(p.header.stamp) for p in probe.predictions])
        return probe.predictions[-1]

    play(sent[3:15], 10)
    node.wait_for("waits for a key frame")
    assert not probe.teach("mug", START + 12 * PERIOD).error  # A frame that was skipped.
    assert not play(sent[15:16], 15).certain
    assert play(sent[16:], 20).label == "mug"

    # A replay needs no foxglove_msgs.
    packets = encode([flat("red", 64)] * 12, "h265", "bframes=2")
    entries = [
        ("/eye", START + place, packet(30 + number, data, "h265", VIDEO[1]))
        for place, (number, data) in enumerate(packets)
    ]
    assert start("replay", source=record(tmp_path / "bag", entries), speed=0).wait() == 0
    assert play([], 35).label == "mug"
