"""JPEG, PNG and like files."""

from __future__ import annotations

import io
import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from lpart_ros.arrays import Pixels
from lpart_ros.errors import InputError
from lpart_ros.sensors.images.exposure import AutoExposure
from lpart_ros.sensors.images.sizes import TOO_LARGE, Size, check_size, halvings, shrink

FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP")
REDUCED = (
    cv2.IMREAD_COLOR,
    cv2.IMREAD_REDUCED_COLOR_2,
    cv2.IMREAD_REDUCED_COLOR_4,
    cv2.IMREAD_REDUCED_COLOR_8,
)
BITS_PER_SAMPLE = 0x0102  # In TIFF.
PNG_16 = re.compile(rb"\x89PNG.{20}\x10", re.DOTALL)
ORIENTATION = 0x0112  # In EXIF.
BACKDROP = (128, 128, 128, 255)  # Neither a black drawing nor a white one vanishes on it.

# What OpenCV cannot decode is reported once, as an InputError. Version 5 moved this call.
getattr(cv2.utils, "logging", cv2).setLogLevel(0)


def decode_file(data: Pixels, size: Size | None = None) -> Pixels:
    """Return a file's bytes as RGB, upright. A JPEG is decoded no larger than `size` needs."""
    header = _open(data)
    steps = halvings(header.size, size) if header.format == "JPEG" else 0
    pixels = shrink(_decode(data, REDUCED[min(steps, 3)]), size)
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB), np.uint8)


def decode_stored(data: Pixels) -> NDArray[Any]:
    """Return the array that OpenCV wrote into a file, with its own depth and channels."""
    _open(data)
    return _decode(data, cv2.IMREAD_UNCHANGED)


def is_deep_file(data: Pixels) -> bool:
    """Return whether a file has more than 8 bits a value. That is quick for JPEG and PNG."""
    start = data[:32].tobytes()
    if start.startswith((b"II", b"MM")):
        return bool(np.max(_open(data).getexif().get(BITS_PER_SAMPLE, 1)) > 8)
    return bool(PNG_16.match(start)) or (start.startswith(b"P5") and _open(data).mode != "L")


def stated_size(data: Pixels) -> Size:
    """Return the size that `decode_file` would give, from a file's header."""
    header = _open(data)
    is_turned = header.format == "JPEG" and header.getexif().get(ORIENTATION, 1) > 4
    return (header.height, header.width) if is_turned else header.size


def read_image(path: Path) -> Pixels:
    """Return a file as a viewer shows it: what is transparent is not seen."""
    data = np.fromfile(path, np.uint8)
    if is_deep_file(data) and not _open(data).has_transparency_data:
        values = _decode(data, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
        exposed = AutoExposure().update(values).apply(values)
        return np.asarray(cv2.cvtColor(exposed, cv2.COLOR_BGR2RGB), np.uint8)
    pixels, header = decode_file(data), _open(data)
    if not header.has_transparency_data:
        return pixels
    shown = (ImageOps.exif_transpose(header) or header).convert("RGBA")
    backdrop = Image.new("RGBA", shown.size, BACKDROP)
    return np.asarray(Image.alpha_composite(backdrop, shown).convert("RGB"))


def encode_file(picture: Pixels, suffix: str, quality: int = 95) -> bytes:
    """Return RGB or grey pixels as a .png or .jpg file."""
    stored = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) if picture.shape[2] == 3 else picture
    options = [cv2.IMWRITE_JPEG_QUALITY, quality] if suffix == ".jpg" else []
    return cv2.imencode(suffix, stored, options)[1].tobytes()


def _open(data: Pixels) -> Image.Image:
    """Read only the header, which OpenCV cannot do, and check the size that it states."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            header = Image.open(io.BytesIO(data.tobytes()), formats=FORMATS)
    except Image.DecompressionBombError:
        raise InputError(f"the image is too large; {TOO_LARGE}") from None
    except Exception:  # Each format's reader has errors of its own.
        raise _broken(data) from None
    check_size(*header.size)
    return header


def _decode(data: Pixels, flags: int) -> NDArray[Any]:
    with suppress(cv2.error):
        if (pixels := cv2.imdecode(data, flags)) is not None:
            return pixels
    raise _broken(data)


def _broken(data: Pixels) -> InputError:
    return InputError(f"its {len(data)} bytes are not a whole JPEG or PNG image")
