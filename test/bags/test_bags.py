import sqlite3
from contextlib import closing

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from lpart_ros.bags import Bag
from lpart_ros.bags.examples import bag_examples
from lpart_ros.bags.messages import IMAGE, TEXT, typestore
from lpart_ros.bags.staging import stage
from lpart_ros.datasets import open_dataset
from lpart_ros.datasets.streams import draw_stream
from lpart_ros.errors import InputError
from lpart_ros.sensors.images import decode_image
from lpart_ros.settings import Settings
from support.inputs import COLOURS


def record(path, colours, cameras=("/camera",), labels=("/robot/object_label",)):
    """Write two frames, each followed by a plain label, as ROS 1 or as ROS 2 with MCAP."""
    split = open_dataset(str(colours)).train
    scenes = list(stage(split, draw_stream(split.labels, 0, 0)))[:2]
    if path.suffix == ".bag":
        store, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path)
        serialise = store.serialize_ros1
    else:
        store, writer = (
            typestore(),
            rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin.MCAP),
        )
        serialise = store.serialize_cdr
    with writer:
        for topic in (*cameras, *labels):
            kind = IMAGE if topic in cameras else TEXT
            connection = writer.add_connection(topic, kind, typestore=store)
            for scene in scenes:
                (frame,) = scene.messages
                frame.content.header.seq = 0
                content = frame.content if kind == IMAGE else store.types[TEXT](scene.truth)
                writer.write(connection, frame.time + (kind == TEXT), serialise(content, kind))
    return [scene.truth for scene in scenes]


@pytest.mark.parametrize("name", ["one.bag", "two"])
def test_ros_1_and_ros_2_bags_give_their_frames_and_labels(tmp_path, colours, name):
    truths = record(tmp_path / name, colours)
    bag = Bag(tmp_path / name)
    assert (bag.topic, bag.label_topics, len(bag)) == ("/camera", ["/robot/object_label"], 4)
    frames = [decode_image(message.content) for message in bag if not message.is_label]
    np.testing.assert_allclose(
        [f.mean((0, 1)) for f in frames], [COLOURS[y] for y in truths], atol=3
    )
    assert bag_examples(bag, Settings(), 1, 0).labels == truths


def test_several_candidates_are_listed(tmp_path, colours):
    record(tmp_path / "bag", colours, ("/left", "/right"), ("/a/label", "/b/label", "/chatter"))
    with pytest.raises(InputError, match="name one of /left, /right"):
        Bag(tmp_path / "bag")
    with pytest.raises(InputError, match="no image or sound topic /rear"):
        Bag(tmp_path / "bag", "/rear")
    with pytest.raises(InputError, match="name one of /a/label, /b/label as"):
        Bag(tmp_path / "bag", "left")
    assert Bag(tmp_path / "bag", "left", "/chatter").label_topics == ["/chatter"]


def test_the_sound_learners_labels_are_not_put_on_frames(tmp_path, colours):
    record(tmp_path / "bag", colours, labels=["/sound_learner/label"])
    assert Bag(tmp_path / "bag").label_topics == []


def test_what_is_not_a_usable_bag_is_refused(tmp_path, colours):
    (tmp_path / "junk.bag").write_bytes(b"\xff\x00 junk")
    record(tmp_path / "blind", colours, cameras=())
    for name, cause in [
        ("junk.bag", "cannot be read"),
        ("no", "no bag"),
        ("blind", "holds /robot/object_label"),
    ]:
        with pytest.raises(InputError, match=cause):
            Bag(tmp_path / name)


def test_a_damaged_message_costs_only_itself(lpart, tmp_path, colours, caplog):
    lpart("bag", colours, "--labels", 0, "--out", tmp_path / "bag")
    with closing(sqlite3.connect(tmp_path / "bag" / "bag.db3")) as database, database:
        database.execute("UPDATE messages SET data = substr(data, 1, 60) WHERE id = 4")
    assert len(list(Bag(tmp_path / "bag"))) == 35
    assert "1 damaged" in caplog.text
