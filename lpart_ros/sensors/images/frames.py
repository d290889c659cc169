"""A camera's messages as frames that can be decoded alone, at any time, to the same pixels."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import numpy as np

from lpart_ros.sensors.images.compressed import compressed_values
from lpart_ros.sensors.images.raw import RawImage, raw_values
from lpart_ros.sensors.images.tone_mapping import ToneMapper
from lpart_ros.sensors.images.video import VideoDecoder, video_codec
from lpart_ros.sensors.stamps import frame_of
from lpart_ros.settings import ImageSettings

MAX_CAMERAS = 8  # On one topic.


class Header(NamedTuple):
    """The fields of a `std_msgs` Header."""

    stamp: Any
    frame_id: str


class CompressedImage(NamedTuple):
    """The fields of a `sensor_msgs` CompressedImage."""

    header: Any
    format: str
    data: Any


def as_image_message(message: Any) -> Any:
    """Return an FFMPEGPacket or a CompressedVideo as a CompressedImage, and others as they are."""
    if hasattr(message, "pts"):
        return CompressedImage(message.header, message.encoding, message.data)
    if hasattr(message, "timestamp"):
        header = Header(message.timestamp, message.frame_id)
        return CompressedImage(header, message.format, message.data)
    return message


class FrameReader:
    """Does the part of decoding that depends on earlier messages: video, and exposure.

    It must get every message, in order, even if the frame is then skipped. Such frames come out as
    8-bit Images. Any other message comes out as it went in, and is not decoded here.
    """

    def __init__(self, settings: ImageSettings | None = None) -> None:
        self._settings = settings
        self._video: VideoDecoder | None = None
        self._mappers: dict[tuple[object, ...], ToneMapper] = {}

    @property
    def delay(self) -> int:
        """How many frames of video have gone in and not yet come out."""
        return self._video.delay if self._video else 0

    def read(self, message: Any) -> list[Any]:
        """Return the frames that a message completes. For video, that may be none or several."""
        message = as_image_message(message)
        if hasattr(message, "format"):
            if codec := video_codec(message.format):
                if not self._video or self._video.codec != codec:
                    self._video = VideoDecoder(codec)
                return self._video.decode(bytes(message.data), message.header)
            deep = compressed_values(message.format, np.frombuffer(message.data, np.uint8))
        else:
            deep = raw_values(message) if hasattr(message, "encoding") else None
        if deep is None:
            return [message]
        values, encoding = deep
        # Some publishers count their frames in the frame id.
        camera = re.sub(r"\d{2,}|^\d$", "", frame_of(message)), encoding, values.shape
        if camera not in self._mappers:
            self._mappers = dict(list(self._mappers.items())[1 - MAX_CAMERAS :])
            self._mappers[camera] = ToneMapper(self._settings)
        pixels, encoding = self._mappers[camera].map(values, encoding, frame_of(message))
        return [RawImage.of(pixels, encoding, getattr(message, "header", None))]

    def flush(self) -> list[Any]:
        """Return the frames that were held back, at the end of the stream."""
        return self._video.flush() if self._video else []
