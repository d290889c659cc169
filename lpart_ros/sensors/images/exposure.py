"""Automatic exposure: which values of a 16-bit or floating-point frame are black and white."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lpart_ros.arrays import Pixels

SAMPLE_SIDE = 96  # A frame is measured at about so many rows and columns.
MIN_COUNTS = 64  # A narrower window would show little but the sensor's noise.
MARGIN = 0.1  # Of a stretched window, on each side.
MAX_CLIPPED = 0.25  # If a greater share of a frame lies outside the window, it jumps.
MAX_STEP = 0.02  # Else its ends move by at most this share of its width in one frame.


class Window(NamedTuple):
    """The values that are shown as black and as white."""

    black: float
    white: float

    @property
    def width(self) -> float:
        """From black to white."""
        return self.white - self.black

    def apply(self, values: NDArray[Any]) -> Pixels:
        """Return values in 8 bits. NaN and infinity are black."""
        if values.dtype.kind == "f":
            values = np.where(np.isfinite(values), values, self.black)
        rows, gain = values.reshape(len(values), -1), 255 / self.width
        grey = cv2.addWeighted(rows, gain, rows, 0, -gain * self.black, dtype=cv2.CV_8U)
        return np.asarray(grey, np.uint8).reshape(values.shape)


class AutoExposure:
    """Keeps one window for as long as it suits the frames, and then moves it gradually."""

    def __init__(self) -> None:
        self._window: Window | None = None
        self._is_moving = False

    def update(self, values: NDArray[Any]) -> Window:
        """Return the window for the next frame."""
        valid = valid_values(sample_of(values))
        if not valid.size:
            return self._window or Window(0, 1)
        is_float = values.dtype.kind == "f"
        if not np.ptp(valid):  # A closed shutter says nothing about the scene.
            return self._window or bit_range(abs(valid[0]), is_float)
        is_grey = values.ndim == 2 or values.shape[2] == 1
        self._window = self._follow(best_window(valid, is_float, is_grey), valid)
        return self._window

    def _follow(self, best: Window, valid: NDArray[np.float64]) -> Window:
        if (window := self._window) is None:
            return best
        has_more_bits = window.black == best.black == 0 and best.white > window.white
        if has_more_bits or np.mean((valid < window.black) | (valid > window.white)) > MAX_CLIPPED:
            self._is_moving = False
            return best
        errors = np.subtract(best, window) / window.width
        clips = max(-errors[0], errors[1]) > MARGIN
        # A dark scene is no reason to doubt a camera's number of bits.
        is_flat = best.width < window.width / (20 if window.black == 0 else 3)
        if not (clips or is_flat or self._is_moving):
            return window
        self._is_moving = bool(abs(errors).max() > MAX_STEP)
        if not self._is_moving:
            return best
        black, white = window + window.width * errors.clip(-MAX_STEP, MAX_STEP)
        return Window(float(black), float(white))


def best_window(valid: NDArray[np.float64], is_float: bool, is_grey: bool) -> Window:
    """Return an ordinary camera's whole range, or the narrow band that a thermal camera uses."""
    darkest, low, high, brightest = np.percentile(valid, (1, 10, 90, 99.9))
    if darkest >= 0 and (darkest < high / 3 or not is_grey):
        return bit_range(brightest, is_float)
    least = max(abs(low), abs(high)) / 100 if is_float else max(abs(high) / 100, MIN_COUNTS)
    # A flame or the sky may be clipped. With them inside, all the rest would be one grey.
    reach = 4 * max(high - low, least)
    black, white = np.percentile(valid[abs(valid - (low + high) / 2) <= reach], (0.1, 99.9))
    middle, half = (black + white) / 2, (0.5 + MARGIN) * max(white - black, least)
    return Window(float(middle - half), float(middle + half))


def bit_range(brightest: float, is_float: bool) -> Window:
    """Return the range of 8, 10, 12, 14 or more bits that holds a value. Floats may end at 1."""
    if is_float:
        return Window(0, 2.0 ** math.ceil(math.log2(max(brightest, 1))))
    return Window(0, 2 ** max(8, 2 * math.ceil(math.log2(brightest + 1) / 2)) - 1)


def sample_of(values: NDArray[Any]) -> NDArray[np.float64]:
    """Return an even choice of a frame's pixels. Odd steps meet each colour of a Bayer mosaic."""
    rows, columns = (side // SAMPLE_SIDE | 1 for side in values.shape[:2])
    with np.errstate(invalid="ignore"):
        return values[::rows, ::columns].astype(np.float64)


def valid_values(sample: NDArray[np.float64]) -> NDArray[np.float64]:
    """Leave out zero, NaN and what is practically infinite: borders, holes and dead pixels."""
    return sample[(abs(sample) > 1e-12) & (abs(sample) < 1e12)]
