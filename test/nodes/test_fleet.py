"""Encoders and vector learners as processes of their own, over DDS."""

import copy
from array import array

import numpy as np
import pytest

from lpart_ros.sensors.stamps import SECOND
from support.inputs import PERIOD, START, silence, tone

pytest.importorskip("lpart_msgs.msg", reason="needs ROS 2 (rclpy) and lpart_msgs")

from lpart_msgs.msg import Audio, Event, Label, Prediction, Vector, View
from lpart_msgs.srv import ForgetClass, GetPicture, ListClasses
from sensor_msgs.msg import Image, RegionOfInterest
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from support.probe import chunk, frame
from support.processes import Process


def at(number):
    return START + number * PERIOD


def join(probe, learner, camera):
    """Return a probe that talks to one robot's topics, which open at its first vector."""
    client = copy.copy(probe)
    client.camera = probe.publisher(Image, camera)
    views = probe.collect(View, f"{learner}/view")
    probe.repeat(client.camera, frame("blue", at(0)), views)
    assert (views[0].width > 0, views[0].has_frame) == (True, True)
    return client.attach(learner)


def test_what_one_robot_is_taught_the_others_know(start, probe, namespace, colour_encoder):
    shared = {"remap": [f"vectors:={namespace}/vectors"], "encoder": colour_encoder}
    hub = start("vector_learner", **shared)
    for robot in ("/r1", "/r2"):
        start("camera_encoder", under=robot, **shared)
    start("camera_encoder", under="/odd", **shared | {"encoder": "pretrained"})
    one, two = (join(probe, f"{robot}/vector_learner", f"{robot}/image") for robot in ("r1", "r2"))

    # Both use the same stamps, yet each label lands in its own robot's stream.
    one.show(one.camera, frame("red", at(1)))
    two.show(two.camera, frame("green", at(1)))
    taught = one.teach("mug")
    assert (taught.error, two.teach("lawn", at(1)).error) == ("", "")
    assert two.show(two.camera, frame("red", at(2))).label == "mug"
    assert one.show(one.camera, frame("green", at(2))).label == "lawn"
    assert (len(one.taught), len(two.taught)) == (1, 1)
    assert probe.call(ListClasses, "r2/vector_learner/list_classes").labels == ["mug", "lawn"]
    assert probe.call(GetPicture, "r2/vector_learner/get_picture", id=taught.id).image.data
    assert "'mug'" in probe.call(Trigger, "r1/vector_learner/undo").message
    assert not probe.call(Trigger, "r1/vector_learner/undo").success
    assert probe.call(ListClasses, "vector_learner/list_classes").labels == ["lawn"]
    one.show(one.camera, frame("green", at(5)))  # This one brings its frame.
    box = Label(label="handle", region=RegionOfInterest(width=5, height=5))
    labels = probe.publisher(Label, "r1/vector_learner/label_stamped")
    assert one.repeat(labels, box, one.taught).id
    assert probe.call(ForgetClass, "r1/vector_learner/forget_class", label="handle").success

    odd, camera = copy.copy(probe), probe.publisher(Image, "odd/image")
    probe.until(
        lambda: camera.publish(frame("red", at(3))) or "not " in hub.output.split("odd")[-1]
    )
    assert "are from the encoder" in odd.attach("odd/vector_learner").teach("stray").error
    assert not odd.predictions
    status = probe.status("vector_learner", lambda status: status["refused"] != "0")
    assert (status["labels"], f"{namespace}/r2" in status["robots"].split()) == ("1", True)
    assert probe.status("r1/camera_encoder")["learners"] == "1"


