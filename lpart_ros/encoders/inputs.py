"""Preprocessing: a frame or a window of sound becomes a small picture of bytes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar

import cv2
import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from lpart_ros.arrays import Floats, Pixels
from lpart_ros.errors import InputError
from lpart_ros.sensors.images import shrink
from lpart_ros.sensors.sound import Sound
from lpart_ros.settings import TrainSettings

Signal = Pixels | Sound
"""What a sensor gives: RGB pixels, or sound."""

MAX_RATE = 16_000


@dataclass(frozen=True)
class ImageInput:
    """The whole frame, squeezed into a square by area averaging. Nothing is cropped."""

    kind: ClassVar[str] = "image"
    size: int
    channels: int

    @property
    def shape(self) -> tuple[int, int, int]:
        """A picture's height, width and channels."""
        return self.size, self.size, self.channels

    def prepare(self, signal: Signal) -> Pixels:
        """Return the picture of a frame."""
        if isinstance(signal, Sound):
            raise InputError("this encoder takes images, not sound")
        small = self._resize(signal)
        if self.channels == 1:
            small = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
        return np.asarray(small, np.uint8).reshape(self.shape)

    def _resize(self, frame: Pixels) -> Any:
        size = self.shape[1::-1]
        return cv2.resize(shrink(frame, size), size, interpolation=cv2.INTER_AREA)


@dataclass(frozen=True)
class FrameInput(ImageInput):
    """The whole frame, `size` wide and `height` high, for a backbone."""

    height: int

    @property
    def shape(self) -> tuple[int, int, int]:
        """A picture's height, width and channels."""
        return self.height, self.size, self.channels

    def _resize(self, frame: Pixels) -> Any:
        if frame.shape[0] >= self.height or frame.shape[1] >= self.size:
            return super()._resize(frame)
        # Area averaging would enlarge it to blocks, which a backbone takes for the content.
        return cv2.resize(frame, self.shape[1::-1], interpolation=cv2.INTER_CUBIC)


@dataclass(frozen=True)
class SoundInput:
    """A log-mel spectrogram, measured from the window's own peak so that gain does not matter."""

    kind: ClassVar[str] = "sound"
    rate: int
    window: float
    bands: int = 48
    frames: int = 48
    decibels: float = 80.0

    @property
    def shape(self) -> tuple[int, int, int]:
        """A picture's height (bands, low first), width (time) and channels."""
        return self.bands, self.frames, 1

    def prepare(self, signal: Signal) -> Pixels:
        """Return the picture of a window."""
        if not isinstance(signal, Sound):
            raise InputError("this encoder takes sound, not images")
        return self.draw(self.levels(signal))

    def levels(self, signal: Sound) -> Floats:
        """Return a window's spectrogram, in decibels."""
        samples = soxr.resample(signal.samples - signal.samples.mean(), signal.rate, self.rate)
        length = len(self._taper)
        starts = np.linspace(0, len(samples) - length, self.frames).astype(int)
        spectra = np.fft.rfft(sliding_window_view(samples, length)[starts] * self._taper)
        return np.asarray(10 * np.log10(self._filters @ (np.abs(spectra) ** 2).T + 1e-20))

    def draw(self, levels: Floats) -> Pixels:
        """Return the picture of a spectrogram."""
        brightness = np.clip(1 + (levels - levels.max()) / self.decibels, 0, 1)
        return np.asarray(np.rint(255 * brightness), np.uint8).reshape(self.shape)

    @cached_property
    def _taper(self) -> Floats:
        """A Hann window two frames long."""
        return np.hanning(round(2 * self.window * self.rate / self.frames)).astype(np.float32)

    @cached_property
    def _filters(self) -> Floats:
        """Triangles that are evenly spaced in mel, which is proportional to log(1 + f/700)."""
        mels = np.log1p(np.fft.rfftfreq(len(self._taper), 1 / self.rate) / 700)
        centres, spacing = np.linspace(0, mels[-1], self.bands + 2, retstep=True)
        return np.asarray(np.maximum(0, 1 - abs(mels - centres[1:-1, None]) / spacing), np.float32)


@dataclass(frozen=True)
class WhisperInput(SoundInput):
    """The spectrogram that Whisper was trained on: 25 ms every 10 ms, in Slaney's mel bands."""

    @classmethod
    def lasting(cls, window: float, bands: int) -> WhisperInput:
        """Return the input for windows of this length. Whisper takes frames in pairs."""
        return cls(MAX_RATE, window, bands, 2 * round(50 * window))

    @cached_property
    def _taper(self) -> Floats:
        return np.hanning(self.rate // 40 + 1)[:-1].astype(np.float32)

    @cached_property
    def _filters(self) -> Floats:
        """Triangles of equal area. The scale is linear up to 1 kHz, and logarithmic from there."""
        growth = np.log(6.4) / 27
        mels = np.linspace(0, 15 + np.log(self.rate / 2000) / growth, self.bands + 2)
        edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(growth * (mels - 15)))
        hertz = np.fft.rfftfreq(len(self._taper), 1 / self.rate)
        corners = sliding_window_view(edges, 3)
        bands = [np.interp(hertz, points, (0, 2 / np.ptp(points), 0)) for points in corners]
        return np.array(bands, np.float32)


Input = ImageInput | SoundInput


@dataclass(frozen=True)
class Examples:
    """Pictures to train on, each with a label or None."""

    input: Input
    pictures: Pixels
    labels: Sequence[str | None]
    label_count: int
    """The acts of labelling behind them: one label can name many windows or frames."""


def choose_input(signals: list[Signal], settings: TrainSettings) -> Input:
    """Return preprocessing that keeps what these examples hold, up to the settings' size."""
    if rates := [signal.rate for signal in signals if isinstance(signal, Sound)]:
        return SoundInput(min(max(rates), MAX_RATE), settings.window)
    images = [signal for signal in signals if not isinstance(signal, Sound)]
    side = max(8, *(max(image.shape[:2]) for image in images))
    grey = all((image == image[..., :1]).all() for image in images)
    return ImageInput(min(side, settings.image_size), 1 if grey else 3)


def default_input(kind: str, settings: TrainSettings) -> Input:
    """Return preprocessing for a stream of which nothing is known yet."""
    return (
        ImageInput(settings.image_size, 3)
        if kind == "image"
        else SoundInput(MAX_RATE, settings.window)
    )


def describe_input(preprocessing: Input) -> dict[str, Any]:
    """Return preprocessing as plain data, for an encoder's file."""
    return {"kind": preprocessing.kind, **asdict(preprocessing)}


def restore_input(description: dict[str, Any], for_backbone: bool) -> Input:
    """Undo `describe_input`."""
    fields = dict(description)
    if fields.pop("kind") == ImageInput.kind:
        return (FrameInput if for_backbone else ImageInput)(**fields)
    return (WhisperInput if for_backbone else SoundInput)(**fields)
