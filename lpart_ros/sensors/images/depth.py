"""Depth as shades of grey, and the depth images of `compressed_depth_image_transport`."""

from __future__ import annotations

import struct
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lpart_ros.arrays import Pixels
from lpart_ros.errors import InputError
from lpart_ros.sensors.images.exposure import sample_of, valid_values
from lpart_ros.sensors.images.files import decode_stored
from lpart_ros.sensors.images.sizes import check_size

DEPTH_ENCODINGS = ("16UC1", "32FC1", "64FC1")  # Integers are millimetres, and floats metres.
NEAR, FAR = 100, 25_000  # Millimetres.
HEADER = struct.Struct("<iff")
RVL_SIZE = struct.Struct("<II")


def looks_like_depth(values: NDArray[Any], frame_id: str) -> bool | None:
    """Tell depth from the thermal and infrared frames that share its encodings.

    A frame of one value tells nothing, and gives None.
    """
    if "depth" in frame_id.lower() or "therm" in frame_id.lower():
        return "depth" in frame_id.lower()
    sample = sample_of(values)
    valid = valid_values(sample)
    if len(np.unique(valid[valid < 0])) > 1:  # One negative value may stand for a hole.
        return False
    valid = valid[valid > 0] * (scale := 1000 if values.dtype.kind == "f" else 1)
    if not (valid.size and np.ptp(valid)):
        return None
    nearest, far = np.percentile(valid, (0.5, 75))
    if not NEAR / 2 <= nearest < FAR:
        return False
    if valid.size < 0.99 * sample.size:  # A real depth camera leaves holes.
        return True
    # A simulated one leaves none, but its surfaces are smooth, and mostly far apart.
    with np.errstate(all="ignore"):
        rows = values[:: len(values) // len(sample)].astype(np.float64)
        rough = np.count_nonzero(abs(np.diff(scale * rows, 2)) > 2) / rows.size
    return bool(nearest < 0.6 * far or rough < 0.05)


def shade(depth: NDArray[Any]) -> Pixels:
    """Map depth to grey on one scale for all frames: near is white, and a hole is black.

    The scale is logarithmic, so a step of grey is 2% of the distance, on a desk or in a hall.
    """
    if depth.dtype.kind == "f":
        with np.errstate(over="ignore", invalid="ignore"):
            depth = np.where((depth > 0) & (depth < np.inf), (1000 * depth).clip(1, FAR), 0)
        depth = depth.round().astype(np.uint16)
    return np.asarray(_shades().take(depth))


@cache
def _shades() -> Pixels:
    nearness = np.log(FAR / np.arange(1 << 16).clip(NEAR, FAR)) / np.log(FAR / NEAR)
    return np.asarray(np.r_[0, 1 + np.rint(254 * nearness[1:])], np.uint8)


def decode_depth(data: Pixels, encoding: str, is_rvl: bool) -> NDArray[Any]:
    """Return a compressedDepth image in its encoding. 32FC1 is sent as A / depth + B."""
    if len(data) < HEADER.size + RVL_SIZE.size:
        raise InputError(f"its {len(data)} bytes are not a whole compressedDepth image")
    _, a, b = HEADER.unpack(data[: HEADER.size].tobytes())
    values = (_decode_rvl if is_rvl else decode_stored)(data[HEADER.size :])
    if values.dtype != np.uint16 or values.ndim != 2:
        raise InputError("a compressedDepth image must hold one channel of 16 bits")
    if encoding != "32FC1":
        return values
    with np.errstate(all="ignore"):
        return np.where(values > 0, np.float32(a) / (values - np.float32(b)), np.nan)


def _decode_rvl(data: Pixels) -> NDArray[np.uint16]:
    """RVL: a count of holes, a count of depths, those depths as differences, and so on."""
    width, height = RVL_SIZE.unpack(data[: RVL_SIZE.size].tobytes())
    check_size(width, height)
    numbers = _numbers(data[RVL_SIZE.size :][: 4 * width * height + 8])
    is_difference = np.ones(len(numbers), bool)
    runs, place, left = [], 0, width * height
    while left > 0 and place + 2 <= len(numbers):
        holes, depths = numbers[place : place + 2].tolist()
        runs += [holes, depths]
        is_difference[place : place + 2] = False
        place, left = place + 2 + depths, left - holes - depths
    if left or place > len(numbers):
        raise InputError(f"its {len(data)} bytes are not a whole {width}×{height} RVL image")
    folded = numbers[:place][is_difference[:place]]  # The sign is in the lowest bit.
    image = np.zeros(width * height, np.uint16)
    image[np.repeat(np.arange(len(runs)) % 2 == 1, runs)] = np.cumsum(folded >> 1 ^ -(folded & 1))
    return image.reshape(height, width)


def _numbers(data: Pixels) -> NDArray[np.int64]:
    """Read numbers that take three bits a nibble, low bits first. The fourth says more follow."""
    pairs = data[: len(data) // 4 * 4].reshape(-1, 4)[:, ::-1].ravel()
    nibbles = np.stack([pairs >> 4, pairs & 15], 1).ravel()
    ends = np.flatnonzero(nibbles < 8)
    lengths = np.diff(ends, prepend=-1)
    numbers = nibbles[ends].astype(np.int64)
    for back in range(1, min(lengths.max(initial=0), 11)):
        longer = np.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
    return numbers
