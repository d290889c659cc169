"""A camera learner with no settings, whose events come from its tracker."""

import cv2
import pytest

pytest.importorskip("lpart_msgs.msg", reason="needs ROS 2 (rclpy) and lpart_msgs")

from lpart_msgs.msg import Current, Event, Label
from sensor_msgs.msg import Image, RegionOfInterest

from lpart_ros.nodes.messages import header
from lpart_ros.nodes.subscription import LATCHED
from support.clocks import at
from support.tabletop import tabletop


def ball(number):
    pixels = cv2.resize(tabletop(0, ball=(40 + 8 * number, 60))[0], (320, 240))
    message = Image(header=header(at(number), "eye"), height=240, width=320, encoding="rgb8")
    message.data.frombytes(pixels.tobytes())
    return message


def test_a_thing_that_was_taught_by_a_box_becomes_current_and_ends(start, probe):
    start("camera_learner")
    events = probe.collect(Event, "camera_learner/event")
    current = probe.collect(Current, "camera_learner/current", LATCHED)
    camera = probe.attach("camera_learner").publisher(Image, "image")
    probe.show(camera, ball(0))
    box = RegionOfInterest(x_offset=20, y_offset=30, width=48, height=48)
    label = Label(header=header(at(0)), label="ball", region=box)
    teacher = probe.publisher(Label, "camera_learner/label_stamped")
    assert probe.repeat(teacher, label, probe.taught).id
    for number in range(1, 10):
        probe.show(camera, ball(number))
    probe.until(lambda: [message.label for message in current[-2:]] == ["ball", ""])
    probe.until(lambda: events and not events[-1].began)
    assert (events[0].label, events[0].began, events[0].id) == ("ball", True, 1)
