"""The message types that the project reads and writes, as rosbags knows them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
AUDIO = "lpart_msgs/msg/Audio"
TEXT = "std_msgs/msg/String"
LABEL = "lpart_msgs/msg/Label"

KINDS = {IMAGE: "image", COMPRESSED_IMAGE: "image", AUDIO: "sound"}
LABEL_TOPICS = {TEXT: "label", LABEL: "label_stamped"}
INPUT_TOPICS = {"image": "image", "sound": "audio"}
LEARNERS = {"image": "camera_learner", "sound": "sound_learner"}


@dataclass(frozen=True)
class Message:
    """A sensor's message or a label, and when it was recorded, in nanoseconds."""

    time: int
    type: str
    content: Any

    @property
    def is_label(self) -> bool:
        """Whether it is a label."""
        return self.type in LABEL_TOPICS

    def serialise(self) -> bytes:
        """Return it as ROS 2 sends it."""
        return bytes(typestore().serialize_cdr(self.content, self.type))


@cache
def typestore() -> Typestore:
    """Return the standard types and lpart_msgs'."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    for path in sorted((Path(__file__).parent / "msg").glob("*.msg")):
        store.register(get_types_from_msg(path.read_text("utf-8"), f"lpart_msgs/msg/{path.stem}"))
    return store