def test_two_learners_share_one_pass_and_survive_any_vector(
    start, probe, namespace, lpart, tmp_path
):
    start("camera_encoder")
    objects = start("vector_learner", remap=["__node:=objects"], state_dir=tmp_path / "objects")
    start("vector_learner", remap=["__node:=rooms"], spot=False)
    vectors = probe.collect(Vector, "vectors")
    things, rooms = (join(probe, name, "image") for name in ("objects", "rooms"))
    for client, name in ((things, "mug"), (rooms, "kitchen")):
        client.show(client.camera, frame("red", at(1)))
        client.teach(name)
    assert things.show(things.camera, frame("red", at(2))).label == "mug"
    assert probe.until(lambda: rooms.predictions[-1].label) == "kitchen"

    good, sender = probe.until(lambda: vectors)[-1], probe.publisher(Vector, "vectors")
    faults = [
        ("robot", "no/name space", "no namespace"),
        ("run", good.run ^ 1, "second encoder"),
        ("vector", array("f", [1.0]), "length is 1"),
        ("vector", array("f", [np.nan] * len(good.vector)), "NaN"),
        ("media", array("B", b"no picture"), "image"),
    ]
    for field, value, cause in faults:
        bad = copy.deepcopy(good)
        setattr(bad, field, value)

        def is_refused(bad=bad, cause=cause):
            if bad.run != good.run:
                sender.publish(good)
            sender.publish(bad)
            probe.spin(0.05)
            return any(cause in line for line in objects.output.splitlines() if "refused" in line)

        probe.until(is_refused, cause)
    assert things.show(things.camera, frame("red", at(3))).label == "mug"

    assert objects.stop() == 0
    lpart("state", "relearn", tmp_path / "objects", "--preset", "default")
    assert lpart("state", "show", tmp_path / "objects", "--json")[0]["labels"] == {"mug": 1}


def test_a_robot_that_has_gone_loses_its_topics_and_gets_them_back(start, probe, colour_encoder):
    namespace = probe.node.get_namespace()
    code = "from lpart_ros.nodes import vector_learner as main; "
    code += "import lpart_ros.nodes.vector_learner as v; v.GONE //= 30; main()"
    options = "-p", f"encoder:={colour_encoder}", "-p", "state_dir:=temporary"
    hub = Process("python", "-c", code, "--ros-args", "-r", f"__ns:={namespace}", *options)
    try:
        start(
            "camera_encoder", None, "/r1", [f"vectors:={namespace}/vectors"], encoder=colour_encoder
        )
        camera = probe.publisher(Image, "r1/image")
        answers = probe.collect(Prediction, "r1/vector_learner/prediction")
        for visit in (1, 2):
            probe.until(lambda: camera.publish(frame("red", 0)) or answers)
            probe.until(lambda count=visit: hub.output.count("has gone") == count)
            probe.until(lambda: not probe.node.count_publishers("r1/vector_learner/prediction"))
            probe.spin(0.1)
            answers.clear()
    finally:
        assert hub.stop() == 0


def test_sound_is_taught_through_its_vectors(start, probe, tone_encoder):
    start("sound_encoder", encoder=tone_encoder)
    start("vector_learner", kind="sound", encoder=tone_encoder, **{"events.release": 0.5})
    microphone, vectors = probe.publisher(Audio, "audio", 1000), probe.collect(Vector, "vectors")
    events, seconds = probe.collect(Event, "vector_learner/event"), iter(range(1, 10**6))

    def play(*parts):
        for part in parts:
            microphone.publish(chunk(part, 8000, START + next(seconds) * SECOND))

    probe.attach("vector_learner")
    handled = probe.collect(Empty, "vector_learner/handled")
    probe.until(lambda: play(silence(8000)) or (handled and vectors))
    for name in ("low", "high"):
        vectors.clear()
        probe.predictions.clear()
        play(np.concatenate([tone(name, 8000, 0.5), silence(8000, 0.5)]), silence(8000))
        probe.until(lambda: any(one.vector for one in vectors) and not vectors[-1].vector)
        probe.until(lambda: probe.predictions)  # The learner may hear it later than the probe.
        assert not probe.teach(name).error
    events.clear()
    play(np.concatenate([tone("low", 8000, 0.5), silence(8000, 0.5)]), *[silence(8000)] * 2)
    probe.until(
        lambda: [(e.label, e.began) for e in events][-2:] == [("low", True), ("low", False)]
    )
