"""The message types that the project reads and writes, as rosbags knows them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from lpart_ros.arrays import Floats, Pixels
from lpart_ros.sensors.images import Region
from lpart_ros.sensors.stamps import time_fields

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
VIDEO = ("ffmpeg_image_transport_msgs/msg/FFMPEGPacket", "foxglove_msgs/msg/CompressedVideo")
AUDIO = "lpart_msgs/msg/Audio"
AUDIO_INFO = "audio_common_msgs/msg/AudioInfo"
VECTOR = "lpart_msgs/msg/Vector"
TEXT = "std_msgs/msg/String"
LABEL = "lpart_msgs/msg/Label"

# Two projects define audio_common_msgs, each in its own way.
ROS_DRIVERS = {
    "AudioData": "uint8[] data",
    "AudioDataStamped": "std_msgs/Header header\nAudioData audio",
    "AudioInfo": "uint8 channels\nuint32 sample_rate\nstring sample_format\nuint32 bitrate\n"
    "string coding_format",
}
MGONZS = {
    "AudioData": "\n".join(
        f"{kind}[] {kind}_data" for kind in ("float32", "int32", "int16", "int8", "uint8")
    ),
    "AudioInfo": "int32 format\nint32 channels\nint32 rate\nint32 chunk",
    "Audio": "AudioData audio_data\nAudioInfo info",
    "AudioStamped": "std_msgs/Header header\nAudio audio",
}
VISION = {
    "Point2D": "float64 x\nfloat64 y",
    "Pose2D": "Point2D position\nfloat64 theta",
    "BoundingBox2D": "Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\n"
    "geometry_msgs/PoseWithCovariance pose",
    "Detection2D": "std_msgs/Header header\nObjectHypothesisWithPose[] results\n"
    "BoundingBox2D bbox\nstring id",
    "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
    "Classification": "std_msgs/Header header\nObjectHypothesis[] results",
}
YOLO = {
    "Point2D": "float64 x\nfloat64 y",
    "Vector2": "float64 x\nfloat64 y",
    "Pose2D": "Point2D position\nfloat64 theta",
    "BoundingBox2D": "Pose2D center\nVector2 size",
    "BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size\nstring frame_id",
    "Mask": "int32 height\nint32 width\nPoint2D[] data",
    "KeyPoint2D": "int32 id\nPoint2D point\nfloat64 score",
    "KeyPoint2DArray": "KeyPoint2D[] data",
    "KeyPoint3D": "int32 id\ngeometry_msgs/Point point\nfloat64 score",
    "KeyPoint3DArray": "KeyPoint3D[] data\nstring frame_id",
    "Detection": "int32 class_id\nstring class_name\nfloat64 score\nstring id\n"
    "BoundingBox2D bbox\nBoundingBox3D bbox3d\nMask mask\nKeyPoint2DArray keypoints\n"
    "KeyPoint3DArray keypoints3d",
    "DetectionArray": "std_msgs/Header header\nDetection[] detections",
}
PACKAGES = {
    "vision_msgs": VISION,
    "yolo_msgs": YOLO,
    "yolov8_msgs": YOLO,  # Its name until late in 2024.
    "ffmpeg_image_transport_msgs": {
        "FFMPEGPacket": "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\n"
        "uint64 pts\nuint8 flags\nbool is_bigendian\nuint8[] data"
    },
    "foxglove_msgs": {
        "CompressedVideo": "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\n"
        "string format"
    },
}
DETECTIONS = (
    "vision_msgs/msg/Detection2DArray",
    "yolo_msgs/msg/DetectionArray",
    "yolov8_msgs/msg/DetectionArray",
)
BYTE_AUDIO = ("audio_common_msgs/msg/AudioData", "audio_common_msgs/msg/AudioDataStamped")
TYPED_AUDIO = ("audio_common_msgs/msg/Audio", "audio_common_msgs/msg/AudioStamped")

KINDS = dict.fromkeys((IMAGE, COMPRESSED_IMAGE, *VIDEO), "image")
KINDS |= dict.fromkeys((AUDIO, *BYTE_AUDIO, *TYPED_AUDIO), "sound")
LABEL_TOPICS = {TEXT: "label", LABEL: "label_stamped"}
INPUT_TOPICS = {"image": "image", "sound": "audio"}
LEARNERS = {"image": "camera_learner", "sound": "sound_learner"}


@dataclass(frozen=True)
class Message:
    """A message, and when it was recorded, in nanoseconds."""

    time: int
    type: str
    content: Any
    topic: str = ""
    """Where a bag recorded it."""

    @property
    def is_label(self) -> bool:
        """Whether it is a label."""
        return self.type in LABEL_TOPICS

    @property
    def is_sensed(self) -> bool:
        """Whether it is a camera's or a microphone's."""
        return self.type in KINDS

    def serialise(self) -> bytes:
        """Return it as ROS 2 sends it."""
        return bytes(typestore().serialize_cdr(self.content, self.type))


def typestore(ros1: bool = False, mgonzs: bool = False) -> Typestore:
    """Return the standard types, those of lpart_msgs and PACKAGES, and one audio_common_msgs."""
    return _typestore(ros1, mgonzs)


@cache
def _typestore(ros1: bool, mgonzs: bool) -> Typestore:
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    for path in sorted((Path(__file__).parent / "msg").glob("*.msg")):
        store.register(get_types_from_msg(path.read_text("utf-8"), f"lpart_msgs/msg/{path.stem}"))
    others = {"audio_common_msgs": MGONZS if mgonzs else ROS_DRIVERS}
    for package, definitions in (others | PACKAGES).items():
        for name, fields in definitions.items():
            store.register(get_types_from_msg(fields, f"{package}/msg/{name}"))
    return store


def deserialise(data: bytes, message_type: str, ros1: bool) -> Any:
    """Read a message. The types that matter here are the same on every distribution."""
    store = typestore(ros1, message_type in TYPED_AUDIO)
    return (store.deserialize_ros1 if ros1 else store.deserialize_cdr)(data, message_type)


def new(message_type: str, **fields: Any) -> Any:
    """Make a message."""
    return typestore().types[message_type](**fields)


def frame_message(pixels: Pixels, stamp: int, frame_id: str = "") -> Message:
    """Return a frame as an Image."""
    height, width, _ = pixels.shape
    layout = {"height": height, "width": width, "is_bigendian": 0, "step": 3 * width}
    return Message(
        stamp,
        IMAGE,
        new(IMAGE, header=header(stamp, frame_id), encoding="rgb8", data=pixels.ravel(), **layout),
    )


def audio_message(samples: Floats, rate: int, stamp: int, frame_id: str, time: int) -> Message:
    """Return sound, with one column a channel, as an Audio that is sent at `time`."""
    layout = {"sample_rate": rate, "channels": samples.shape[1]}
    return Message(
        time, AUDIO, new(AUDIO, header=header(stamp, frame_id), samples=np.ravel(samples), **layout)
    )


def label_message(
    text: str, stamp: int, duration: int, time: int, region: Region | None = None
) -> Message:
    """Return a Label that is sent at `time`."""
    label = new(
        LABEL,
        header=header(stamp),
        label=text,
        duration=duration_message(duration),
        region=region_message(region),
        sample_id="",
    )
    return Message(time, LABEL, label)


def region_message(region: Region | None) -> Any:
    """Return a RegionOfInterest, which is empty for None."""
    region = region or Region(0, 0, 0, 0)
    sides = {"width": region.width, "height": region.height, "do_rectify": False}
    return new("sensor_msgs/msg/RegionOfInterest", x_offset=region.x, y_offset=region.y, **sides)


def header(stamp: int, frame_id: str = "") -> Any:
    """Return a header for a stamp in nanoseconds."""
    return new("std_msgs/msg/Header", stamp=time_message(stamp), frame_id=frame_id)


def time_message(stamp: int) -> Any:
    """Return nanoseconds as a Time."""
    return new("builtin_interfaces/msg/Time", **time_fields(stamp))


def duration_message(duration: int) -> Any:
    """Return nanoseconds as a Duration."""
    return new("builtin_interfaces/msg/Duration", **time_fields(duration))
