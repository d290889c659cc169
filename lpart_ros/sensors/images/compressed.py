"""`sensor_msgs/CompressedImage`, whose format is `SOURCE; CODEC compressed [STORED]`."""

from __future__ import annotations

import re
from typing import Any

from numpy.typing import NDArray
from rosbags.image.image import to_cvtype

from lpart_ros.arrays import Pixels
from lpart_ros.errors import InputError
from lpart_ros.sensors.images import zstd
from lpart_ros.sensors.images.depth import decode_depth, shade
from lpart_ros.sensors.images.files import decode_file, decode_stored, is_deep_file, stated_size
from lpart_ros.sensors.images.raw import decode_raw, is_deep, known_encoding, raw_values, to_rgb
from lpart_ros.sensors.images.sizes import Size

VIDEO = re.compile(r"26[456]|hevc|av1|vp[89]|theora|mpeg")


def decode_compressed(form: str, data: Pixels, size: Size | None) -> Pixels:
    """Return a CompressedImage's pixels. With any other format, it is an ordinary file."""
    form = form[:100].lower()
    if "compresseddepth" in form:
        return to_rgb(shade(_depth(form, data)), "mono8", size)
    if VIDEO.search(form):
        raise InputError(f"{form[:32]!r} is video; only streams of H.264 and H.265 are read")
    if "zstd" in form:
        return decode_raw(zstd.decompress(data), size)
    if deep := compressed_values(form, data):
        return to_rgb(*deep, size)
    held = _stored_encoding(form)
    if held in ("rgb8", "rgb16"):  # OpenCV wrote it as if it were BGR.
        return decode_file(data, size)[..., ::-1].copy()
    if held and not held.startswith(("bgr", "mono", "nv")):
        pixels = decode_stored(data)
        if _is_encoded_as(pixels, held):
            return to_rgb(pixels, held, size)
    return decode_file(data, size)


def compressed_values(form: str, data: Pixels) -> tuple[NDArray[Any], str] | None:
    """Return a CompressedImage's values and their encoding, if they need tone mapping."""
    form = form[:100].lower()
    if "zstd" in form:
        is_needed = is_deep(zstd.read_fields(data).encoding)
        return raw_values(zstd.decompress(data)) if is_needed else None
    if "compresseddepth" in form or not is_deep_file(data):
        return None
    values, held = decode_stored(data), _stored_encoding(form)
    if held and _is_encoded_as(values, held):
        return values, held
    return values, "mono16" if values.ndim == 2 else "bgr16"


def compressed_size(form: str, data: Pixels) -> Size:
    """Return a CompressedImage's size, if possible without decoding it."""
    form = form[:100].lower()
    if "compresseddepth" in form:
        height, width = _depth(form, data).shape
        return width, height
    if "zstd" in form:
        image = zstd.read_fields(data)
        return image.width, image.height
    return stated_size(data)


def _depth(form: str, data: Pixels) -> NDArray[Any]:
    return decode_depth(data, "32FC1" if "32fc1" in form else "16UC1", "rvl" in form)


def _stored_encoding(form: str) -> str | None:
    source, _, codec = form.partition(";")
    _, stated, stored = codec.partition("compressed")
    return known_encoding(stored.strip() or source.strip()) if stated else None


def _is_encoded_as(pixels: NDArray[Any], encoding: str) -> bool:
    if encoding.startswith("nv"):
        return False
    _, _, kind, channels = to_cvtype(encoding)
    return bool(pixels.dtype == kind and pixels[0, 0].size == channels)
