"""Image messages and files to RGB pixels: the axes are row, column and colour."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from lpart_ros.arrays import Pixels
from lpart_ros.sensors.images.compressed import compressed_size, decode_compressed
from lpart_ros.sensors.images.files import decode_file, encode_file, read_image, stated_size
from lpart_ros.sensors.images.frames import FrameReader
from lpart_ros.sensors.images.raw import decode_raw
from lpart_ros.sensors.images.regions import Region, size_of
from lpart_ros.sensors.images.sizes import Size, shrink

__all__ = [
    "FrameDecoder",
    "FrameReader",
    "Region",
    "Size",
    "decode_file",
    "decode_image",
    "encode_file",
    "frame_size",
    "read_image",
    "shrink",
    "size_of",
    "stated_size",
]


def decode_image(message: Any, size: Size | None = None) -> Pixels:
    """Return a `sensor_msgs` Image or CompressedImage.

    If it will be resized to `size` anyway, it is shrunk part of the way first, which is quicker.
    A stream's messages pass through a `FrameReader` before they come here.
    """
    if hasattr(message, "format"):
        return decode_compressed(message.format, np.frombuffer(message.data, np.uint8), size)
    return decode_raw(message, size)


def frame_size(message: Any) -> Size:
    """Return the size of a message's frame, if possible without decoding it."""
    if not hasattr(message, "format"):
        return message.width, message.height
    return compressed_size(message.format, np.frombuffer(message.data, np.uint8))


@dataclass(frozen=True)
class FrameDecoder:
    """What an encoder of this size is shown of each frame: all, or a fixed region."""

    size: Size
    region: Region | None = None

    def __call__(self, message: Any) -> Pixels:
        """Return those pixels of a message."""
        if self.region is None:
            return decode_image(message, self.size)
        frame = decode_image(message)
        return self.field(size_of(frame)).cut(frame)

    def field(self, frame: Size) -> Region:
        """Return where they lie in a frame. A side of 0 runs to the frame's edge."""
        part = self.region or Region(0, 0, 0, 0)
        return Region(part.x, part.y, part.width or frame[0], part.height or frame[1]).within(frame)
