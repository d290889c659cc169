"""Bags as other recorders write them."""

from rosbags import rosbag1, rosbag2

from lpart_ros.messages.types import TEXT, TYPED_AUDIO, frame_message, new, typestore
from lpart_ros.sensors.stamps import SECOND
from support.inputs import PERIOD, START, flat

STORAGES = {"mcap": rosbag2.StoragePlugin.MCAP, "db3": rosbag2.StoragePlugin.SQLITE3}


def record(path, entries, storage="mcap", compression=None):
    """Write entries of a topic, a time and a message. The storage `bag` is ROS 1."""
    if is_ros1 := storage == "bag":
        writer = rosbag1.Writer(path)
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(path, version=9, storage_plugin=STORAGES[storage])
        if compression:
            mode = rosbag2.CompressionMode[compression]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for topic, time, content in entries:
            kind = content.__msgtype__
            store = typestore(is_ros1, kind in TYPED_AUDIO)
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            if is_ros1 and hasattr(content, "header"):
                content.header.seq = 0
            serialise = store.serialize_ros1 if is_ros1 else store.serialize_cdr
            writer.write(connections[topic], time, serialise(content, kind))
    return path


def footage(colours, lead=0, first=0, size=16, topic="/camera"):
    """Return a frame for each colour, ten a second. With a `lead` of None they have no stamps."""
    times = [START + number * PERIOD for number in range(first, first + len(colours))]
    return [
        (topic, time, frame_message(flat(colour, size), 0 if lead is None else time + lead).content)
        for colour, time in zip(colours, times, strict=True)
    ]


def said(text, seconds, topic="/camera_learner/label"):
    return topic, START + round(seconds * SECOND), new(TEXT, data=text)
