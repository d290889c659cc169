"""Real nodes, restarted, corrected and killed."""

import os
import random
import resource
import signal
import time

import pytest

from lpart_ros.state import LabelStore
from support.inputs import COLOURS, PERIOD, START
from support.keeping import MEMORIES

pytest.importorskip("lpart_msgs.msg", reason="needs ROS 2 (rclpy) and lpart_msgs")

from lpart_msgs.msg import Label, Taught, Understood
from lpart_msgs.srv import ForgetClass, ListClasses, ListLabels, RemoveLabel, RenameClass
from sensor_msgs.msg import Image, RegionOfInterest
from std_srvs.srv import SetBool, Trigger

from lpart_ros.nodes.messages import header
from support.probe import frame

KILLS = int(os.environ.get("LPART_KILLS", "3"))


def known(probe, camera, first):
    frames = (frame(colour, START + n * PERIOD) for n, colour in enumerate(COLOURS, first))
    return [one.label if one.certain else None for one in (probe.show(camera, f) for f in frames)]


def test_a_node_is_corrected_and_restarts_knowing_it(
    start, probe, colour_encoder, namespace, lpart
):
    node = start("camera_learner", preset="lpart", encoder=colour_encoder)
    camera = probe.attach("camera_learner").publisher(Image, "image")
    known(probe, camera, 0)
    names = [("Tomato", 0), ("lawn", 1), ("sea", 2), ("slip", 0), ("tomato", 0), ("oops", 1)]
    ids = [probe.teach(name, START + number * PERIOD).id for name, number in names]

    def call(kind, name, **fields):
        return probe.call(kind, f"camera_learner/{name}", **fields)

    assert "'oops'" in call(Trigger, "undo").message
    assert call(RemoveLabel, "remove_label", id=ids[3]).success
    assert call(RenameClass, "rename_class", label="LAWN", to="grass").success
    assert call(ForgetClass, "forget_class", label="sea").success
    assert "restored" in call(Trigger, "undo").message
    assert "removed" in call(Trigger, "redo").message
    assert "erased 3" in call(Trigger, "purge").message
    failed = call(ForgetClass, "forget_class", label="sea")
    assert (failed.success, failed.message) == (False, "there is no class 'sea'")
    classes = call(ListClasses, "list_classes")
    assert (classes.labels, list(classes.counts)) == (["Tomato", "grass"], [2, 1])
    box = RegionOfInterest(x_offset=1, width=4, height=5)
    understood = probe.collect(Understood, "camera_learner/understood")
    teacher = probe.publisher(Label, "camera_learner/label_stamped")
    probe.repeat(teacher, Label(header=header(START), label="part", region=box), understood)
    assert (understood[0].label, understood[0].region) == ("part", box)
    assert call(ListLabels, "list_labels").regions[2:4] == [RegionOfInterest(), box]
    assert call(ForgetClass, "forget_class", label="part").success
    assert call(SetBool, "pause", data=True).success
    assert "paused" in probe.teach("late").error
    assert call(SetBool, "pause", data=False).success
    assert call(Trigger, "save").success
    assert known(probe, camera, 3) == ["Tomato", "grass", None]

    state = f"{os.environ['ROS_HOME']}/lpart_ros{namespace}/camera_learner"
    assert lpart("state", "show", state, "--json")[0]["labels"] == {"Tomato": 2, "grass": 1}
    second = start("sound_learner", preset="arlet", state_dir=state)
    assert second.wait() == 1
    assert "another process is writing" in second.output

    assert node.stop() == 0
    start("camera_learner", preset="lpart", encoder=colour_encoder).wait_for("listening")
    assert known(probe, camera, 6) == ["Tomato", "grass", None]
    assert "backups" in call(Trigger, "reset").message
    assert known(probe, camera, 9) == [None] * 3


def test_a_node_starts_from_a_bag_and_predicts_where_it_cannot_write(
    start, probe, colours, colour_encoder, lpart, tmp_path
):
    lpart("bag", colours, "--labels", 0.25, "--out", tmp_path / "bag")
    options = "--preset", "lpart", "--encoder", colour_encoder, "--state", tmp_path / "state"
    lpart("run", tmp_path / "bag", *options)
    node = start(
        "camera_learner", preset="lpart", encoder=colour_encoder, state_dir=tmp_path / "state"
    )
    camera = probe.attach("camera_learner").publisher(Image, "image")
    resource.prlimit(node.popen.pid, resource.RLIMIT_FSIZE, (0, 0))
    assert known(probe, camera, 0) == list(COLOURS)
    assert "labels are not being saved" in probe.teach("tomato").error
    assert known(probe, camera, 3) == list(COLOURS)
    assert node.stop() == 0
    assert "tomato" not in LabelStore(tmp_path / "state").classes()


def test_no_acknowledged_label_is_lost_to_kill_9(start, probe, colour_encoder, tmp_path):
    rng, number, torn = random.Random(0), 0, 0
    taught = probe.collect(Taught, "camera_learner/taught")
    camera = probe.node.create_publisher(Image, "image", 10)
    teacher = probe.node.create_publisher(Label, "camera_learner/label_stamped", 10)
    for life in range(KILLS):
        memory = MEMORIES[life % len(MEMORIES)]
        state = tmp_path / memory
        node = start(
            "camera_learner",
            encoder=colour_encoder,
            memory=memory,
            state_dir=state,
            save_interval=0.01,
        )
        node.wait_for("listening")
        before, end, patience = len(taught), None, time.monotonic() + 120
        while time.monotonic() < (end or patience):
            number += 1
            stamp, colour = START + number * PERIOD, rng.choices(range(256), k=3)
            camera.publish(frame(tuple(colour), stamp))
            teacher.publish(Label(header=header(stamp), label=f"{memory} {colour[0] // 32}"))
            probe.spin(0.02)
            if not end and any(answer.id for answer in taught[before:]):
                end = time.monotonic() + rng.uniform(0, 0.4)
        assert end
        node.stop(signal.SIGKILL)
        torn += any("partial" in path.name or "journal" in path.name for path in state.iterdir())
        probe.spin(0.1)
        acknowledged = {t.id: t.label for t in taught if t.id and t.label.startswith(memory)}
        assert acknowledged.items() <= {(i, a.name) for i, a in LabelStore(state).labels().items()}
    for memory in MEMORIES[:KILLS]:
        node = start(
            "camera_learner", encoder=colour_encoder, memory=memory, state_dir=tmp_path / memory
        )
        assert node.wait_for("listening").stop() == 0
    print(f"{KILLS} kills, {torn} in a write; {sum(bool(t.id) for t in taught)} labels kept")
