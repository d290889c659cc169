"""`zstd_image_transport`: an Image's fields, and then its data, compressed."""

from __future__ import annotations

import gzip
import io
import struct
import zlib
from typing import Any

import numpy as np
import zstandard

from lpart_ros.arrays import Pixels
from lpart_ros.errors import InputError
from lpart_ros.sensors.images.raw import RawImage
from lpart_ros.sensors.images.sizes import check_size

FIELDS = struct.Struct("<IIBII")  # Height, width, is_bigendian, step and the encoding's length.
GZIP = b"\x1f\x8b"  # In spite of its name, the plug-in of Jazzy writes this.
MAX_PIXEL_BYTES = 32  # Of 64FC4.


def read_fields(data: Pixels, header: Any = None) -> RawImage:
    """Return the Image, with its data still compressed."""
    if len(data) < FIELDS.size:
        raise _broken(data)
    height, width, is_bigendian, step, length = FIELDS.unpack(data[: FIELDS.size].tobytes())
    check_size(width, height)
    encoding = data[FIELDS.size :][: min(length, 32)].tobytes().decode(errors="replace")
    body = data[FIELDS.size + length :]
    return RawImage(header, height, width, encoding, is_bigendian, step, body)


def decompress(data: Pixels) -> RawImage:
    """Return the Image."""
    image = read_fields(data)
    body = image.data.tobytes()
    # Planar YUV has up to three times as many rows, and any row may be padded.
    limit = min(3 * image.step, MAX_PIXEL_BYTES * image.width + 4096) * image.height
    try:
        with (gzip.open if body.startswith(GZIP) else zstandard.open)(io.BytesIO(body)) as file:
            plain = file.read(limit + 1)
    except (OSError, EOFError, zlib.error, zstandard.ZstdError):
        raise _broken(data) from None
    return image._replace(data=np.frombuffer(plain, np.uint8))


def _broken(data: Pixels) -> InputError:
    return InputError(f"its {len(data)} bytes are not a whole zstd image")
