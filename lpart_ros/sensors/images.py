"""Image messages and files to RGB pixels."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import cv2
import numpy as np
from rosbags.image.image import Format, ImageError, convert_color, to_cvtype

from lpart_ros.arrays import Pixels
from lpart_ros.errors import InputError

OPENCV_ENCODINGS = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8"}
PLANAR = ("nv12", "nv21")  # Half as many lines of colour follow the lines of brightness.
SUPPORTED = "send RGB, BGR, mono, Bayer or YUV"

# What OpenCV cannot decode is reported once, as an InputError. Version 5 moved this call.
getattr(cv2.utils, "logging", cv2).setLogLevel(0)


def decode_image(message: Any) -> Pixels:
    """Return a `sensor_msgs` Image or CompressedImage as height × width × RGB."""
    data = np.frombuffer(message.data, np.uint8)
    if not hasattr(message, "format"):
        return _decode_raw(message, data)
    if "compressedDepth" in message.format:
        raise InputError("depth images are not supported; send a colour or grey camera")
    return decode_file(data)


def decode_file(data: Pixels) -> Pixels:
    """Return the bytes of a JPEG, PNG or like file as height × width × RGB."""
    with suppress(cv2.error):
        if (pixels := cv2.imdecode(data, cv2.IMREAD_COLOR)) is not None:
            return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB), np.uint8)
    raise InputError(f"its {len(data)} bytes are not a whole JPEG or PNG image")


def encode_file(picture: Pixels, suffix: str) -> bytes:
    """Return RGB or grey pixels as a .png or .jpg file."""
    return cv2.imencode(suffix, picture[..., ::-1])[1].tobytes()


def _decode_raw(message: Any, data: Pixels) -> Pixels:
    height, width = int(message.height), int(message.width)
    encoding = OPENCV_ENCODINGS.get(message.encoding, message.encoding)
    try:
        _, colours, kind, channels = to_cvtype(encoding)
        if colours == Format.GENERIC:  # Numbers of no stated meaning or range, such as depth.
            raise ImageError
        dtype = np.dtype(kind).newbyteorder(">" if message.is_bigendian else "<")
        row = width * channels * dtype.itemsize
        step = int(message.step) or row
        lines = height * 3 // 2 if encoding in PLANAR else height
        if not lines * row or step < row or len(data) != lines * step:
            raise InputError(
                f"a {width}×{height} {encoding[:32]} image with a step of {step} "
                f"does not fit its {len(data)} bytes of data"
            )
        rows = np.ascontiguousarray(data.reshape(lines, step)[:, :row]).view(dtype)
        pixels = rows.astype(kind, copy=False).reshape(lines, width, channels)
        return np.asarray(convert_color(pixels, encoding, "rgb8"))
    except (ImageError, cv2.error):
        raise InputError(
            f"a {width}×{height} image cannot be read as {encoding[:32]!r}; {SUPPORTED}"
        ) from None
