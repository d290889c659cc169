"""Made-up streams and messages."""

from types import SimpleNamespace

import cv2
import numpy as np
import soundfile

from lpart_ros.encoders import Encoder
from lpart_ros.encoders.inputs import ImageInput, SoundInput
from lpart_ros.sensors.stamps import SECOND, time_fields

START = 1000 * SECOND
PERIOD = SECOND // 10
COLOURS = {"red": (230, 20, 20), "green": (20, 230, 20), "blue": (20, 20, 230)}
PITCHES = {"low": 300, "middle": 900, "high": 2200}


def blobs(seed, count=300, length=4, spread=0.04, rate=0.1):
    """Return vectors around four centres, their classes, and those that keep their label."""
    rng = np.random.default_rng(seed)
    classes = rng.integers(4, size=count)
    xs = rng.uniform(0.15, 0.85, (4, length))[classes] + rng.normal(0, spread, (count, length))
    truths = [f"class {number}" for number in classes]
    labels = [truth if rng.random() < rate else None for truth in truths]
    return xs.clip(0, 1).astype(np.float32), truths, labels


def header(stamp):
    return SimpleNamespace(stamp=SimpleNamespace(**time_fields(stamp)), frame_id="sensor")


def image(pixels, stamp=START, encoding="rgb8", **changes):
    height, width = pixels.shape[:2]
    fields = {"height": height, "width": width, "step": pixels.nbytes // height, "is_bigendian": 0}
    fields |= {"header": header(stamp), "encoding": encoding, "data": pixels.tobytes()}
    return SimpleNamespace(**fields | changes)


def flat(colour, size=8):
    return np.full((size, size, 3), COLOURS.get(colour, colour), np.uint8)


def audio(samples, rate, stamp=START, channels=1):
    return SimpleNamespace(
        header=header(stamp), sample_rate=rate, channels=channels, samples=samples
    )


def tone(name, rate, seconds=0.4, rng=None):
    pitch = PITCHES[name] * (rng.uniform(0.95, 1.05) if rng else 1)
    wave = np.sin(2 * np.pi * pitch * np.arange(round(seconds * rate)) / rate)
    return (0.3 * wave * np.hanning(len(wave)) ** 0.25).astype(np.float32)


def silence(rate, seconds=1.0):
    return np.zeros(round(seconds * rate), np.float32)


def write_classes(root, kind):
    """Write a small data set of colours or of tones."""
    rng = np.random.default_rng(0)
    for split, count in (("train", 12), ("test", 4)):
        for name in COLOURS if kind == "image" else PITCHES:
            (folder := root / split / name).mkdir(parents=True)
            for number in range(count):
                if kind == "image":
                    pixels = (flat(name, 16) + rng.normal(0, 8, (16, 16, 3))).clip(0, 255)
                    cv2.imwrite(str(folder / f"{number}.png"), pixels[..., ::-1].astype(np.uint8))
                else:
                    sound = tone(name, 8000, rng.uniform(0.2, 0.6), rng)
                    soundfile.write(folder / f"{number}.wav", sound, 8000)
    return root


class PlainEncoder(Encoder):
    """An encoder with nothing to train: the mean colour, or the loudest band."""

    identity = "plain"

    def __init__(self, kind="image"):
        self.input = ImageInput(8, 3) if kind == "image" else SoundInput(8000, 1.0)
        self.encoded = 0

    def run(self, pictures):
        self.encoded += len(pictures)
        if self.input.kind == "image":
            return [(pictures.mean((1, 2)) / 255).astype(np.float32)]
        return [(pictures.sum(2).argmax(1) / self.input.bands).astype(np.float32)]
