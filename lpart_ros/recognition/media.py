"""Pictures and sounds as a label keeps them: compressed, and decoded only when they are needed."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import soundfile
import soxr

from lpart_ros.arrays import Pixels
from lpart_ros.errors import InputError
from lpart_ros.sensors.images import Region, Size, decode_file, encode_file, size_of, stated_size
from lpart_ros.sensors.sound import Sound

MAX_SIDE = 1280  # Pixels.
MAX_LOSSLESS = 64 * 64 * 3  # Values. A larger picture is a fifth of the size as a JPEG.
QUALITY = 90
MAX_RATE = 48_000
MAX_SAMPLES = 610 * MAX_RATE  # More than the longest label.


@dataclass(frozen=True, eq=False)
class Frame:
    """The scene of one camera frame, as a JPEG or PNG file.

    The file's picture may be smaller than the scene, and may have other proportions. `to_picture`
    and `to_frame` convert a region between the picture's pixels and the camera's.
    """

    data: bytes
    scene: Region
    """Where the picture lies in the camera's frame."""
    size: Size
    """The size of the camera's frame."""

    @classmethod
    def of(cls, pixels: Pixels, scene: Region | None = None) -> Frame:
        """Keep the scene of a camera's frame, which by default is all of it."""
        size = size_of(pixels)
        whole = Region(0, 0, *size)
        if (scene := scene or whole) != whole:
            pixels = scene.cut(pixels)
        if (scale := MAX_SIDE / max(pixels.shape[:2])) < 1:
            smaller = tuple(max(1, round(scale * side)) for side in size_of(pixels))
            method = cv2.INTER_LINEAR if scale > 0.5 else cv2.INTER_AREA
            pixels = np.asarray(cv2.resize(pixels, smaller, interpolation=method), np.uint8)
        return cls(encode_picture(pixels), scene, size)

    @property
    def picture_size(self) -> Size:
        """The size of the file's picture."""
        return stated_size(np.frombuffer(self.data, np.uint8))

    def decode(self) -> Pixels:
        """Return the file's picture, as RGB."""
        return decode_file(np.frombuffer(self.data, np.uint8))

    def whole(self) -> Pixels:
        """Return a frame of the camera's size. Outside the scene it is grey."""
        scene = self.scene
        pixels = np.asarray(cv2.resize(self.decode(), (scene.width, scene.height)), np.uint8)
        return Region(-scene.x, -scene.y, *self.size).cut(pixels)

    def to_picture(self, region: Region) -> Region:
        """Convert a region from the camera's pixels to the picture's."""
        width, height = self.picture_size
        box = region.mapped(self.scene, Region(0, 0, width, height))
        # Rounding must not push a thin box off the picture's far edge.
        return replace(box, x=min(box.x, width - 1), y=min(box.y, height - 1))

    def to_frame(self, region: Region) -> Region:
        """Convert a region from the picture's pixels to the camera's."""
        return region.mapped(Region(0, 0, *self.picture_size), self.scene)


@dataclass(frozen=True, eq=False)
class Clip:
    """A sound with its surroundings, as a FLAC file. Times are seconds from the clip's start."""

    data: bytes
    span: tuple[float, float]
    """The part that was named."""
    windows: tuple[float, ...]
    """The middles of the few windows that stand for the span, the most typical first."""

    @classmethod
    def of(
        cls,
        sound: Sound,
        span: tuple[float, float] | None = None,
        windows: Sequence[float] = (),
    ) -> Clip:
        """Keep a sound. By default all of it is named, and its middle stands for it."""
        span = span or (0, len(sound.samples) / sound.rate)
        return cls(encode_sound(sound), span, tuple(windows) or (sum(span) / 2,))

    def decode(self) -> Sound:
        """Return all of the sound, at its true level."""
        return decode_sound(self.data)

    def cut(self, seconds: float) -> list[Sound]:
        """Return the `windows`, each with this length."""
        sound = self.decode()
        return [cut_window(sound, middle, seconds) for middle in self.windows]


def cut_window(sound: Sound, middle: float, seconds: float) -> Sound:
    """Return the `seconds` around a moment. Silence fills what the sound lacks."""
    length = round(seconds * sound.rate)
    start = round(middle * sound.rate - length / 2)
    before = min(max(-start, 0), length)
    part = sound.samples[max(start, 0) :][: length - before]
    return Sound(np.pad(part, (before, length - before - len(part))), sound.rate)


def encode_picture(pixels: Pixels, quality: int = QUALITY) -> bytes:
    """Return a picture as a JPEG file, or as a PNG file if it is tiny."""
    return encode_file(pixels, ".png" if pixels.size <= MAX_LOSSLESS else ".jpg", quality)


def encode_sound(sound: Sound, max_rate: int = MAX_RATE) -> bytes:
    """Return a FLAC file. A quiet sound uses all 16 bits, and the comment holds its level."""
    rate, file = min(sound.rate, max_rate), io.BytesIO()
    samples = soxr.resample(sound.samples, sound.rate, rate) if rate < sound.rate else sound.samples
    level = 1.01 * float(abs(samples).max(initial=0)) + 1e-20
    with soundfile.SoundFile(file, "w", rate, 1, format="FLAC") as flac:
        flac.comment = repr(level)
        flac.write(samples / level)
    return file.getvalue()


def decode_sound(data: bytes, most: int = MAX_SAMPLES) -> Sound:
    """Undo `encode_sound`, and keep at `most` this number of samples."""
    try:
        with soundfile.SoundFile(io.BytesIO(data)) as flac:
            samples = flac.read(min(most, flac.frames), "float32", always_2d=True)[:, 0]
            level, rate = float(flac.comment or 1), flac.samplerate
    except (soundfile.LibsndfileError, ValueError):
        raise InputError(f"its {len(data)} bytes are not a whole FLAC sound") from None
    if not len(samples):
        raise InputError("it holds no sound")
    return Sound(samples * np.float32(level), rate)
