"""What ROS 2 expects of a node: its lifecycle, parameters, diagnostics and names."""

import itertools
import signal

import pytest

from support.inputs import PERIOD, START

pytest.importorskip("lpart_msgs.msg", reason="needs ROS 2 (rclpy) and lpart_msgs")

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from lpart_msgs.msg import Event, Prediction
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters, SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image

from support.probe import frame

NODE = "camera_learner"


def at(number):
    return START + number * PERIOD


def move(probe, step, node=NODE):
    """Ask for a transition, and return whether it was made, and the state after it."""
    transition = Transition(id=getattr(Transition, f"TRANSITION_{step.upper()}"))
    reply = probe.call(ChangeState, f"{node}/change_state", transition=transition)
    return reply.success, probe.call(GetState, f"{node}/get_state").current_state.label


def change(probe, **values):
    """Set parameters, and return the reasons for which any were refused."""
    wishes = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
    results = probe.call(SetParameters, f"{NODE}/set_parameters", parameters=wishes).results
    return " ".join(result.reason for result in results if not result.successful)


def test_a_manager_takes_a_learner_through_every_transition(
    start, probe, colour_encoder, tmp_path, lpart
):
    state = tmp_path / "state"
    node = start(NODE, autostart=False, encoder="/no/such/file", state_dir=state)
    assert move(probe, "activate") == (False, "unconfigured")
    assert move(probe, "configure") == (False, "unconfigured")
    assert "lpart train" in probe.status(NODE, lambda s: s["level"] == "ERROR")["message"]
    assert not change(probe, encoder=str(colour_encoder))
    assert not state.exists()

    assert move(probe, "configure") == (True, "inactive")
    assert "another process" in lpart("state", "undo", state, status=1)
    assert not probe.node.count_subscribers("image")
    assert move(probe, "activate") == (True, "active")
    assert move(probe, "cleanup") == (False, "active")
    events = probe.collect(Event, f"{NODE}/event")
    camera = probe.attach(NODE).publisher(Image, "image")
    probe.show(camera, frame("red", at(0)))
    probe.teach("mug")
    for number in (100, 200, 300):  # At this period, the stream does not soon count as stopped.
        probe.show(camera, frame("red", at(number)))

    assert move(probe, "deactivate") == (True, "inactive")
    probe.until(lambda: [event.began for event in events] == [True, False])
    probe.until(lambda: not camera.get_subscription_count())
    assert move(probe, "activate") == (True, "active")
    assert probe.show(camera, frame("red", at(301))).label == "mug"

    assert [move(probe, step) for step in ("deactivate", "cleanup")][1] == (True, "unconfigured")
    probe.until(lambda: not probe.node.count_publishers(f"{NODE}/prediction"))
    assert "renamed" in lpart("state", "rename", state, "mug", "cup")
    assert [move(probe, step) for step in ("configure", "activate")][1] == (True, "active")
    assert probe.show(camera, frame("red", at(302))).label == "cup"

    assert move(probe, "active_shutdown") == (True, "finalized")
    assert "cup" in lpart("state", "undo", state)
    assert move(probe, "configure") == (False, "finalized")
    assert node.stop() == 0


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("sound_learner", ["unconfigured_shutdown"]),
        ("vector_learner", ["configure", "activate", "deactivate", "inactive_shutdown"]),
        ("camera_encoder", ["configure", "cleanup", "configure", "activate", "active_shutdown"]),
    ],
)
def test_the_other_nodes_are_managed_too(start, probe, colour_encoder, name, steps):
    node = start(name, autostart=False, encoder=colour_encoder)
    made, states = zip(*(move(probe, step, name) for step in steps), strict=True)
    assert (all(made), states[-1], node.stop()) == (True, "finalized", 0)


