"""`sensor_msgs/Image`. The colours are those that cv_bridge gives."""

from __future__ import annotations

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from rosbags.image.image import Format, ImageError, convert_color, to_cvtype

from lpart_ros.arrays import Pixels
from lpart_ros.errors import InputError
from lpart_ros.sensors.images.sizes import Size, check_size, shrink
from lpart_ros.sensors.images.tone_mapping import ToneMapper

OPENCV_TYPES = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8", "16UC3": "bgr16"}
MAX_CHANNELS = 4
PACKED_YUV = {Format.YUV_YUYV: 0, Format.YUV_UYVY: 1}  # Which byte of a pair is the brightness.
# The order of U and V, and the side of the square of pixels that shares them.
PLANAR_YUV = {"nv12": (1, 2), "nv21": (-1, 2), "nv24": (1, 1)}
# ITU-R BT.601, from Y in 16..235, U, V and 1 to R, G and B.
BT601 = np.array([[1.164, 0, 1.596, -222.912], [1.164, -0.391, -0.813, 135.488],
                  [1.164, 2.018, 0, -276.928]], np.float32)  # fmt: skip


class RawImage(NamedTuple):
    """The fields of a `sensor_msgs` Image."""

    header: Any
    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: Pixels

    @classmethod
    def of(cls, pixels: Pixels, encoding: str, header: Any) -> RawImage:
        """Return 8-bit pixels as an Image."""
        height, width = pixels.shape[:2]
        return cls(header, height, width, encoding, 0, pixels[0].size, pixels.ravel())


def known_encoding(name: str) -> str | None:
    """Return an encoding as `sensor_msgs` spells it, or None if it is no kind of picture."""
    if name.lower() in PLANAR_YUV:
        return name.lower()
    name = name[:32].upper() if name[:1].isdigit() else name.lower()
    name += "1" * name.endswith("C")
    try:
        return OPENCV_TYPES.get(name, name) if 0 < to_cvtype(name)[3] <= MAX_CHANNELS else None
    except ImageError:
        return None


def is_deep(name: str) -> bool:
    """Return whether an encoding's values are other than 0 to 255, and so need tone mapping."""
    encoding = known_encoding(name)
    return bool(encoding and encoding not in PLANAR_YUV and to_cvtype(encoding)[2] != "uint8")


def raw_values(message: Any) -> tuple[NDArray[Any], str] | None:
    """Return an Image's values and their encoding, if they need tone mapping."""
    if not is_deep(message.encoding):
        return None
    encoding = _checked_encoding(message)
    return _interleaved(message, encoding), encoding


def decode_raw(message: Any, size: Size | None) -> Pixels:
    """Return an Image's pixels."""
    encoding = _checked_encoding(message)
    if encoding not in PLANAR_YUV:
        return to_rgb(_interleaved(message, encoding), encoding, size)
    order, side = PLANAR_YUV[encoding]
    height, width = int(message.height), int(message.width)
    rows, columns = -(-height // side), -(-width // side)
    luma, chroma = _planes(message, [(height, width, 1), (rows, 2 * columns, 2 // side)])
    return _from_yuv(luma, chroma.reshape(rows, columns, 2)[..., ::order], size)


def to_rgb(pixels: NDArray[Any], encoding: str, size: Size | None) -> Pixels:
    """Convert pixels of a known encoding, other than a planar one."""
    if pixels.dtype != np.uint8:
        pixels, encoding = ToneMapper().map(pixels, encoding)
    if encoding == "8UC2":
        pixels, encoding = np.pad(pixels, ((0, 0), (0, 0), (0, 1))), "rgb8"
    colours = to_cvtype(encoding)[1]
    if colours in PACKED_YUV:
        luma, chroma = (cv2.extractChannel(pixels, i ^ PACKED_YUV[colours]) for i in (0, 1))
        if chroma.shape[1] % 2:  # The last pixel has no V of its own.
            last = chroma[:, -2:-1] if chroma.shape[1] > 1 else np.full_like(chroma, 128)
            chroma = np.hstack([chroma, last])
        return _from_yuv(luma, chroma.reshape(len(chroma), -1, 2), size)
    if encoding.startswith("bayer"):  # A mosaic cannot be shrunk.
        pixels, encoding = convert_color(pixels, encoding, "rgb8"), "rgb8"
    return np.asarray(convert_color(shrink(pixels, size), encoding, "rgb8"), np.uint8)


def _checked_encoding(message: Any) -> str:
    check_size(int(message.width), int(message.height))
    if not (encoding := known_encoding(message.encoding)):
        raise InputError(
            f"a {message.width}×{message.height} image cannot be read as "
            f"{message.encoding[:32]!r}; send an encoding of sensor_msgs with up to 4 channels"
        )
    return encoding


def _interleaved(message: Any, encoding: str) -> NDArray[Any]:
    height, width = int(message.height), int(message.width)
    _, _, kind, channels = to_cvtype(encoding)
    stored = np.dtype(kind).newbyteorder(">" if message.is_bigendian else "<")
    (plane,) = _planes(message, [(height, width * channels * stored.itemsize, 1)])
    return plane.view(stored).astype(kind, copy=False).reshape(height, width, channels)


def _planes(message: Any, shapes: list[tuple[int, int, int]]) -> list[Pixels]:
    """Cut an Image's data into planes, without the rows' padding.

    Each shape is a number of rows, the bytes in a row, and the steps from one row to the next.
    Data with no room for padding is read whatever the step, which publishers often get wrong.
    """
    data = np.frombuffer(message.data, np.uint8)
    for step in (0, int(message.step)):
        ends = np.cumsum([rows * max(length, steps * step) for rows, length, steps in shapes])
        if ends[-1] == len(data):
            return [
                np.ascontiguousarray(plane.reshape(rows, -1)[:, :length])
                for plane, (rows, length, _) in zip(np.split(data, ends[:-1]), shapes, strict=True)
            ]
    raise InputError(
        f"a {message.width}×{message.height} {message.encoding} image with a step of "
        f"{message.step} does not fit its {len(data)} bytes of data"
    )


def _from_yuv(luma: NDArray[Any], chroma: NDArray[Any], size: Size | None) -> Pixels:
    small = shrink(luma, size)
    height, width = small.shape
    if small is luma:
        chroma = chroma.repeat(1 + (len(chroma) < height), 0)
        chroma = chroma.repeat(1 + (chroma.shape[1] < width), 1)[:height, :width]
    else:
        chroma = cv2.resize(chroma, (width, height), interpolation=cv2.INTER_AREA)
    yuv = cv2.merge([np.maximum(small, 16), np.ascontiguousarray(chroma)])
    return np.asarray(cv2.transform(yuv, BT601), np.uint8)