def test_parameters_are_described_and_the_safe_ones_change(start, probe, colour_encoder):
    changes = {"train.latent_size": 5, "max_rate": 1000, "wheel_radius": 1}
    node = start(NODE, encoder=colour_encoder, **changes)
    camera = probe.attach(NODE).publisher(Image, "image")
    names = ["memory", "train.latent_size", "max_rate"]
    memory, size, rate = probe.call(GetParameters, f"{NODE}/get_parameters", names=names).values
    assert (memory.string_value, size.integer_value, rate.double_value) == ("graph", 5, 1000)
    assert "no setting 'wheel_radius'" in node.output

    names = set(probe.call(ListParameters, f"{NODE}/list_parameters").result.names)
    ours = sorted(names - {"use_sim_time", "start_type_description_service"})
    for one in probe.call(
        DescribeParameters, f"{NODE}/describe_parameters", names=ours
    ).descriptors:
        is_number = one.type in (Parameter.Type.INTEGER.value, Parameter.Type.DOUBLE.value)
        assert one.description
        assert bool(one.integer_range or one.floating_point_range) == is_number

    probe.show(camera, frame("red", at(0)))
    probe.teach("mug")
    assert probe.show(camera, frame("red", at(1))).certain
    assert not change(probe, **{"graph.max_novelty": 0})
    assert not probe.show(camera, frame("red", at(2))).certain
    assert "only while the node is unconfigured" in change(probe, memory="lpart")
    assert not change(probe, memory="graph")
    for bad in (-1, -1.0, float("nan"), "fast", None):
        assert "max_rate" in change(probe, max_rate=bad)

    assert not change(probe, max_rate=1, learn=False)
    assert "learning is off" in probe.teach("pen").error
    probe.predictions.clear()
    probe.show(camera, frame("red", at(10)))
    for number in range(11, 20):
        camera.publish(frame("red", at(number)))
    probe.show(camera, frame("red", at(20)))
    assert len(probe.predictions) == 2


def test_a_node_that_cannot_keep_up_still_answers_its_services(start, probe):
    start(NODE, **{"trunk.threads": 1})
    camera = probe.attach(NODE).publisher(Image, "image")
    colours = itertools.cycle(["red", "green", "blue", "red", "blue"])
    probe.node.create_timer(0.003, lambda: camera.publish(frame(next(colours), 0)))
    probe.until(lambda: len(probe.predictions) > 2)
    assert move(probe, "deactivate") == (True, "inactive")


def test_diagnostics_tell_how_it_is_doing(start, probe, colour_encoder):
    node = start(NODE, encoder=colour_encoder, device="cpu")
    camera = probe.attach(NODE).publisher(Image, "image")
    probe.show(camera, frame("red", at(0)))
    probe.teach("mug")
    numbers = iter(range(1, 10**6))
    probe.node.create_timer(0.1, lambda: camera.publish(frame("red", at(next(numbers)))))
    status = probe.status(NODE, lambda s: float(s["output rate (Hz)"]))
    facts = [status[key] for key in ("level", "device", "nodes", "classes", "labels", "last save")]
    assert facts == ["OK", "cpu", "1", "1", "1", "never"]
    assert float(status["input rate (Hz)"]) > 0 < float(status["worst latency (ms)"])

    assert not change(probe, save_interval=0.1)
    node.popen.send_signal(signal.SIGSTOP)
    for _ in range(10):
        camera.publish(frame("red", at(next(numbers))))
    camera.publish(b"\0\1\0\0 damaged")
    node.popen.send_signal(signal.SIGCONT)
    status = probe.status(NODE, lambda s: s["refused"] == "1" and s["last save"] != "never")
    assert (status["level"], int(status["skipped"]) > 0) == ("WARN", True)
    probe.node.destroy_timer(next(iter(probe.node.timers)))
    probe.status(NODE, lambda s: "nothing has come" in s["message"])


def test_two_cameras_at_once_have_a_state_each(start, probe, colour_encoder, tmp_path, lpart):
    rules = ["__node:=wrist", "image:=arm/image_raw", "~/prediction:=grasped"]
    start(NODE, under="/head", encoder=colour_encoder)
    start(NODE, remap=rules, encoder=colour_encoder)
    for learner, topic, name in (("head/" + NODE, "head", "mug"), ("wrist", "arm", "pen")):
        probe.attach(learner)
        if learner == "wrist":
            probe.predictions = probe.collect(Prediction, "grasped")
        camera = probe.publisher(Image, f"{topic}/image" + "_raw" * (learner == "wrist"))
        assert not probe.show(camera, frame("red", at(0))).label
        probe.teach(name)
        assert probe.show(camera, frame("red", at(1))).label == name
        state = tmp_path / f"ros/lpart_ros{probe.node.get_namespace()}" / learner
        assert lpart("state", "show", state, "--json")[0]["labels"] == {name: 1}
